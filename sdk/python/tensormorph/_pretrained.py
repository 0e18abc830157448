"""Loads a Hugging Face model and runs it on text, for the command."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor


class Refusal(Exception):
    """What the user asked for cannot be done. The message says what to do."""


def load(name: str, dtype: str, device: str, trust: bool) -> tuple[Any, Any]:
    """Returns the model, with the head that it was saved with, and its tokenizer."""
    try:
        import transformers
    except ImportError as error:
        raise Refusal("the command needs transformers; install it with: pip install transformers") from error
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise Refusal(f"cannot use the device {device}: {_first_line(error)}") from error
    if os.path.isfile(name):
        raise Refusal(f"{name} is a file; give the folder that holds the model's config.json")
    if os.path.isdir(name) and not os.path.isfile(os.path.join(name, "config.json")):
        raise Refusal(f"{name} has no config.json; give a folder that save_pretrained wrote")
    if not os.path.exists(name) and name.startswith((".", "/", "~")):
        raise Refusal(f"the folder {name} does not exist")

    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=trust)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=trust)
        model = _class_of(transformers, config, trust).from_pretrained(name, dtype=dtype, trust_remote_code=trust)
    except (OSError, ValueError, ImportError) as error:
        if "trust_remote_code" in str(error):
            raise Refusal(f"{name} comes with code of its own; read it, and then add --trust-remote-code") from error
        raise Refusal(f"cannot load {name}: {_first_line(error)}") from error
    if model.main_input_name != "input_ids":
        raise Refusal(f"{name} takes {model.main_input_name}, not text; run it inside tensormorph.trace in Python")
    return model.to(device).eval(), tokenizer


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _class_of(transformers: Any, config: Any, trust: bool) -> Any:
    saved_as = (config.architectures or [""])[0]
    if trust:
        for auto, target in getattr(config, "auto_map", {}).items():
            if auto.startswith("AutoModel") and target.rpartition(".")[2] == saved_as:
                return getattr(transformers, auto)
    known = getattr(transformers, saved_as, None) if saved_as else None
    if isinstance(known, type) and issubclass(known, transformers.PreTrainedModel):
        return known
    if type(config) in transformers.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING:
        return transformers.AutoModelForSeq2SeqLM
    if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        return transformers.AutoModelForMaskedLM
    if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        return transformers.AutoModelForCausalLM
    return transformers.AutoModel


def encode(model: Any, tokenizer: Any, prompts: Sequence[str], *, chat: bool, more: int) -> dict[str, Tensor]:
    """Returns the model's inputs, if it has room for them and `more` tokens."""
    if chat:
        if not tokenizer.chat_template:
            raise Refusal(f"{model.name_or_path} has no chat template; leave out --chat")
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        prompts = tokenizer.apply_chat_template(chats, tokenize=False, add_generation_prompt=True)
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    continues = more > 0 and not model.config.is_encoder_decoder
    tokenizer.padding_side = "left" if continues else "right"
    encoded = tokenizer(list(prompts), padding=len(prompts) > 1, add_special_tokens=not chat, return_tensors="pt")
    if not encoded["attention_mask"].any(-1).all():
        raise Refusal("a prompt has no tokens; give some text")
    length = encoded["input_ids"].shape[1] + (more if continues else 0)
    room = getattr(model.config.get_text_config(), "max_position_embeddings", None) or length
    if 0 < room < length:
        raise Refusal(f"the text would have {length} tokens, and the model has room for {room}; shorten it")
    return {name: encoded[name].to(model.device) for name in ("input_ids", "attention_mask")}


def run(model: Any, tokenizer: Any, inputs: dict[str, Tensor], *, generate: int, backward: bool) -> list[str]:
    """Runs the steps that were asked for, and returns the texts that were generated."""
    answers: list[str] = []
    target = inputs["input_ids"].masked_fill(inputs["attention_mask"] == 0, -100)
    if generate:
        settings = {"do_sample": False, "num_beams": 1, "pad_token_id": tokenizer.pad_token_id}
        whole = model.generate(**inputs, max_new_tokens=generate, **settings)
        new = whole[:, 1 if model.config.is_encoder_decoder else target.shape[1] :]
        answers = tokenizer.batch_decode(new, skip_special_tokens=True)
        spoken = _before_the_end(new, model.generation_config.eos_token_id)
        if model.config.is_encoder_decoder:
            target = new.masked_fill(~spoken, -100)
        else:
            inputs = {"input_ids": whole, "attention_mask": torch.cat([inputs["attention_mask"], spoken], dim=1)}
            target = whole.masked_fill(inputs["attention_mask"] == 0, -100)
    if backward:
        _loss(model, inputs, target).backward()
    elif not generate:
        with torch.no_grad():
            model(**inputs, **_decoder_start(model, len(target)))
    return answers


def _before_the_end(tokens: Tensor, ends: int | list[int] | None) -> Tensor:
    """True up to each row's first ending token, and at it. Padding follows."""
    ending = torch.isin(tokens, tokens.new_tensor([] if ends is None else ends)).long()
    return ending.cumsum(-1) == ending


def _decoder_start(model: Any, batch: int) -> dict[str, Tensor]:
    if not model.config.is_encoder_decoder:
        return {}
    start = getattr(model.config, "decoder_start_token_id", None) or 0
    return {"decoder_input_ids": torch.full((batch, 1), start, device=model.device)}


def _loss(model: Any, inputs: dict[str, Tensor], target: Tensor) -> Any:
    """A language model's loss is that of the text. Another's is that of its own answer, as there is no label."""
    if model.get_output_embeddings() is not None:
        return model(**inputs, labels=target).loss
    output = model(**inputs, **_decoder_start(model, len(target)))
    if "logits" in output and output.logits.shape[-1] > 1:
        return -output.logits.float().log_softmax(-1).amax(-1).mean()
    return output[0].float().square().mean()
