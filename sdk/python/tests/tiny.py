"""Small transformers models with random weights."""

from typing import Any

import torch
import transformers

IDS = torch.tensor([[5, 9, 2, 7, 11, 3], [8, 4, 6, 13, 1, 1]])
MASK = torch.tensor([[1, 1, 1, 1, 1, 1], [1, 1, 1, 1, 0, 0]])

_SIZES = {
    "vocab_size": 32,
    "hidden_size": 32,
    "intermediate_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "pad_token_id": 1,
    "bos_token_id": 0,
    "eos_token_id": None,
    # With the usual small weights attention is nearly even, and a wrong scale would pass.
    "initializer_range": 0.3,
}
_GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
_EXPERTS = {**_GROUPED, "num_local_experts": 4, "num_experts_per_tok": 2}
_T5 = {"d_kv": 8, "d_ff": 16, "num_decoder_layers": 2, "decoder_start_token_id": 0}
_FAMILIES: dict[str, dict[str, Any]] = {
    "llama": _GROUPED,
    "mistral": {**_GROUPED, "sliding_window": 3},
    "gemma2": {**_GROUPED, "attn_logit_softcapping": 1.0},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 3, "max_position_embeddings": 16},
    "gpt_oss": _EXPERTS,
    "mixtral": _EXPERTS,
    "granitemoe": _EXPERTS,
    "llama4_text": {**_EXPERTS, "intermediate_size_mlp": 16},
    "deepseek_v3": {
        "num_key_value_heads": 4,
        "n_routed_experts": 4,
        "num_experts_per_tok": 2,
        "n_group": 2,
        "topk_group": 1,
        "first_k_dense_replace": 0,
        "moe_intermediate_size": 8,
        "q_lora_rank": 8,
        "kv_lora_rank": 8,
    },
    "t5": _T5,
    "switch_transformers": {**_T5, "num_experts": 3, "expert_capacity": 1, "num_sparse_encoder_layers": 2},
}


def tiny(family: str, attention: str | None = None) -> Any:
    """The same weights for each implementation of attention."""
    config = transformers.AutoConfig.for_model(family, **_SIZES, **_FAMILIES.get(family, {}))
    if config.is_encoder_decoder:
        loader = transformers.AutoModelForSeq2SeqLM
    else:
        loader = transformers.AutoModelForMaskedLM if family == "bert" else transformers.AutoModelForCausalLM
    torch.manual_seed(0)
    return loader.from_config(config, attn_implementation=attention).eval()
