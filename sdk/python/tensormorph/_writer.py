"""Writes the frames of a run to its sinks."""

from __future__ import annotations

import json
import os
import struct
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ._records import Record, Sink
from ._warning import warn

MAGIC = b"TMRUN\r\n\x1a\0\0\0\0"
_FORMAT_VERSION = 1
PREAMBLE = MAGIC + struct.pack("<I", _FORMAT_VERSION)
_FRAME_HEADER = struct.Struct("<4sIQ")
_ALIGNMENT = 16


def packed(record: Record) -> bytes:
    text = json.dumps(record, separators=(",", ":"), allow_nan=False)
    return zlib.compress(text.encode(), 3)


def frame_size(payload_size: int) -> int:
    return _FRAME_HEADER.size + payload_size + -payload_size % _ALIGNMENT


class FileSink:
    """A run's file. It takes the place of an earlier run, and of nothing else."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._name = os.fspath(path)
        target = Path(os.path.realpath(os.path.expanduser(path)))
        if not target.parent.is_dir():
            raise FileNotFoundError(f"cannot write {self._name}: its folder does not exist; make that first")
        if target.exists():
            if not _is_run(target):
                raise FileExistsError(f"{self._name} exists and is not a .tmrun file; choose another path")
            if _is_newer(target):
                raise FileExistsError(f"{self._name} is a run of a newer version; choose another path")
            # A workbench that has the earlier run open keeps its bytes.
            target.unlink()
        # A forked worker inherits the file, and would write a buffer's bytes a second time.
        self._file = target.open("xb", buffering=0)
        self._process = os.getpid()

    def __str__(self) -> str:
        return self._name

    def write(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        while rest and os.getpid() == self._process:
            rest = rest[self._file.write(rest) :]

    def flush(self) -> None:
        """Nothing is held back."""

    def close(self) -> None:
        self._file.close()


def _is_run(path: Path) -> bool:
    """An empty file counts: it is what a run on a full disk leaves, and what mkstemp makes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) in (MAGIC, b"")


def _is_newer(run: Path) -> bool:
    with run.open("rb") as file:
        return int.from_bytes(file.read(len(PREAMBLE))[len(MAGIC) :], "little") > _FORMAT_VERSION


class Writer:
    """Gives every sink the same bytes. A sink that fails is dropped with a warning, and the others go on."""

    def __init__(self, sinks: list[Sink]) -> None:
        self.size = 0
        self._sinks = list(sinks)
        self._inside_frame = False

    @property
    def usable(self) -> bool:
        """False when no sink is left, or an interrupt has torn a frame, after which no reader would find another."""
        return bool(self._sinks) and not self._inside_frame

    def add(self, sink: Sink) -> None:
        """Only before `begin`, since offsets must agree."""
        self._sinks.append(sink)

    def begin(self, head: bytes) -> None:
        self._write(PREAMBLE)
        self.record(b"HEAD", head)

    def data(self, payload: bytes | memoryview) -> int:
        """Writes an array, and returns its offset."""
        offset = self.size + _FRAME_HEADER.size
        self._frame(b"DATA", 0, payload)
        return offset

    def record(self, kind: bytes, payload: bytes) -> None:
        self._frame(kind, zlib.crc32(payload), payload)
        self._each(lambda sink: sink.flush())

    def close(self) -> None:
        self._each(lambda sink: sink.close())
        self._sinks.clear()

    def _frame(self, kind: bytes, checksum: int, payload: bytes | memoryview) -> None:
        if not self.usable:
            return
        self._inside_frame = True
        self._write(_FRAME_HEADER.pack(kind, checksum, len(payload)))
        self._write(payload)
        self._write(bytes(-len(payload) % _ALIGNMENT))
        self._inside_frame = False

    def _write(self, data: bytes | memoryview) -> None:
        if len(data):
            self._each(lambda sink: sink.write(data))
            self.size += len(data)

    def _each(self, action: Callable[[Sink], None]) -> None:
        for sink in list(self._sinks):
            try:
                action(sink)
            except OSError as error:
                self._sinks.remove(sink)
                with suppress(OSError):
                    sink.close()
                warn(f"cannot write {sink}: {error.strerror or error}. It keeps its whole steps, and the model runs on")
