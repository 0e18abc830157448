"""Recognises attention that is written out: a product, then masks and biases, a softmax, and a second product."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ._attended import HIDDEN, Attended, allowed_by, with_four_axes, without_repeats

_PRODUCTS = {"matmul", "__matmul__", "bmm", "baddbmm", "einsum"}
_SUMS = {"add", "add_", "__add__", "__iadd__", "__radd__"}
_DIFFERENCES = {"sub", "sub_", "__sub__", "__isub__"}
_FILLS = {"masked_fill", "masked_fill_"}


@dataclass(frozen=True)
class _Trail:
    """What is known of a tensor that may be attention's scores, or its probabilities."""

    query: Tensor
    key: Tensor
    masks: tuple[Tensor, ...] = ()
    probs: Tensor | None = None


class Follower:
    """Follows the operations of one call of a module."""

    def __init__(self, heads: int) -> None:
        self._heads = heads
        # The keys are weak, so that the model's intermediate results die when they would have.
        self._trails: Any = WeakIdKeyDictionary()

    def follows(self, value: object) -> bool:
        """Whether this may be scores or probabilities."""
        return isinstance(value, Tensor) and value in self._trails

    def follow(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], result: Tensor) -> Attended | None:
        """Takes an operation that has run, and returns the attention that it completes, if it does."""
        if name in _PRODUCTS:
            return self._multiply(name, args, kwargs, result)
        operands = _flat((*args, *kwargs.values()))
        source = next(filter(self.follows, operands), None)
        if source is None or not result.is_floating_point():
            return None
        trail = self._trails[source]
        if result.ndim < 2 or result.shape[-1] - trail.key.shape[-2] not in (0, 1):
            return None
        if name == "softmax":
            axis = args[1] if len(args) > 1 else kwargs.get("dim")
            if axis not in (-1, result.ndim - 1):
                return None
            trail = replace(trail, probs=result.detach())
        elif trail.probs is None and (mask := _mask_in(name, operands, source)) is not None:
            trail = replace(trail, masks=(*trail.masks, mask[(None,) * (result.ndim - mask.ndim)]))
        self._trails[result] = trail
        return None

    def _multiply(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], result: Tensor) -> Attended | None:
        operands = [each for each in _flat((*args, *kwargs.values())) if isinstance(each, Tensor)]
        if len(operands) < 2 or result.ndim < 2:
            return None
        left, right = operands[-2:]
        trail = self._trails.get(left)
        if name == "einsum":
            if len(operands) != 2 or (factors := _as_matmul(args[0], left, right)) is None:
                return None
            left, right = factors
        # A product with a matrix of weights is a projection.
        if left.ndim != right.ndim or left.ndim < 2 or isinstance(right, torch.nn.Parameter):
            return None
        if trail is not None and trail.probs is not None:
            return self._attended(trail, trail.probs, right.detach(), left.dtype)
        masks = (allowed_by(operands[0]),) if name == "baddbmm" and kwargs.get("beta", 1) != 0 else ()
        self._trails[result] = _Trail(left.detach(), right.detach().mT, masks)
        return None

    def _attended(self, trail: _Trail, probs: Tensor, value: Tensor, dtype: torch.dtype) -> Attended | None:
        query, key, value, probs = map(self._by_head, (trail.query, trail.key, value, probs))
        keys = key.shape[2]
        # A sink is one more column in the softmax, which no value answers to.
        if probs.shape[2] != query.shape[2] or value.shape[2] != keys or probs.shape[3] not in (keys, keys + 1):
            return None
        probs = probs[..., :keys]

        def mask() -> Tensor | None:
            allowed = None
            for each in map(self._by_head, trail.masks):
                if all(length in (1, whole) for length, whole in zip(each.shape, probs.shape, strict=True)):
                    allowed = each if allowed is None else allowed & each
            return allowed

        return Attended(query, key, value, mask, lambda: probs.to(dtype))

    def _by_head(self, tensor: Tensor) -> Tensor:
        """Undoes the folding of heads into the batch, which `bmm` needs."""
        if tensor.ndim != 3:
            return with_four_axes(tensor)
        heads = self._heads if len(tensor) % self._heads == 0 else 1
        return tensor.reshape(len(tensor) // heads, heads, *tensor.shape[1:])


def _flat(operands: tuple[Any, ...]) -> list[Any]:
    return [item for each in operands for item in (each if isinstance(each, list | tuple) else (each,))]


def _mask_in(name: str, operands: list[Any], scores: Tensor) -> Tensor | None:
    """Returns the keys that an operation on the scores leaves, if it is one that can hide any."""
    others = [each for each in operands if each is not scores]
    term = others[0] if others else None
    if isinstance(term, Tensor) and term.is_floating_point():
        if name in _SUMS:
            return allowed_by(term)
        # Scores less their maximum are not masked, however large that is.
        if name in _DIFFERENCES and term.shape[-1:] == scores.shape[-1:] != (1,):
            return allowed_by(-term)
    if len(others) != 2 or not _hides(others[1]):
        return None
    if name in _FILLS:
        return ~without_repeats(others[0])
    if name == "where":
        keeps_where_true = operands[-1] is not scores
        return without_repeats(others[0]) if keeps_where_true else ~without_repeats(others[0])
    return None


def _hides(fill: object) -> bool:
    if isinstance(fill, Tensor):
        return fill.numel() == 1 and fill.item() <= HIDDEN
    return isinstance(fill, int | float) and fill <= HIDDEN


def _as_matmul(equation: object, left: Tensor, right: Tensor) -> tuple[Tensor, Tensor] | None:
    """Orders the axes of einsum's operands as matmul has them, if it is a batch of matrix products."""
    if not isinstance(equation, str) or "->" not in equation:
        return None
    inputs, output = equation.replace(" ", "").split("->")
    first, second = inputs.split(",")
    shared = "".join(axis for axis in output if axis in first and axis in second)
    rows = "".join(axis for axis in output if axis not in second)
    columns = "".join(axis for axis in output if axis not in first)
    summed = "".join(axis for axis in first if axis in second and axis not in output)
    if not len(rows) == len(columns) == len(summed) == 1 or {len(first), len(second)} != {len(shared) + 2}:
        return None
    return (
        torch.einsum(f"{first}->{shared}{rows}{summed}", left),
        torch.einsum(f"{second}->{shared}{summed}{columns}", right),
    )
