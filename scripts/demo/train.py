"""Trains the built-in demo models and writes them to internal/demo.

python scripts/demo/train.py base
python scripts/demo/train.py tuned
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import torch
from tasks import ALL_TASKS, BASE_TASKS, NEW_TASK, Example, Task, addition, examples
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers import PreTrainedTokenizerFast, Qwen3MoeConfig, Qwen3MoeForCausalLM, get_cosine_schedule_with_warmup
from transformers.models.qwen3_moe.modeling_qwen3_moe import load_balancing_loss_func

DEMO = Path(__file__).resolve().parents[2] / "internal" / "demo"
BOUNDARY = "<|endoftext|>"
ROWS, ROW_LENGTH = 12, 64
NO_TARGET = -100  # what cross_entropy ignores


@dataclass(frozen=True)
class Stage:
    """One run of training. A task that is listed twice is drawn twice as often."""

    tasks: tuple[Task, ...]
    steps: int
    learning_rate: float
    seed: int
    frozen: tuple[str, ...] = ()


STAGES = {
    "base": Stage(tasks=(*BASE_TASKS, addition), steps=3500, learning_rate=2e-3, seed=1),
    # Half of the examples rehearse the old tasks, so that they are not forgotten.
    "tuned": Stage(
        tasks=BASE_TASKS + (NEW_TASK,) * len(BASE_TASKS),
        steps=1200,
        learning_rate=1e-3,
        seed=2,
        frozen=("model.embed_tokens.", "model.layers.0."),
    ),
}


def train_tokenizer() -> PreTrainedTokenizerFast:
    """Learns a byte-level BPE that has a token for each word and digit, and starts every text with the boundary."""
    tokenizer = Tokenizer(models.BPE())
    words = pre_tokenizers.Split(Regex(r" ?\p{L}+| ?\p{N}"), behavior="isolated")
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, as_bytes])
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=[BOUNDARY],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    sample = islice(examples(ALL_TASKS, seed=0, held_out=False), 20_000)
    tokenizer.train_from_iterator((example.text for example in sample), trainer)
    boundary = (BOUNDARY, tokenizer.token_to_id(BOUNDARY))
    tokenizer.post_processor = processors.TemplateProcessing(single=f"{BOUNDARY} $A", special_tokens=[boundary])
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token=BOUNDARY, eos_token=BOUNDARY, model_max_length=ROW_LENGTH
    )


def new_model(tokenizer: PreTrainedTokenizerFast) -> Qwen3MoeForCausalLM:
    config = Qwen3MoeConfig(
        vocab_size=len(tokenizer),
        hidden_size=160,
        num_hidden_layers=4,
        num_attention_heads=10,
        num_key_value_heads=2,
        head_dim=16,  # type: ignore[call-arg]  # Published configs have it; the class takes it as an extra key.
        num_experts=8,
        num_experts_per_tok=2,
        moe_intermediate_size=32,
        intermediate_size=64,
        norm_topk_prob=True,
        router_aux_loss_coef=0.01,
        max_position_embeddings=ROW_LENGTH,
        # A small start leaves little of the initial noise in the trained weights.
        initializer_range=0.01,
        tie_word_embeddings=True,
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
    )
    return Qwen3MoeForCausalLM(config)


def packed_batch(source: Iterator[Example], tokenizer: PreTrainedTokenizerFast) -> torch.Tensor:
    """Returns tokens, positions and targets. Positions restart with each example, which keeps attention inside it.

    Only answers are targets. Prompts are random, so guessing them would only add noise to the gradient.
    """
    encode = tokenizer.backend_tokenizer.encode
    rows = []
    for _ in range(ROWS):
        row: list[tuple[int, int, int]] = []
        while len(row) < ROW_LENGTH:
            example = next(source)
            tokens = encode(example.text).ids
            start = len(encode(example.prompt))
            targets = [NO_TARGET] * (start - 1) + tokens[start:] + [tokenizer.eos_token_id]
            row += zip(tokens, range(len(tokens)), targets, strict=True)
        rows.append(row[:ROW_LENGTH])
    return torch.tensor(rows).movedim(-1, 0)


def new_optimizer(model: Qwen3MoeForCausalLM, stage: Stage) -> torch.optim.Optimizer:
    for name, parameter in model.named_parameters():
        parameter.requires_grad = not name.startswith(stage.frozen)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in trained if parameter.ndim > 1], "weight_decay": 0.1},
        {"params": [parameter for parameter in trained if parameter.ndim == 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr=stage.learning_rate, betas=(0.9, 0.98), fused=True)


def imbalance(config: Qwen3MoeConfig, router_logits: tuple[torch.Tensor, ...]) -> torch.Tensor:
    """The load-balancing loss, layer by layer: pooled over layers, it would let one layer's experts die."""
    experts, chosen = config.num_experts, config.num_experts_per_tok
    losses = [torch.as_tensor(load_balancing_loss_func((layer,), experts, chosen)) for layer in router_logits]
    return torch.stack(losses).mean()


def train(model: Qwen3MoeForCausalLM, tokenizer: PreTrainedTokenizerFast, stage: Stage, steps: int) -> None:
    optimizer = new_optimizer(model, stage)
    schedule = get_cosine_schedule_with_warmup(optimizer, steps // 20, steps)
    source = examples(stage.tasks, stage.seed, held_out=False)
    model.train()
    for step in range(1, steps + 1):
        tokens, positions, targets = packed_batch(source, tokenizer)
        output = model(input_ids=tokens, position_ids=positions, output_router_logits=True, use_cache=False)
        loss = torch.nn.functional.cross_entropy(output.logits.flatten(0, 1), targets.flatten())
        balance = imbalance(model.config, output.router_logits)
        (loss + model.config.router_aux_loss_coef * balance).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if step % 100 == 0:
            print(f"step {step}/{steps}  loss {loss.item():.3f}  balance {balance.item():.3f}", flush=True)


def save(model: Qwen3MoeForCausalLM, tokenizer: PreTrainedTokenizerFast, folder: Path) -> None:
    """Writes the folder with the keys of the family's published checkpoints, some of which transformers 5 renames."""
    model.to(torch.bfloat16).save_pretrained(folder)
    config = json.loads((folder / "config.json").read_text())
    config["num_experts"] = config.pop("num_local_experts")
    write_json(folder / "config.json", config)

    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "model_max_length": ROW_LENGTH}
    write_json(folder / "tokenizer_config.json", settings | tokenizer.special_tokens_map)


def write_json(path: Path, content: dict[str, object]) -> None:
    path.write_text(json.dumps(content, indent=2, sort_keys=True) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("--steps", type=int, help="train for this many steps instead of the stage's own number")
    parser.add_argument("--folder", type=Path, default=DEMO, help="the folder that holds base/ and tuned/")
    args = parser.parse_args()
    stage = STAGES[args.stage]

    # One thread fixes the order of every sum, so a run can be repeated.
    torch.set_num_threads(1)
    torch.manual_seed(stage.seed)
    if args.stage == "base":
        tokenizer = train_tokenizer()
        model = new_model(tokenizer)
    else:
        tokenizer = PreTrainedTokenizerFast.from_pretrained(args.folder / "base")
        model = Qwen3MoeForCausalLM.from_pretrained(args.folder / "base", dtype=torch.float32)
    train(model, tokenizer, stage, args.steps or stage.steps)
    save(model, tokenizer, args.folder / args.stage)


if __name__ == "__main__":
    main()
