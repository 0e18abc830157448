"""Finds the tensors in what modules exchange, and reads them without leaving a mark."""

from __future__ import annotations

import ctypes
import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import torch

_DTYPE_NAMES = {
    "float64": "F64",
    "float32": "F32",
    "float16": "F16",
    "bfloat16": "BF16",
    "float8_e4m3fn": "F8_E4M3",
    "float8_e5m2": "F8_E5M2",
    "float8_e4m3fnuz": "F8_E4M3FNUZ",
    "float8_e5m2fnuz": "F8_E5M2FNUZ",
    "float8_e8m0fnu": "F8_E8M0",
    "int64": "I64",
    "int32": "I32",
    "int16": "I16",
    "int8": "I8",
    "uint64": "U64",
    "uint32": "U32",
    "uint16": "U16",
    "uint8": "U8",
    "bool": "BOOL",
}
DTYPES: dict[torch.dtype, str] = {
    getattr(torch, name): stored for name, stored in _DTYPE_NAMES.items() if hasattr(torch, name)
}

_CONTAINERS = (tuple, list, Mapping)


def tensors_in(members: Iterable[tuple[object, object]]) -> list[tuple[str, torch.Tensor]]:
    """The tensors among named members, at any depth, each with its part. The first one's part is empty."""
    found: list[tuple[str, torch.Tensor]] = []
    _collect(members, "", found, set())
    if found:
        found[0] = ("", found[0][1])
    return found


def members_of(value: object) -> Iterable[tuple[object, object]]:
    """What a container holds, by position or key. Anything else is its own only member."""
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(value, tuple | list):
        return zip(getattr(value, "_fields", range(len(value))), value, strict=True)
    if _is_dataclass(value):
        return [(field.name, getattr(value, field.name, None)) for field in dataclasses.fields(value)]  # type: ignore[arg-type]
    return [(0, value)]


def _is_dataclass(value: object) -> bool:
    return dataclasses.is_dataclass(type(value))


def _collect(
    members: Iterable[tuple[object, object]], prefix: str, found: list[tuple[str, torch.Tensor]], enclosing: set[int]
) -> None:
    for key, value in members:
        if isinstance(value, torch.Tensor):
            found.append((f"{prefix}{key}", value))
        elif (isinstance(value, _CONTAINERS) or _is_dataclass(value)) and id(value) not in enclosing:
            _collect(members_of(value), f"{prefix}{key}.", found, enclosing | {id(value)})


def obstacle(tensor: torch.Tensor) -> str | None:
    """Why a tensor's values cannot be read, as in "it is …", or None if they can."""
    if torch.nn.parameter.is_lazy(tensor):
        return "not initialised"
    if tensor.is_meta:
        return "on the meta device"
    if tensor.is_nested:
        return "nested"
    if tensor.layout != torch.strided:
        return f"laid out as {tensor.layout}"
    if tensor.dtype not in DTYPES:
        return f"of type {tensor.dtype}"
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        return f"a {type(tensor).__name__}"
    if torch._C._functorch.is_functorch_wrapped_tensor(tensor):
        return "inside a torch.func transform"
    return None


def version_of(tensor: torch.Tensor) -> int | None:
    """The count of a tensor's changes in place. One made under inference_mode keeps none."""
    return None if tensor.is_inference() else tensor._version


@contextmanager
def unobserved() -> Iterator[None]:
    """Hides the probe's arithmetic from autograd, and from modes such as FLOP counters and selective checkpoints."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch(), torch.no_grad():
        yield


@contextmanager
def row_major_bytes(tensor: torch.Tensor) -> Iterator[memoryview]:
    """A tensor's values with no gaps. A contiguous tensor on the CPU is not copied."""
    dense = tensor.resolve_neg().contiguous().cpu()
    size = dense.numel() * dense.element_size()
    if size == 0:
        yield memoryview(b"")
        return
    # ctypes keeps every array type that it makes, so one type serves all sizes.
    yield memoryview(_AnyBytes.from_address(dense.data_ptr())).cast("B")[:size]


_AnyBytes = ctypes.c_char * (1 << 46)
