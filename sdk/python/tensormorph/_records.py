"""What the parts of the probe hand to each other. docs/trace/format.md defines the records."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, Protocol

import torch

Level = Literal["off", "stats", "tiles", "full"]
Record = dict[str, Any]


@dataclass(frozen=True)
class Sighting:
    """A tensor of the pass, which is valid only until the hook that saw it returns."""

    module: str
    call: int
    kind: str
    part: str
    tensor: torch.Tensor


class Sink(Protocol):
    """Takes the bytes of a run in order: a file, or a workbench. All sinks get the same, so offsets agree."""

    def write(self, data: bytes | memoryview) -> None: ...

    def flush(self) -> None:
        """Called after each whole step."""

    def close(self) -> None: ...
