"""One use of attention, and its probabilities where the kernel that ran does not give them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

# An additive mask hides a key with -inf, the type's least value, -1e9 or -10,000, which BF16 rounds to this.
HIDDEN = -9984.0
# How many scores exist at once in float32.
CHUNK = 1 << 22


@dataclass(frozen=True)
class Attended:
    """Every tensor has four axes, of which the first two are batch and head."""

    query: Tensor
    key: Tensor
    value: Tensor
    # These are put off, since they grow with the square of the length. A mask of None hides nothing.
    mask: Callable[[], Tensor | None]
    probs: Callable[[], Tensor]


def with_four_axes(tensor: Tensor) -> Tensor:
    """Adds leading axes as broadcasting does, or folds the surplus into the batch."""
    if tensor.ndim > 4:
        return tensor.flatten(0, -4)
    return tensor[(None,) * (4 - tensor.ndim)]


def without_repeats(tensor: Tensor) -> Tensor:
    """Gives length 1 to the axes that `expand` made."""
    return tensor[tuple(slice(0, 1) if stride == 0 else slice(None) for stride in tensor.stride())]


def allowed_by(bias: Tensor) -> Tensor:
    """Says which keys a boolean or an additive mask leaves. A NaN hides nothing."""
    bias = without_repeats(bias)
    return bias if bias.dtype == torch.bool else ~(bias <= HIDDEN)


def by_dot_product(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    bias: Tensor | None,
    *,
    causal: bool = False,
    scale: float | None = None,
) -> Attended:
    """Describes attention as `scaled_dot_product_attention` defines it, before dropout."""

    def mask() -> Tensor | None:
        allowed = None if bias is None else allowed_by(bias)
        if not causal:
            return allowed
        earlier = torch.ones(1, 1, query.shape[2], key.shape[2], dtype=torch.bool, device=query.device).tril_()
        return earlier if allowed is None else allowed & earlier

    def probs() -> Tensor:
        with torch.autocast(query.device.type, enabled=False):
            return _probabilities(query, key, bias, causal, query.shape[-1] ** -0.5 if scale is None else scale)

    return Attended(query, key, value, mask, probs)


def _probabilities(query: Tensor, key: Tensor, bias: Tensor | None, causal: bool, scale: float) -> Tensor:
    exact = torch.promote_types(query.dtype, torch.float32)
    batch, heads = max(query.shape[0], key.shape[0]), max(query.shape[1], key.shape[1])
    queries, keys = query.shape[2], key.shape[2]
    # matmul would copy a strided key for each chunk.
    key = key.to(exact).contiguous()
    if 1 < key.shape[1] < heads:
        key = key.repeat_interleave(heads // key.shape[1], dim=1)

    probs = query.new_zeros(batch, heads, queries, keys)
    rows = max(1, CHUNK // max(1, batch * heads * keys))
    if causal:
        # Short chunks spare most of the hidden triangle.
        rows = min(rows, 64)
    for first in range(0, queries, rows):
        last = min(first + rows, queries)
        seen = min(last, keys) if causal else keys
        scores = (query[:, :, first:last].to(exact) * scale) @ key[:, :, :seen].mT
        if causal:
            later = scores.new_ones(last - first, max(0, seen - first), dtype=torch.bool).triu_(1)
            scores[..., first:].masked_fill_(later, -torch.inf)
        if bias is None:
            probs[:, :, first:last, :seen] = scores.softmax(-1)
            continue
        part = bias.expand(-1, -1, queries, keys)[:, :, first:last, :seen]
        scores = scores.masked_fill_(~part, -torch.inf) if part.dtype == torch.bool else scores.add_(part)
        # The kernels give zeros for a query that may see no key, where softmax gives NaN.
        blind = scores.amax(-1, keepdim=True) == -torch.inf
        probs[:, :, first:last, :seen] = scores.softmax(-1).masked_fill_(blind, 0)
    return probs


def by_multihead(module: torch.nn.MultiheadAttention, given: dict[str, Any]) -> Attended:
    """Repeats the projections of nn.MultiheadAttention, whose fast path shows nothing and stops if it is watched."""
    sources = [given["query"], given["key"], given["value"]]
    padding = given.get("key_padding_mask")
    if sources[1].is_nested:
        lengths = torch.tensor([len(row) for row in sources[1].unbind()], device=sources[1].device)
        sources = [source.to_padded_tensor(0.0) for source in sources]
        padding = torch.arange(sources[1].shape[1], device=lengths.device) >= lengths[:, None]
    elif sources[0].ndim == 2:
        sources = [source[None] for source in sources]
    elif not module.batch_first:
        sources = [source.transpose(0, 1) for source in sources]
    query, key, value = _project(module, sources)

    batch, keys = sources[1].shape[:2]
    biases = []
    if padding is not None:
        biases.append(_additive(padding, query.dtype).reshape(batch, 1, 1, keys))
    if (mask := given.get("attn_mask")) is not None:
        mask = mask.unflatten(0, (batch, module.num_heads)) if mask.ndim == 3 else mask[None, None]
        biases.append(_additive(mask, query.dtype))
    # The keys that the module appends are never hidden.
    bias = torch.nn.functional.pad(sum(biases[1:], biases[0]), (0, key.shape[2] - keys)) if biases else None
    return by_dot_product(query, key, value, bias)


def _project(module: torch.nn.MultiheadAttention, sources: list[Tensor]) -> list[Tensor]:
    if module.in_proj_weight is None:
        weights = (module.q_proj_weight, module.k_proj_weight, module.v_proj_weight)
    else:
        weights = module.in_proj_weight.chunk(3)
    biases = (None,) * 3 if module.in_proj_bias is None else module.in_proj_bias.chunk(3)
    projected = list(map(torch.nn.functional.linear, sources, weights, biases))
    for which, learnt in ((1, module.bias_k), (2, module.bias_v)):
        if learnt is not None:
            row = learnt.to(projected[which].dtype).expand(len(projected[which]), 1, -1)
            projected[which] = torch.cat([projected[which], row], dim=1)
        if module.add_zero_attn:
            projected[which] = torch.nn.functional.pad(projected[which], (0, 0, 0, 1))
    return [tensor.unflatten(-1, (module.num_heads, -1)).transpose(1, 2) for tensor in projected]


def _additive(mask: Tensor, dtype: torch.dtype) -> Tensor:
    """In this module's boolean masks, True hides a key."""
    if mask.dtype != torch.bool:
        return mask
    return torch.zeros_like(mask, dtype=dtype).masked_fill_(mask, -torch.inf)
