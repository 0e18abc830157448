"""Reads a .tmrun file as docs/trace/format.md defines it, with none of the probe's code."""

import json
import math
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

Record = dict[str, Any]

DTYPES = {
    "F64": torch.float64,
    "F32": torch.float32,
    "F16": torch.float16,
    "BF16": torch.bfloat16,
    "F8_E4M3": torch.float8_e4m3fn,
    "F8_E5M2": torch.float8_e5m2,
    "I64": torch.int64,
    "I32": torch.int32,
    "I16": torch.int16,
    "I8": torch.int8,
    "U64": torch.uint64,
    "U32": torch.uint32,
    "U16": torch.uint16,
    "U8": torch.uint8,
    "BOOL": torch.bool,
}


@dataclass
class Run:
    head: Record = field(default_factory=dict)
    steps: list[Record] = field(default_factory=list)
    done: Record | None = None
    arrays: dict[int, bytes] = field(default_factory=dict)

    def captures(self, module: str | None = None, kind: str | None = None, step: int = -1) -> list[Record]:
        """`step` is a position among the steps."""
        captures = self.steps[step]["captures"]
        return [c for c in captures if module in (None, c["module"]) and kind in (None, c["kind"])]

    def capture(self, module: str, kind: str, part: str = "", call: int = 0, step: int = -1) -> Record:
        [found] = [c for c in self.captures(module, kind, step) if (c["part"], c["call"]) == (part, call)]
        return found

    def values(self, module: str, kind: str, part: str = "", call: int = 0, step: int = -1) -> torch.Tensor:
        capture = self.capture(module, kind, part, call, step)
        payload, dtype = self.arrays[capture["values"]], DTYPES[capture["dtype"]]
        flat = torch.frombuffer(bytearray(payload), dtype=dtype) if payload else torch.empty(0, dtype=dtype)
        return flat.reshape(capture["shape"])

    def tiles(self, capture: Record) -> np.ndarray:
        *stack, rows, columns = [1, 1, *capture["shape"]]
        shape = (math.prod(stack), math.ceil(rows / 128), math.ceil(columns / 128), 10)
        return np.frombuffer(self.arrays[capture["tiles"]], "<f8").reshape(shape)

    def channels(self, capture: Record) -> np.ndarray:
        return np.frombuffer(self.arrays[capture["channels"]], "<f4").reshape(2, -1)


def read(path: str | Path) -> Run:
    """Reads up to the last whole frame."""
    content = Path(path).read_bytes()
    assert content[:16] == b"TMRUN\r\n\x1a\0\0\0\0\1\0\0\0"
    run, steps, at = Run(), {}, 16
    while at + 16 <= len(content):
        kind, checksum, length = struct.unpack_from("<4sIQ", content, at)
        start = at + 16
        at = start + (length + 15) // 16 * 16
        if at > len(content):
            break
        assert run.done is None
        assert not any(content[start + length : at])
        payload = content[start : start + length]
        if kind == b"DATA":
            run.arrays[start] = payload
            continue
        assert checksum == zlib.crc32(payload)
        record = json.loads(zlib.decompress(payload), parse_constant=_refuse)
        if kind == b"HEAD":
            run.head = record
        elif kind == b"STEP":
            steps[record["step"]] = record
        else:
            assert kind == b"DONE"
            run.done = record
    run.steps = list(steps.values())
    return run


def _refuse(constant: str) -> None:
    raise AssertionError(f"{constant} is not JSON")
