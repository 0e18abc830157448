"""The format's ten numbers: counts of finite, NaN, Inf and zero; min and max; Σx, Σ|x|, Σx² and Σx⁴."""

from __future__ import annotations

import math
import threading
from collections.abc import Iterator

import torch

TILE = 128
FINITE, NAN, INF, ZERO, MIN, MAX = range(6)
_OF_NOTHING = (0, 0, 0, 0, math.inf, -math.inf, 0.0, 0.0, 0.0, 0.0)

# On the CPU, a chunk and its scratch copy stay in the cache for all the passes over them.
_CPU_CHUNK = 1 << 18
# On an accelerator, launches cost more than passes, and the chunk only bounds the temporary memory.
_DEVICE_CHUNK = 1 << 23
# While the largest magnitude is in this range, a chunk's Σx⁴ neither overflows nor underflows in float32.
_SAFE_MAGNITUDES = (2.0**-22, 2.0**26)
_FITS_FLOAT32 = (torch.float32, torch.bfloat16, torch.float16, torch.bool, torch.int8, torch.uint8, torch.int16)

Numbers = list[float]


class _Scratch(threading.local):
    """Memory for a chunk's powers. Fresh memory would miss the cache."""

    def __init__(self) -> None:
        with torch.inference_mode(False):
            self.values = torch.empty(_CPU_CHUNK, dtype=torch.float32, device="cpu")


_scratch = _Scratch()


def measure(tensor: torch.Tensor) -> Numbers | torch.Tensor:
    """A tensor's ten numbers. On CUDA they stay there as a tensor, so that the pass need not wait for them."""
    if tensor.numel() == 0:
        return list(_OF_NOTHING)
    if tensor.is_cuda:
        return measure_on_device(tensor)
    tensor = _in_memory_order(tensor).cpu()
    total: Numbers = list(_OF_NOTHING)
    for chunk in _chunks(tensor, _CPU_CHUNK):
        numbers = _quickly(chunk) if chunk.dtype in _FITS_FLOAT32 else None
        total = _merged(total, numbers or _of_rows(chunk.reshape(-1)).tolist())
    if tensor.dtype == torch.int64:
        total[MIN], total[MAX] = int(tensor.min()), int(tensor.max())
    return total


def measure_on_device(tensor: torch.Tensor) -> torch.Tensor:
    """As measure, with no branch that depends on a value."""
    rows = torch.stack([_of_rows(chunk.reshape(-1)) for chunk in _chunks(tensor, _DEVICE_CHUNK)])
    total = rows.sum(0)
    total[MIN] = rows[:, MIN].amin()
    total[MAX] = rows[:, MAX].amax()
    return total


def for_json(numbers: Numbers) -> list[float | None]:
    counts: list[float | None] = [int(count) for count in numbers[:MIN]]
    return counts + [number if math.isfinite(number) else None for number in numbers[MIN:]]


def _in_memory_order(tensor: torch.Tensor) -> torch.Tensor:
    """Undoes transposes: the order of the values is nothing to their statistics."""
    if tensor.is_contiguous():
        return tensor
    return tensor.permute(sorted(range(tensor.dim()), key=tensor.stride, reverse=True))


