"""Follows the model's passes: divides its calls into steps, and shows their tensors to the recorder."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import torch

from ._extension import Call
from ._gradients import Gradients
from ._intercept import Forward
from ._recorder import Recorder
from ._records import Sighting
from ._tensors import members_of, tensors_in


class _Thread(threading.local):
    depth = 0


class Passes:
    """Records one step in `every`."""

    def __init__(self, model: torch.nn.Module, recorder: Recorder, every: int) -> None:
        modules = dict(model.named_modules())
        self._root = model
        self._names = {id(module): name for name, module in modules.items()}
        self._recorder = recorder
        self._every = every
        self._gradients = Gradients(recorder, modules)
        self._thread = _Thread()
        self._number = -1
        self._opener: torch.nn.Module | None = None
        self._calls: Counter[str] = Counter()
        self._calls_without_graph: dict[str, list[int]] = defaultdict(list)

    @property
    def began(self) -> bool:
        """Whether any module has been called."""
        return self._number >= 0

    def release(self) -> None:
        self._gradients.release()

    def intercept(
        self, forward: Forward, module: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if _inside_backward():
            return self._recompute(forward, module, args, kwargs)
        call = None
        with self._recorder.guarded():
            call = self._enter(module, args, kwargs)
        self._thread.depth += 1
        try:
            output = forward(*args, **kwargs)
        except BaseException as error:
            if call:
                self._abandon(call, error)
            raise
        finally:
            self._thread.depth -= 1
        if call:
            with self._recorder.guarded():
                self._leave(call, output)
        return output

    def _enter(self, module: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Call | None:
        name = self._names[id(module)]
        is_outermost = self._thread.depth == 0
        if is_outermost and not self._continues_step(module, name):
            self._next_step(Call(name, 0, module, args, kwargs, None))
        index = self._calls[name]
        self._calls[name] += 1
        if self._recorder.step_number is None:
            return None
        call = Call(name, index, module, args, kwargs, None if is_outermost else self._recorder.current_module())
        if not torch.is_grad_enabled():
            self._calls_without_graph[name].append(index)
        elif is_outermost:
            self._gradients.watch_parameters()
        if _is_compiled(module):
            self._recorder.note(
                f"The modules inside {name or 'the model'} are left out, as it is compiled.", topic="compiled"
            )
        inputs = self._inputs(call)
        self._gradients.watch(inputs)
        self._recorder.enter(call, inputs)
        return call

    def _leave(self, call: Call, output: object) -> None:
        outputs = self._sightings(call, "output", members_of(output))
        self._gradients.watch(outputs)
        if call.parent is None and torch.is_grad_enabled():
            self._gradients.watch_for_lateness(tensor for _, tensor in tensors_in(members_of(output)))
            # Lazy modules have their parameters only now.
            self._gradients.watch_parameters()
        self._recorder.leave(call, output, outputs)

    def _abandon(self, call: Call, error: BaseException) -> None:
        with self._recorder.guarded():
            # The innermost module is the first to be left.
            subject = f"{call.name or 'the model itself'} ({type(call.module).__name__})"
            self._recorder.note(f"{type(error).__name__} was raised in {subject}.", topic="raised")
            self._recorder.abandon(call)
            if call.parent is None:
                self._recorder.mark_partial()

    def _continues_step(self, module: torch.nn.Module, name: str) -> bool:
        """Whether a module that is called from outside the model belongs to the open step."""
        if self._opener is None or module is self._root or module is self._opener:
            return False
        if self._opener is self._root:
            # A head or a loss that is applied to the root's output does. The encoder of the next generate does not.
            return torch.is_grad_enabled() and not self._calls[name]
        return True

    def _next_step(self, call: Call) -> None:
        self._gradients.end_step()
        self._recorder.end_step()
        self._calls.clear()
        self._calls_without_graph.clear()
        self._opener = call.module
        self._number += 1
        if self._number % self._every == 0:
            self._recorder.begin_step(self._number, call)

    def _recompute(
        self, forward: Forward, module: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        """A checkpoint runs the module again. If it is reentrant, only this run has a graph for gradients to pass."""
        name = self._names[id(module)]
        indices = self._calls_without_graph.get(name, [])
        call = Call(name, indices[0], module, args, kwargs, None) if len(indices) == 1 else None
        if len(indices) > 1:
            self._recorder.note(
                f"The gradients of {name}'s inputs and outputs are left out, as reentrant checkpoints call it "
                "more than once. Pass use_reentrant=False to have them.",
                topic="reentrant",
            )
        if call:
            with self._recorder.guarded():
                self._gradients.watch(self._inputs(call))
        with self._recorder.outside_modules():
            output = forward(*args, **kwargs)
        if call:
            with self._recorder.guarded():
                self._gradients.watch(self._sightings(call, "output", members_of(output)))
        return output

    def _inputs(self, call: Call) -> list[Sighting]:
        return self._sightings(call, "input", [*enumerate(call.args), *call.kwargs.items()])

    def _sightings(self, call: Call, kind: str, members: Iterable[tuple[object, object]]) -> list[Sighting]:
        if self._recorder.level_of(call.name) == "off":
            return []
        return [call.sighting(kind, tensor, part) for part, tensor in tensors_in(members)]


def _inside_backward() -> bool:
    return torch._C._current_graph_task_id() != -1


def _is_compiled(module: torch.nn.Module) -> bool:
    return module._compiled_call_impl is not None or "_orig_mod" in module._modules
