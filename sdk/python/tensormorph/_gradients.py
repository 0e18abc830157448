"""Captures gradients with hooks on tensors. A module's backward hook would add nodes to the graph."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial

import torch
from torch.utils.hooks import RemovableHandle

from ._recorder import Recorder
from ._records import Sighting
from ._tensors import obstacle

# A gradient's module, call, kind and part.
_Name = tuple[str, int, str, str]
_Hook = Callable[[torch.Tensor | None], None]
_MOST_SENTRIES = 64


class Gradients:
    """The hooks of the open step. They hold names, and no tensor."""

    def __init__(self, recorder: Recorder, modules: dict[str, torch.nn.Module]) -> None:
        self._recorder = recorder
        self._modules = modules
        self._handles: list[RemovableHandle] = []
        self._parameters: set[_Name] = set()
        self._arrived: set[_Name] = set()
        self._step = 0
        # On the outputs of the last few steps, to notice a backward pass that comes after their end.
        self._sentries: deque[RemovableHandle] = deque()

    def watch(self, sightings: Iterable[Sighting]) -> None:
        """A hook gets the gradient by the values as they are now, whatever is done to them in place later."""
        if not torch.is_grad_enabled():
            return
        for sighting in sightings:
            tensor = sighting.tensor
            if not tensor.requires_grad or obstacle(tensor):
                continue
            name = (sighting.module, sighting.call, f"{sighting.kind}_grad", sighting.part)
            self._hook(tensor, partial(self._see, name))
            base = tensor._base
            if base is not None and base.grad_fn is not None and not obstacle(base) and _is_reshaped(tensor, base):
                self._hook(base, partial(self._see_through_base, name, tensor.shape, _watch_changes(base)))

    def watch_parameters(self) -> None:
        """Covers the modules that are never called too: nn.MultiheadAttention only borrows out_proj's weights."""
        for module_name, module in self._modules.items():
            if self._recorder.level_of(module_name) == "off":
                continue
            for part, parameter in module._parameters.items():
                name = (module_name, 0, "param_grad", part)
                if parameter is None or not parameter.requires_grad or name in self._parameters:
                    continue
                if not torch.nn.parameter.is_lazy(parameter):
                    self._parameters.add(name)
                    self._hook(parameter, partial(self._see, name))

    def watch_for_lateness(self, outputs: Iterable[torch.Tensor]) -> None:
        for output in outputs:
            if output.grad_fn is not None and not obstacle(output):
                self._sentries.append(_register(output, partial(self._note_if_late, self._step)))
        while len(self._sentries) > _MOST_SENTRIES:
            self._sentries.popleft().remove()

    def end_step(self) -> None:
        self._step += 1
        for handle in self._handles:
            handle.remove()
        self._handles.clear()
        self._parameters.clear()
        self._arrived.clear()

    def release(self) -> None:
        self.end_step()
        while self._sentries:
            self._sentries.pop().remove()

    def _hook(self, tensor: torch.Tensor, hook: _Hook) -> None:
        self._handles.append(_register(tensor, hook))

    def _note_if_late(self, step: int, _gradient: torch.Tensor | None) -> None:
        if step != self._step:
            self._recorder.note(
                "The backward pass also went through an earlier step. That step has no gradients of its own, "
                "and its share of the parameters' gradients is in this one."
            )

    def _see(self, name: _Name, gradient: torch.Tensor | None) -> None:
        if gradient is None:
            return
        if name in self._arrived:
            self._recorder.note("Some gradients were computed more than once in this step. The last of each is kept.")
        self._arrived.add(name)
        with self._recorder.outside_modules():
            self._recorder.see(Sighting(*name, gradient))

    def _see_through_base(
        self, name: _Name, shape: torch.Size, has_changed: Callable[[], bool], gradient: torch.Tensor | None
    ) -> None:
        """A view that is changed in place loses its hooks, as nn.Linear's output does to ReLU(inplace=True)."""
        if gradient is not None and name not in self._arrived and has_changed():
            self._see(name, gradient.detach().reshape(shape))


def _register(tensor: torch.Tensor, hook: _Hook) -> RemovableHandle:
    # Unless a hook is marked so, torch.save warns that it leaves it out.
    handle: RemovableHandle = tensor.register_hook(torch.utils.hooks.unserializable_hook(hook))
    return handle


def _is_reshaped(view: torch.Tensor, base: torch.Tensor) -> bool:
    return view.dtype == base.dtype and view.numel() == base.numel() and view.is_contiguous() and base.is_contiguous()


def _watch_changes(tensor: torch.Tensor) -> Callable[[], bool]:
    """Tells whether the tensor has been changed in place, through an alias that shares the counter and no memory."""
    alias = tensor.detach()
    alias.data = alias.new_empty(0)
    version = alias._version
    return lambda: alias._version != version
