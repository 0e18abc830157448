"""Makes demo:run, a trace of demo:tuned as it reverses four digits.

pip install ./sdk/python && python scripts/demo/trace.py
"""

import argparse
from pathlib import Path

import tensormorph
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

DEMO = Path(__file__).resolve().parents[2] / "internal" / "demo"
PROMPT = "reverse 5 2 9 1:"
ANSWER_TOKENS = 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-o", "--output", type=Path, default=DEMO / "run.tmrun")
    output = parser.parse_args().output
    torch.set_num_threads(1)
    model = AutoModelForCausalLM.from_pretrained(DEMO / "tuned", dtype=torch.bfloat16)
    tokenizer = AutoTokenizer.from_pretrained(DEMO / "tuned")
    model.config._name_or_path = ""
    prompt = tokenizer(PROMPT, return_tensors="pt")

    with tensormorph.trace(model, output, level="full", tokenizer=tokenizer, weights="demo:tuned"):
        text = model.generate(**prompt, max_new_tokens=ANSWER_TOKENS, do_sample=False)
        labels = text.clone()
        labels[:, : prompt["input_ids"].shape[1]] = -100
        model(text, labels=labels).loss.backward()
    print(f"{tokenizer.decode(text[0])!r}: {output.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
