"""Prints the demo models' loss and accuracy on held-out examples, as a Markdown table.

python scripts/demo/evaluate.py
"""

import argparse
from itertools import islice
from pathlib import Path

import torch
from tasks import ALL_TASKS, Example, examples
from train import DEMO, STAGES
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

DRAWS = 500


@torch.inference_mode()
def score(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, cases: list[Example]) -> tuple[float, float]:
    """Returns the loss in nats per answer token, and the share of answers that greedy decoding gets wholly right."""
    losses, right = [], 0
    for case in cases:
        tokens = torch.tensor([*tokenizer.encode(case.text), tokenizer.eos_token_id])
        start = len(tokenizer.encode(case.prompt))
        logits = model(tokens[None, :-1]).logits[0, start - 1 :].float()
        losses.append(torch.nn.functional.cross_entropy(logits, tokens[start:], reduction="none"))
        right += torch.equal(logits.argmax(-1), tokens[start:])
    return torch.cat(losses).mean().item(), right / len(cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, default=DEMO, help="the folder that holds base/ and tuned/")
    folder = parser.parse_args().folder
    torch.set_num_threads(1)
    models = [AutoModelForCausalLM.from_pretrained(folder / name, dtype=torch.bfloat16) for name in STAGES]
    tokenizer = AutoTokenizer.from_pretrained(folder / "base")

    print("| Task | Examples | Base loss | Base accuracy | Tuned loss | Tuned accuracy |")
    print("|---|--:|--:|--:|--:|--:|")
    for task in ALL_TASKS:
        cases = sorted(set(islice(examples([task], seed=0, held_out=True), DRAWS)))
        scores = [score(model, tokenizer, cases) for model in models]
        cells = [f"{loss:.4f} | {accuracy:.1%}" for loss, accuracy in scores]
        print(f"| {task.__name__} | {len(cases)} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
