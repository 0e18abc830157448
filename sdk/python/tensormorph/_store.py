"""Measures and stores the tensors of one step, each once."""

from __future__ import annotations

import weakref
from collections import defaultdict
from collections.abc import Callable, Hashable

import torch

from . import _statistics
from ._levels import Budget
from ._records import Level, Record
from ._tensors import DTYPES, obstacle, row_major_bytes, version_of
from ._writer import Writer, frame_size


class _Known:
    """What has been made of a tensor. It holds while that tensor's memory lives and is not changed in place."""

    def __init__(self, tensor: torch.Tensor) -> None:
        self.stats: list[float | None] = []
        self.offsets: dict[str, int] = {}
        # A view shares its version counter with its base, which lives at least as long.
        owner = tensor if tensor._base is None or obstacle(tensor._base) else tensor._base
        self._owner = weakref.ref(owner)
        self._address = owner.data_ptr()
        self._version = version_of(tensor)

    def holds_for(self, tensor: torch.Tensor) -> bool:
        owner = self._owner()
        if owner is None or self._version is None or owner.data_ptr() != self._address:
            return False
        return self._version == version_of(owner) == version_of(tensor)


def _place_in_storage(tensor: torch.Tensor) -> Record:
    """Detaching and inference mode forget a view's base, but not that its storage has another size."""
    fills_storage = tensor.untyped_storage().nbytes() == tensor.numel() * tensor.element_size()
    if tensor._base is None and fills_storage:
        return {"view": False}
    return {"view": True, "offset": tensor.storage_offset()}


class Store:
    """Keeps no tensor alive. `on_fall` is told each level that the budget falls to."""

    def __init__(self, writer: Writer, budget: Budget, on_fall: Callable[[Level], None]) -> None:
        self._writer = writer
        self._budget = budget
        self._on_fall = on_fall
        self._known: dict[Hashable, _Known] = {}
        self._unsettled: dict[torch.device, list[tuple[list[float | None], torch.Tensor]]] = defaultdict(list)

    def describe(self, tensor: torch.Tensor, level: Level, *, needs_values: bool) -> Record:
        """The keys of a capture that depend on its tensor alone."""
        known = self._recall(tensor)
        record: Record = {
            "dtype": DTYPES[tensor.dtype],
            "shape": list(tensor.shape),
            "device": str(tensor.device),
            "strides": list(tensor.stride()),
            **_place_in_storage(tensor),
            "stats": known.stats,
        }
        if needs_values and self._add_values(known, tensor, None):
            return record | {"values": known.offsets["values"]}
        if level == "full" and self._budget.ceiling == "full":
            if self._add_values(known, tensor, "full"):
                return record | {"values": known.offsets["values"]}
            self._on_fall("tiles")
        if level != "stats" and self._budget.ceiling != "stats" and tensor.numel():
            if self._add_summary(known, tensor):
                return record | {"tiles": known.offsets["tiles"], "channels": known.offsets["channels"]}
            self._on_fall("stats")
        return record

    def settle(self) -> None:
        """Fetches the statistics that accelerators still hold, in one transfer from each."""
        for waiting in self._unsettled.values():
            fetched = torch.stack([numbers for _, numbers in waiting]).tolist()
            for (stats, _), numbers in zip(waiting, fetched, strict=True):
                stats[:] = _statistics.for_json(numbers)
        self._unsettled.clear()

    def forget(self) -> None:
        self._known.clear()
        self._unsettled.clear()

    def _recall(self, tensor: torch.Tensor) -> _Known:
        layout = None if tensor.is_contiguous() else tensor.stride()
        place = (tensor.device, tensor.data_ptr(), tensor.dtype, tensor.shape, layout, tensor.is_neg())
        known = self._known.get(place)
        if known is not None and known.holds_for(tensor):
            return known
        known = self._known[place] = _Known(tensor)
        numbers = _statistics.measure(tensor.detach())
        if isinstance(numbers, torch.Tensor):
            self._unsettled[numbers.device].append((known.stats, numbers))
        else:
            known.stats[:] = _statistics.for_json(numbers)
        return known

    def _add_values(self, known: _Known, tensor: torch.Tensor, share: Level | None) -> bool:
        if "values" not in known.offsets:
            end = self._writer.size + frame_size(tensor.numel() * tensor.element_size())
            if not self._budget.holds_array(end, share):
                return False
            known.offsets["values"] = self._write(tensor.detach())
        return True

    def _add_summary(self, known: _Known, tensor: torch.Tensor) -> bool:
        if "tiles" not in known.offsets:
            end = self._writer.size + frame_size(0) + frame_size(_statistics.summary_bytes(tensor.shape))
            if not self._budget.holds_array(end, "tiles"):
                return False
            known.offsets["tiles"] = self._write(_statistics.tiles(tensor.detach()))
            known.offsets["channels"] = self._write(_statistics.channels(tensor.detach()))
        return True

    def _write(self, array: torch.Tensor) -> int:
        with row_major_bytes(array) as payload:
            return self._writer.data(payload)
