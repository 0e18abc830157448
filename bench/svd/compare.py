"""Times `tmorph analyze spectrum` against NumPy's svd for values alone, and checks that they agree to 1%.

    python bench/svd/compare.py [--runs 3] [--side 4096] [--top 64] [GPT2.safetensors]

It takes a square Gaussian matrix, whose flat spectrum is the hard case for an iteration, and gpt2's embedding if it is
given the file, which needs safetensors. tmorph is timed from start to exit with an empty cache, NumPy in svd alone.
"""

# A child's peak memory counts from its parent's, so whatever needs NumPy runs in a process of its own.
import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from timing import Run, measure, measure_baseline, report_pairs

HERE = Path(__file__).resolve().parent
TOLERANCE = 0.01


def run_tmorph(tmorph: Path, file: Path, tensor: str, top: int) -> Run:
    with tempfile.TemporaryDirectory() as cache:
        arguments = ["analyze", "spectrum", "--json", "--yes", f"--top={top}"]
        return measure(tmorph, *arguments, file, tensor, TMORPH_CACHE=cache)


def compare(tmorph: Path, file: Path, tensor: str, top: int, runs: int) -> None:
    kind = "estimates" if run_tmorph(tmorph, file, tensor, top).printed["estimate"] else "exact"
    pairs = [
        (run_tmorph(tmorph, file, tensor, top), measure_baseline(HERE / "numpy_svd.py", "time", file, tensor))
        for _ in range(runs)
    ]
    ours, theirs = (run.printed["singular_values"] for run in pairs[0])
    error = max(abs(found / expected - 1) for found, expected in zip(ours, theirs[: top or None], strict=True))
    print(f"{tensor}: {len(ours)} values ({kind}), {os.cpu_count()} cores, {runs} pairs: median (lowest to highest)")
    print(f"    {'largest relative error':24} {error:8.1e}")
    report_pairs(pairs)
    if top and not error <= TOLERANCE:
        sys.exit(f"{tensor}: the values differ from NumPy's by more than {TOLERANCE:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gpt2", nargs="?", type=Path, metavar="GPT2.safetensors")
    parser.add_argument("--runs", type=int, default=3, help="pairs of runs for each matrix")
    parser.add_argument("--side", type=int, default=4096, help="of the Gaussian matrix")
    parser.add_argument("--top", type=int, default=64, help="how many values to find, or 0 for all")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tmorph-bench-") as folder:
        tmorph, gaussian = Path(folder, "tmorph"), Path(folder, "gaussian.npy")
        subprocess.run(["go", "build", "-o", tmorph, "tensormorph/cmd/tmorph"], cwd=HERE, check=True)
        if args.gpt2:
            compare(tmorph, args.gpt2, "wte.weight", args.top, args.runs)
        subprocess.run([sys.executable, HERE / "numpy_svd.py", "write", gaussian, str(args.side)], check=True)
        compare(tmorph, gaussian, "gaussian", args.top, args.runs)


if __name__ == "__main__":
    main()
