#!/usr/bin/env python3
"""Checks a GPU backend, then times each operation on resident BF16 beside PyTorch and beside a copy on the device.

    python3 bench/gpu/beside_pytorch.py [--tmorph PATH] [--backend cuda] [--size 1GiB]

With --tmorph it needs only this file and that program: no Go, no network and no CUDA toolkit. Without PyTorch it says
so, and times the rest. It exits with 1 if a check fails or a target is missed.

Each time is the quickest of several calls, and ends when the results are in the host's memory. tmorph's calls cross to
its child process, as they do in use. PyTorch runs in eager mode, multiplies in float32 as tmorph does, and wants
about 16 times the size in free memory.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

try:
    import torch
except ImportError:
    torch = None

# These are the settings of internal/compute/backends/trial.go.
VALUE_BYTES = 2
TILE = 128
OCTAVES = 16
HEATMAP_CELL = 32
PRODUCT_COLS = 64
ROUND_GROUP = 128
ROUND_STEPS = 7

LABELS = {"pyramid": "statistics, whole", "statistics": "statistics, by tile"}
# How often an operation moves a matrix's bytes. A copy reads and writes them, as bandwidth is usually counted.
PASSES = {"diff": 2, "copy": 2}
REPEATS = 5
INSIDE = (1, 3)


def cells(matrix: torch.Tensor, height: int, width: int) -> torch.Tensor:
    return matrix.view(matrix.shape[0] // height, height, matrix.shape[1] // width, width)


def summarise(a: torch.Tensor, height: int, width: int) -> list[torch.Tensor]:
    """Counts, extremes, four sums and a histogram of octaves for each cell, and the squares of rows and columns."""
    stored = cells(a, height, width)
    finite = stored.nan_to_num(0.0, 0.0, 0.0)
    squares = finite.float().square_()
    counts = [stored.isnan().sum(INSIDE), stored.isinf().sum(INSIDE), (stored == 0).sum(INSIDE)]
    sums = [finite.sum(INSIDE, dtype=torch.float32), finite.abs().sum(INSIDE, dtype=torch.float32), squares.sum(INSIDE)]
    lines = [squares.view_as(a).sum(1), squares.view_as(a).sum(0)]
    extremes = [finite.amin(INSIDE), finite.amax(INSIDE)]
    return [*counts, *extremes, *sums, *lines, squares.square_().sum(INSIDE), octaves(finite)]


def octaves(finite: torch.Tensor) -> torch.Tensor:
    exponents = (finite.view(torch.int16) >> 7) & 0xFF
    down, _, across, _ = finite.shape
    if down * across == 1:
        return exponents.flatten().bincount(minlength=256)
    bins = (exponents.amax(INSIDE, keepdim=True) - exponents).clamp_(max=OCTAVES)
    firsts = torch.arange(down * across, dtype=torch.int32, device=finite.device).view(down, 1, across, 1)
    return (firsts * (OCTAVES + 1) + bins).flatten().bincount()


def diff(stored_a: torch.Tensor, stored_b: torch.Tensor) -> list[torch.Tensor]:
    stored_a, stored_b = cells(stored_a, TILE, TILE), cells(stored_b, TILE, TILE)
    finite_a = stored_a.isfinite()
    finite = finite_a & stored_b.isfinite()
    a, b = stored_a.where(finite, 0).float(), stored_b.where(finite, 0).float()
    d = b - a
    identical = stored_a.view(torch.int16) == stored_b.view(torch.int16)
    counts = [mask.sum(INSIDE) for mask in (finite, finite_a, a != b, identical, (b == 0) & (a != 0))]
    products = [(left * right).sum(INSIDE) for left, right in ((a, a), (b, b), (a, b), (a, d))]
    changes = [d.sum(INSIDE), d.abs_().sum(INSIDE), d.amax(INSIDE), d.square_().sum(INSIDE), d.square_().sum(INSIDE)]
    return [*counts, *products, *changes]


def levels(a: torch.Tensor) -> list[torch.Tensor]:
    stored = cells(a, HEATMAP_CELL, HEATMAP_CELL)
    count = stored.isfinite().sum(INSIDE, dtype=torch.int32)
    finite = stored.nan_to_num(0.0, 0.0, 0.0)
    rms = torch.linalg.vector_norm(finite, dim=INSIDE, dtype=torch.float32) / count.sqrt()
    return [finite.sum(INSIDE, dtype=torch.float32) / count, rms, finite.amin(INSIDE), finite.amax(INSIDE), count]


def quantisation_error(a: torch.Tensor) -> list[torch.Tensor]:
    groups = a.nan_to_num(0.0, 0.0, 0.0).float().view(-1, ROUND_GROUP)
    step = groups.abs().amax(1, keepdim=True) / ROUND_STEPS
    codes = (groups / step).round_().clamp_(-ROUND_STEPS, ROUND_STEPS)
    zeros = (codes == 0).sum()
    error = codes.mul_(step).sub_(groups)
    return [a.isfinite().sum(), zeros, groups.norm(), error.norm(), error.abs_().amax()]


def copy(source: torch.Tensor, target: torch.Tensor) -> list[torch.Tensor]:
    return [target.copy_(source)[0, 0]]


IN_PYTORCH: dict[str, Callable[[torch.Tensor, torch.Tensor], list[torch.Tensor]]] = {
    "statistics": lambda a, _: summarise(a, TILE, TILE),
    "pyramid": lambda a, _: summarise(a, *a.shape),
    "diff": diff,
    "levels": lambda a, _: levels(a),
    "quantization_error": lambda a, _: quantisation_error(a),
    "product": lambda a, b: [a.float() @ b[:PRODUCT_COLS].float().T],
    "copy": copy,
}


def time_pytorch(timing: dict[str, Any], device: str) -> float | None:
    operation = IN_PYTORCH.get(timing["operation"])
    if torch is None or operation is None:
        return None
    times = []
    try:
        a, b = (torch.empty(timing["rows"], timing["cols"], dtype=torch.bfloat16, device=device) for _ in range(2))
        a.normal_(std=0.02)
        b.normal_(std=0.02)
        for _ in range(1 + REPEATS):
            start = time.perf_counter()
            for result in operation(a, b):
                result.cpu()  # This also waits for the device.
            times.append(time.perf_counter() - start)
    except RuntimeError as error:
        print(f"PyTorch failed at {timing['operation']}: {str(error).splitlines()[0]}")
        return None
    return min(times)


def pytorch_device() -> str:
    if torch is None:
        print(f"PyTorch is absent from {sys.executable}, so it is not timed.")
        return ""
    if torch.cuda.is_available():
        print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
        return "cuda"
    print(f"PyTorch {torch.__version__} sees no GPU, and runs on the CPU.")
    return "cpu"


def check(tmorph: Path, backend: str, size: str, cache: str) -> list[dict[str, Any]]:
    """Returns the CPU's report and the backend's, if both passed."""
    command = [str(tmorph), "backends", "--check", "--json", "--backend", backend, "--size", size]
    run = subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, "TMORPH_CACHE": cache}, check=False)
    if run.returncode not in (0, 1):
        sys.exit(2)  # tmorph has said why.
    reports: list[dict[str, Any]] = json.loads(run.stdout)["backends"]
    for report in reports:
        verdict = f"passed all {report['cases']} cases" if report["passed"] else "FAILED"
        print(f"{report['name']}: {report['device']} ({report['driver']}): {verdict}")
        for failure in report.get("failures", []):
            print(f"    {failure}")
    if run.returncode:
        sys.exit(1)
    return reports


def bandwidth(timing: dict[str, Any], seconds: float) -> float:
    return float(PASSES.get(timing["operation"], 1) * timing["rows"] * timing["cols"] * VALUE_BYTES / seconds)


def milliseconds(seconds: float | None) -> str:
    return "-" if seconds is None else f"{1e3 * seconds:.3f}"


def print_table(ours: dict[str, Any], on_cpu: dict[str, Any], theirs: dict[str, float | None], copying: float) -> None:
    row = "{:22}{:>16}{:>12}{:>10}{:>9}{:>13}{:>14}".format
    print("\n" + row("Operation", "BF16 matrix", "tmorph, ms", "GiB/s", "of copy", "PyTorch, ms", "1 core, GiB/s"))
    for name, timing in ours.items():
        rate = bandwidth(timing, timing["seconds"])
        core = f"{bandwidth(on_cpu[name], on_cpu[name]['seconds']) / 2**30:.2f}" if name in on_cpu else "-"
        figures = milliseconds(timing["seconds"]), f"{rate / 2**30:.2f}", f"{rate / copying:.1%}"
        shape = f"{timing['rows']} x {timing['cols']}"
        print(row(LABELS.get(name, name), shape, *figures, milliseconds(theirs[name]), core))


def judge(target: str, ratio: float, least: float) -> bool:
    print(f"{target}: {'met' if ratio >= least else 'MISSED'}, at {ratio:.3g} times")
    return ratio >= least


def compare(tmorph: Path, backend: str, size: str, cache: str) -> bool:
    cpu, device = check(tmorph, backend, size, cache)
    on_cpu, ours = ({timing["operation"]: timing for timing in report["timings"]} for report in (cpu, device))
    where = pytorch_device()
    theirs = {name: time_pytorch(timing, where) for name, timing in ours.items()}
    # The yardstick is the quicker of the two copies.
    copies = [ours["copy"]["seconds"], theirs["copy"] if where == "cuda" else None]
    copying = bandwidth(ours["copy"], min(seconds for seconds in copies if seconds))
    print_table(ours, on_cpu, theirs, copying)

    whole, in_pytorch = ours["pyramid"], theirs["pyramid"]
    print("\nTargets, for the whole matrix's statistics with its histogram and norms:")
    met = judge("At least half of the copy's bandwidth", bandwidth(whole, whole["seconds"]) / copying, 0.5)
    if in_pytorch is None:
        print("Faster than PyTorch: not measured")
        return met
    rival = "PyTorch" if where == "cuda" else "PyTorch (on the CPU, so this proves nothing)"
    return judge(f"Faster than {rival}", in_pytorch / whole["seconds"], 1) and met


def build(folder: str) -> Path:
    program, root = Path(folder, "tmorph"), Path(__file__).resolve().parent / "../.."
    try:
        subprocess.run(["go", "build", "-o", program, "./cmd/tmorph"], cwd=root, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        print(f"tmorph cannot be built here ({error}); name a built one with --tmorph", file=sys.stderr)
        sys.exit(2)
    return program


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tmorph", type=Path, help="the program; by default it is built from this checkout")
    parser.add_argument("--backend", default="cuda", choices=["cuda", "rocm", "wgpu", "metal"])
    parser.add_argument("--size", default="1GiB", help="of the resident matrix")
    arguments = parser.parse_args()
    if arguments.tmorph and not os.access(arguments.tmorph, os.X_OK):
        parser.error(f"{arguments.tmorph} is no program")
    with tempfile.TemporaryDirectory() as folder:
        tmorph = arguments.tmorph.resolve() if arguments.tmorph else build(folder)
        sys.exit(0 if compare(tmorph, arguments.backend, arguments.size, folder) else 1)


if __name__ == "__main__":
    main()
