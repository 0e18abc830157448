"""Per-tensor figures of a safetensors file as a careful torch user computes them. Prints the seconds taken.

    python torch_stats.py chunks|patterns FILE

Neither method gives what an index also holds: tiles, a pyramid, or the norms of rows and columns.
"""

import sys
import time

import torch
from safetensors import safe_open

# This many float32 values stay in the processor's cache between one figure and the next.
CHUNK = 1 << 18
PATTERNS = 1 << 16


def by_chunks(values: torch.Tensor) -> list[float]:
    low, high = torch.inf, -torch.inf
    sums = torch.zeros(5, dtype=torch.float64)
    for stored in values.split(CHUNK):
        chunk = stored.float()
        least, most = torch.aminmax(chunk)
        low, high = min(low, least.item()), max(high, most.item())
        squares = chunk * chunk
        terms = [chunk.sum(), chunk.abs().sum(), squares.sum(), squares.dot(squares), chunk.count_nonzero()]
        sums += torch.stack(terms)
    return [low, high, *sums.tolist()]


def by_patterns(values: torch.Tensor) -> list[float]:
    """A 16-bit type has so few values that counting them gives every figure exactly."""
    if values.element_size() != 2:
        sys.exit("counting bit patterns needs a 16-bit type")
    counts = torch.zeros(PATTERNS, dtype=torch.int64)
    for chunk in values.view(torch.uint16).split(4 * CHUNK):
        counts += torch.bincount(chunk.int(), minlength=PATTERNS)
    patterns = counts.nonzero().flatten()
    present = patterns.to(torch.uint16).view(values.dtype).double()
    terms = torch.stack([present, present.abs(), present**2, present**4, present != 0])
    return [present.min().item(), present.max().item(), *(terms @ counts[patterns].double()).tolist()]


def main() -> None:
    method = {"chunks": by_chunks, "patterns": by_patterns}[sys.argv[1]]
    start = time.perf_counter()
    with torch.inference_mode(), safe_open(sys.argv[2], "pt") as file:
        for name in file.offset_keys():
            method(file.get_tensor(name).flatten())
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