def _chunks(tensor: torch.Tensor, limit: int) -> Iterator[torch.Tensor]:
    """Views of at most `limit` values that cover the tensor."""
    if tensor.numel() <= limit:
        yield tensor
    elif tensor.is_contiguous():
        yield from tensor.view(-1).chunk(math.ceil(tensor.numel() / limit))
    elif tensor[0].numel() <= limit:
        yield from tensor.split(limit // tensor[0].numel())
    else:
        for member in tensor:
            yield from _chunks(member, limit)


def _quickly(chunk: torch.Tensor) -> Numbers | None:
    """The numbers in float32, whose sums torch takes pairwise. None if the values need float64, or are not finite."""
    values = chunk.float().reshape(-1).contiguous()
    low, high = (float(extreme) for extreme in torch.aminmax(values))
    count = values.numel()
    if low == high == 0:
        return [count, 0, 0, count, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]
    if not _SAFE_MAGNITUDES[0] <= max(-low, high) <= _SAFE_MAGNITUDES[1]:
        return None
    scratch = _scratch.values[:count]
    total = float(values.sum())
    if low >= 0:
        magnitudes = total
        zeros = 0 if low > 0 else count - int(torch.sign(values, out=scratch).sum())
    else:
        magnitudes = float(torch.abs(values, out=scratch).sum())
        # Counting is slower than finding that there is nothing to count.
        zeros = 0 if float(scratch.amin()) > 0 else count - int(scratch.sign_().sum())
    squares = float(torch.mul(values, values, out=scratch).sum())
    fourth_powers = float(scratch.mul_(scratch).sum())
    return [count, 0, 0, zeros, low, high, total, magnitudes, squares, fourth_powers]


def _of_rows(rows: torch.Tensor) -> torch.Tensor:
    """The ten numbers along the last axis, in float64."""
    values = rows.double()
    finite = values.isfinite()
    kept = values.nan_to_num(0.0, 0.0, 0.0)
    squares = kept * kept
    finites, nans = finite.sum(-1), values.isnan().sum(-1)
    counts = [finites, nans, rows.shape[-1] - finites - nans, (values == 0).sum(-1)]
    extremes = [values.where(finite, math.inf).amin(-1), values.where(finite, -math.inf).amax(-1)]
    sums = [kept.sum(-1), kept.abs().sum(-1), squares.sum(-1), (squares * squares).sum(-1)]
    return torch.stack([count.double() for count in counts] + extremes + sums, -1)


def _merged(a: Numbers, b: Numbers) -> Numbers:
    total = [x + y for x, y in zip(a, b, strict=True)]
    total[MIN], total[MAX] = min(a[MIN], b[MIN]), max(a[MAX], b[MAX])
    return total


def summary_bytes(shape: torch.Size) -> int:
    """The size of the tiles and channels of a tensor of this shape."""
    *stack, rows, columns = (1, 1, *shape)
    return math.prod(stack) * math.ceil(rows / TILE) * math.ceil(columns / TILE) * 80 + columns * 8


def tiles(tensor: torch.Tensor) -> torch.Tensor:
    """float64 [matrix, tile row, tile column, 10]."""
    stack = _as_matrices(tensor)
    matrices_at_once = max(1, _chunk_for(stack) // (min(TILE, stack.shape[1]) * stack.shape[2]))
    groups = [
        torch.stack([_tiles_of_band(band) for band in group.split(TILE, 1)], 1)
        for group in stack.split(matrices_at_once)
    ]
    return torch.cat(groups)


def _tiles_of_band(band: torch.Tensor) -> torch.Tensor:
    """[matrix, tile column, 10] of one tile row of several matrices."""
    whole = band.shape[2] // TILE * TILE
    parts = []
    if whole:
        by_tile = band[..., :whole].unflatten(2, (-1, TILE)).transpose(1, 2)
        tiles_at_once = max(1, _chunk_for(band) // by_tile[:, 0].numel())
        parts += [_of_rows(group.flatten(2)) for group in by_tile.split(tiles_at_once, 1)]
    if whole < band.shape[2]:
        parts.append(_of_rows(band[..., whole:].flatten(1)).unsqueeze(1))
    return torch.cat(parts, 1)


def channels(tensor: torch.Tensor) -> torch.Tensor:
    """float32 [2, last axis]: each channel's largest finite magnitude, and the RMS of its finite values."""
    rows = _as_matrices(tensor).flatten(0, 1)
    largest, squares, counts = torch.zeros(3, rows.shape[1], dtype=torch.float64, device=rows.device)
    for chunk in rows.split(max(1, _chunk_for(rows) // rows.shape[1])):
        values = chunk.double()
        counts += values.isfinite().sum(0)
        magnitudes = values.nan_to_num(0.0, 0.0, 0.0).abs_()
        largest = torch.maximum(largest, magnitudes.amax(0))
        squares += magnitudes.square_().sum(0)
    figures = torch.stack([largest, (squares / counts.clamp(min=1)).sqrt()])
    return figures.clamp(max=torch.finfo(torch.float32).max).float()


def _as_matrices(tensor: torch.Tensor) -> torch.Tensor:
    # Other accelerators may lack float64.
    reachable = tensor if tensor.is_cuda else tensor.cpu()
    return reachable.reshape(-1, *(1, 1, *tensor.shape)[-2:])


def _chunk_for(tensor: torch.Tensor) -> int:
    return _DEVICE_CHUNK if tensor.is_cuda else _CPU_CHUNK
