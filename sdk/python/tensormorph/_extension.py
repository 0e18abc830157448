"""What an extension of the recorder is given. Extensions find what is no module's input or output."""

from __future__ import annotations

import inspect
from dataclasses import dataclass, field
from typing import Any

import torch

from ._records import Record, Sighting


@dataclass(frozen=True)
class Capture:
    """A sighting, its record in the step, and the tensor's version counter when it was seen."""

    sighting: Sighting
    record: Record
    version: int | None


@dataclass(eq=False)
class Call:
    """One call of a module. `index` counts that module's calls in the step, from 0."""

    name: str
    index: int
    module: torch.nn.Module
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    parent: Call | None
    captures: list[Capture] = field(default_factory=list)

    def sighting(self, kind: str, tensor: torch.Tensor, part: str = "") -> Sighting:
        return Sighting(self.name, self.index, kind, part, tensor)

    def arguments(self) -> dict[str, Any]:
        """The arguments by name, however they were passed."""
        if not self.args:
            return self.kwargs
        try:
            names = inspect.signature(self.module.forward).parameters
        except ValueError:
            return self.kwargs
        return dict(zip(names, self.args, strict=False)) | self.kwargs

    def first_tensor(self) -> torch.Tensor | None:
        return next((each for each in (*self.args, *self.kwargs.values()) if isinstance(each, torch.Tensor)), None)


class Extension:
    """Follows the steps that are recorded, for modules at every level, but not a checkpoint's recomputation.

    One that raises is detached, with a note and a warning, and the rest of the trace goes on.
    """

    def attach(self) -> None:
        """The block begins."""

    def detach(self) -> None:
        """The block ends, however it does. Undo every patch here."""

    def step_started(self, call: Call) -> None:
        """A step begins with this call: the root's, or that of a module inside it which was called directly."""

    def module_started(self, call: Call) -> None:
        """The module's inputs have been captured, and it is about to run."""

    def module_ended(self, call: Call, output: object) -> None:
        """The module has returned, and its outputs are captured next. It is still the current module."""

    def module_failed(self, call: Call) -> None:
        """The module has raised."""

    def step_ended(self) -> None:
        """The step is about to be written."""
