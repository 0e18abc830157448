"""Prints, as JSON, the figures of a GGUF file's tensors by gguf and NumPy, and the time that they took.

    python baseline.py FILE VALUES

It dequantises each tensor in bands of rows with about VALUES values, or whole if it has no more.
The time leaves out starting Python and the imports. The arithmetic is float32, in place where it can be, and NaN and
Inf are only looked for if the extremes show some.
"""

import json
import sys
import time

import gguf
import numpy as np


class Sums:
    def __init__(self) -> None:
        self.least, self.most = np.inf, -np.inf
        self.count = self.zeros = self.nans = self.infs = 0
        self.signed = self.l1 = self.fourth_powers = 0.0
        self.row_squares: list[np.ndarray] = []
        self.col_squares: np.ndarray = np.zeros(1)

    def add(self, values: np.ndarray) -> None:
        finite, least, most = values, values.min(), values.max()
        if not np.isfinite(least + most):
            self.nans += int(np.count_nonzero(np.isnan(values)))
            self.infs += int(np.count_nonzero(np.isinf(values)))
            finite, values = values[np.isfinite(values)], np.nan_to_num(values, posinf=0, neginf=0)
            least, most = finite.min(initial=np.inf), finite.max(initial=-np.inf)
        self.least, self.most = min(self.least, least), max(self.most, most)
        self.count += finite.size
        self.zeros += int(np.count_nonzero(finite == 0))
        self.signed += float(values.sum())
        work = np.abs(values)
        self.l1 += float(work.sum())
        np.square(work, out=work)
        self.row_squares.append(work.sum(axis=1))
        self.col_squares = self.col_squares + work.sum(axis=0)
        self.fourth_powers += float(np.square(work, out=work).sum())

    def figures(self, is_matrix: bool) -> dict[str, float]:
        row_squares = np.concatenate(self.row_squares)
        squares = row_squares.sum(dtype=np.float64)
        found = {
            "min": self.least,
            "max": self.most,
            "absmax": max(-self.least, self.most),
            "mean": self.signed / self.count,
            "mean_abs": self.l1 / self.count,
            "rms": np.sqrt(squares / self.count),
            "l1": self.l1,
            "l2": np.sqrt(squares),
            "kurtosis": self.count * self.fourth_powers / squares**2,
            "sparsity": self.zeros / self.count,
            "zero_count": self.zeros,
            "nan_count": self.nans,
            "inf_count": self.infs,
        }
        if is_matrix:
            found |= {"row_norm_ratio": spread(row_squares), "col_norm_ratio": spread(self.col_squares)}
        return {key: float(value) for key, value in found.items()}


def spread(squares: np.ndarray) -> float:
    high, median = np.percentile(np.sqrt(squares), [99, 50])
    return high / median


def figures(tensor: gguf.ReaderTensor, band_values: int) -> dict[str, float]:
    # A plain view spares each operation the overhead of np.memmap.
    rows = np.asarray(tensor.data).reshape(-1, tensor.data.shape[-1])
    band = max(1, band_values // int(tensor.shape[0]))
    sums = Sums()
    for first in range(0, len(rows), band):
        sums.add(gguf.dequantize(rows[first : first + band], tensor.tensor_type))
    return sums.figures(is_matrix=tensor.data.ndim == 2)


def main() -> None:
    band_values = int(sys.argv[2])
    start, cpu_start = time.perf_counter(), time.process_time()
    tensors = {tensor.name: figures(tensor, band_values) for tensor in gguf.GGUFReader(sys.argv[1]).tensors}
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    json.dump({"seconds": seconds, "cpu_seconds": cpu_seconds, "tensors": tensors}, sys.stdout)


if __name__ == "__main__":
    main()
