"""Prints, as JSON, the figures of a GGUF file's tensors by gguf and NumPy, and the time that they took.

The time leaves out starting Python and the imports. The arithmetic is float32, in place where it can be, and NaN and
Inf are only looked for if the extremes show some.
"""

import json
import sys
import time

import gguf
import numpy as np


def spread(squares: np.ndarray) -> float:
    high, median = np.percentile(np.sqrt(squares), [99, 50])
    return high / median


def figures(values: np.ndarray) -> dict[str, float]:
    least, most = values.min(), values.max()
    nan_count = inf_count = 0
    if not np.isfinite(least + most):
        nan_count, inf_count = np.isnan(values).sum(), np.isinf(values).sum()
        finite = np.isfinite(values)
        least, most, values = values[finite].min(), values[finite].max(), np.where(finite, values, 0)
    count = values.size - nan_count - inf_count
    zero_count = np.count_nonzero(values == 0) - nan_count - inf_count
    work = np.abs(values)
    l1 = work.sum()
    np.square(work, out=work)
    row_squares = work.sum(axis=-1)
    squares = row_squares.sum(dtype=np.float64)
    found = {
        "min": least,
        "max": most,
        "absmax": max(-least, most),
        "mean": values.sum() / count,
        "mean_abs": l1 / count,
        "rms": np.sqrt(squares / count),
        "l1": l1,
        "l2": np.sqrt(squares),
        "sparsity": zero_count / count,
        "zero_count": zero_count,
        "nan_count": nan_count,
        "inf_count": inf_count,
    }
    if values.ndim == 2:
        found |= {"row_norm_ratio": spread(row_squares), "col_norm_ratio": spread(work.sum(axis=0))}
    found["kurtosis"] = np.square(work, out=work).sum() / squares**2 * count
    return {key: float(value) for key, value in found.items()}


def main() -> None:
    start, cpu_start = time.perf_counter(), time.process_time()
    tensors = {
        tensor.name: figures(gguf.dequantize(tensor.data, tensor.tensor_type))
        for tensor in gguf.GGUFReader(sys.argv[1]).tensors
    }
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    json.dump({"seconds": seconds, "cpu_seconds": cpu_seconds, "tensors": tensors}, sys.stdout)


if __name__ == "__main__":
    main()
