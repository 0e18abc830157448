"""Measures what tracing adds to a forward pass, and whether the probe's memory grows with the steps.

python bench/probe/overhead.py openai-community/gpt2
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tensormorph
import torch
from transformers import AutoModelForCausalLM

STEPS_PER_TURN = 2
TARGET_PERCENT = 30


def timed(action: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU time."""
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    return time.perf_counter() - wall, time.process_time() - cpu


def report(label: str, found: list[float]) -> None:
    print(f"    {label:28} {statistics.median(found):8.1f} ({min(found):.1f} to {max(found):.1f})", flush=True)


def overhead(model: torch.nn.Module, path: Path, options: argparse.Namespace) -> float:
    """Takes turns with and without the probe. A traced turn includes opening the run and writing its last step."""
    ids = torch.randint(model.config.vocab_size, (1, options.tokens))

    def plain() -> None:
        with getattr(torch, options.mode)():
            for _ in range(STEPS_PER_TURN):
                model(ids)

    def traced() -> None:
        with tensormorph.trace(model, path, level=options.level):
            plain()

    traced()
    plain()
    turns = []
    for turn in range(options.turns):
        order = (plain, traced) if turn % 2 else (traced, plain)
        times = {action: timed(action) for action in order}
        turns.append((times[plain], times[traced]))
    print(f"{options.level}, {options.tokens} tokens, {options.mode}, {torch.get_num_threads()} threads:")
    report("a plain pass, ms", [without[0] * 1000 / STEPS_PER_TURN for without, _ in turns])
    report("a traced pass, ms", [with_probe[0] * 1000 / STEPS_PER_TURN for _, with_probe in turns])
    added = [(with_probe[0] / without[0] - 1) * 100 for without, with_probe in turns]
    report("added, %", added)
    report("the same by CPU time", [(with_probe[1] / without[1] - 1) * 100 for without, with_probe in turns])
    print(f"    {'a step in the file, KiB':28} {path.stat().st_size / STEPS_PER_TURN / 1024:8.1f}")
    return statistics.median(added)


def resident_mebibytes() -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) / 1024


def memory(model: torch.nn.Module, path: Path, options: argparse.Namespace) -> None:
    step = partial(model, torch.randint(model.config.vocab_size, (1, 8)))
    print(f"{options.level}, 8 tokens, resident MiB:")
    with tensormorph.trace(model, path, level=options.level), getattr(torch, options.mode)():
        for number in range(1, options.steps + 1):
            step()
            if number % max(1, options.steps // 5) == 0:
                print(f"    {f'after {number} steps':28} {resident_mebibytes():8.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a causal language model: a folder, or its name on the Hub")
    parser.add_argument("--level", default="stats", choices=["stats", "tiles", "full"])
    parser.add_argument("--mode", default="no_grad", choices=["no_grad", "inference_mode", "enable_grad"])
    parser.add_argument("--tokens", type=int, default=256)
    parser.add_argument("--turns", type=int, default=10)
    parser.add_argument("--steps", type=int, default=500, help="for the memory; 0 leaves that out")
    options = parser.parse_args()
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_pretrained(options.model).eval()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "run.tmrun"
        added = overhead(model, path, options)
        if options.steps:
            memory(model, path, options)
    if options.level == "stats" and added > TARGET_PERCENT:
        sys.exit(f"the probe adds {added:.0f}%, and the target is {TARGET_PERCENT}%")


if __name__ == "__main__":
    main()
