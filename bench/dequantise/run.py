"""Times `tmorph stats` against gguf's dequantiser plus NumPy on the same warm files, and checks that they agree.

    python bench/dequantise/run.py [--runs 3] [--layers 22] [FILE ...]

Needs gguf. Without a FILE it writes one each of Q4_K, Q6_K and Q8_0 into a temporary folder, with 1.1 billion values.
"""

# A child's peak memory counts from its parent's, so whatever needs NumPy runs in a process of its own.
import argparse
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from timing import Run, measure, measure_baseline, report_pairs

HERE = Path(__file__).resolve().parent
# The baseline sums in float32, and down a column it does not sum pairwise.
TOLERANCE = 1e-4
# A tensor at a time is how gguf is commonly used. Bands of about a million values are the fastest size for NumPy.
BASELINES = {"a tensor at a time": sys.maxsize, "in bands of rows": 1 << 20}


def run_tmorph(tmorph: Path, file: Path) -> Run:
    with tempfile.TemporaryDirectory() as cache:
        return measure(tmorph, "stats", "--json", file, TMORPH_CACHE=cache)


def run_baseline(file: Path, band_values: int) -> Run:
    return measure_baseline(HERE / "baseline.py", file, str(band_values))


def check_agreement(ours: Run, theirs: Run) -> None:
    by_name = {tensor["name"]: tensor for tensor in ours.printed["tensors"]}
    for name, figures in theirs.printed["tensors"].items():
        for key, expected in figures.items():
            size = figures["mean_abs"] if key == "mean" else abs(expected)
            if not abs(by_name[name][key] - expected) <= TOLERANCE * size:
                sys.exit(f"{name}: {key} is {by_name[name][key]}, and {expected} by NumPy")


def compare(tmorph: Path, file: Path, runs: int) -> None:
    warming = run_tmorph(tmorph, file)
    values = sum(math.prod(tensor["shape"]) for tensor in warming.printed["tensors"])
    print(f"{file.name}: {values:,} values, {os.cpu_count()} cores, {runs} pairs of runs: median (lowest to highest)")
    for manner, band_values in BASELINES.items():
        pairs = [(run_tmorph(tmorph, file), run_baseline(file, band_values)) for _ in range(runs)]
        check_agreement(*pairs[0])
        print(f"  against gguf + NumPy, {manner}")
        report_pairs(pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--runs", type=int, default=3, help="pairs of runs for each file")
    parser.add_argument("--layers", type=int, default=22, help="of a file that is written; each has 44 million values")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tmorph-bench-") as folder:
        tmorph = Path(folder, "tmorph")
        subprocess.run(["go", "build", "-o", tmorph, "tensormorph/cmd/tmorph"], cwd=HERE, check=True)
        for file in args.files:
            compare(tmorph, file, args.runs)
        for kind in [] if args.files else ["Q4_K", "Q6_K", "Q8_0"]:
            file = Path(folder, f"{kind}.gguf")
            subprocess.run([sys.executable, HERE / "write.py", kind, str(args.layers), file], check=True)
            compare(tmorph, file, args.runs)
            file.unlink()


if __name__ == "__main__":
    main()
