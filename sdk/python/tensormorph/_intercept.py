"""Sees the calls of modules, by standing in for torch.nn.Module.__call__ while a trace is open.

Forward hooks would change results: nn.TransformerEncoderLayer leaves its fused kernel when a module has one. They would
also be copied by deepcopy, and saved by torch.save.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch

Forward = Callable[..., Any]
# Is given what runs the module, the module, and its arguments. It returns the module's output.
Interceptor = Callable[[Forward, torch.nn.Module, tuple[Any, ...], dict[str, Any]], Any]

_lock = threading.Lock()
_interceptors: dict[int, Interceptor] = {}
_torch_call: Forward = torch.nn.Module.__call__


def _call(module: torch.nn.Module, /, *args: Any, **kwargs: Any) -> Any:
    if torch.compiler.is_compiling():
        return _torch_call(module, *args, **kwargs)
    interceptor = _interceptors.get(id(module))
    if interceptor is None:
        return _torch_call(module, *args, **kwargs)
    return interceptor(partial(_torch_call, module), module, args, kwargs)


def refuse_if_traced(model: torch.nn.Module) -> None:
    if any(id(module) in _interceptors for module in model.modules()):
        raise RuntimeError(f"this {type(model).__name__} is already being traced; end that block first")


@contextmanager
def intercepted(modules: list[torch.nn.Module], interceptor: Interceptor) -> Iterator[None]:
    """Traces of different models may overlap in any order. The last to end puts torch's method back."""
    global _torch_call
    with _lock:
        if not _interceptors and torch.nn.Module.__call__ is not _call:
            _torch_call = torch.nn.Module.__call__
            torch.nn.Module.__call__ = _call  # type: ignore[method-assign]
        _interceptors.update({id(module): interceptor for module in modules})
    try:
        yield
    finally:
        with _lock:
            for module in modules:
                del _interceptors[id(module)]
            if not _interceptors:
                torch.nn.Module.__call__ = _torch_call  # type: ignore[method-assign]
