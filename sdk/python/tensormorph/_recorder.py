"""Gathers sightings into steps, and writes them."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from ._extension import Call, Capture, Extension
from ._levels import DONE_BYTES, TO_KEEP_MORE, Budget, lower
from ._records import Level, Record, Sighting
from ._store import Store
from ._tensors import obstacle, unobserved, version_of
from ._warning import TraceWarning, warn
from ._writer import Writer, frame_size, packed

_ALWAYS_IN_FULL = ("choices", "gates")
_MOST_NOTES = 20


@dataclass
class _Step:
    number: int
    seconds: float
    partial: bool = False
    tokens: Record | None = None
    captures: dict[tuple[str, int, str, str], Record] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)


class _Thread(threading.local):
    call: Call | None = None


class Recorder:
    """The one object that the hooks and the extensions talk to."""

    def __init__(self, writer: Writer, levels: dict[str, Level], budget: Budget) -> None:
        self.extensions: list[Extension] = []
        # Called after each module with its captures, and after each gradient. It may block: that pauses the pass.
        self.on_captures: Callable[[Sequence[Capture]], None] | None = None
        self._writer = writer
        self._levels = levels
        self._budget = budget
        self._store = Store(writer, budget, self._fall_to)
        self._started = time.monotonic()
        self._step: _Step | None = None
        self._stopped = False
        self._why_stopped = ""
        self._last_notes: list[str] = []
        self._thread = _Thread()
        # Autograd calls hooks from a thread for each accelerator.
        self._lock = threading.RLock()

    @property
    def step_number(self) -> int | None:
        """The step that is being recorded, if one is."""
        return self._step.number if self._step else None

    def level_of(self, module: str) -> Level:
        """The level at which a sighting of this module would be captured now."""
        return lower(self._levels[module], self._budget.ceiling) if self._step else "off"

    def current_module(self) -> Call | None:
        """The innermost call on this thread. None in a step that is left out, and in a checkpoint's recomputation."""
        return self._thread.call if self._step else None

    def set_tokens(self, tokens: Record) -> None:
        if self._step:
            self._step.tokens = tokens

    def note(self, text: str, *, topic: str | None = None) -> None:
        """Tells the reader of this step. Only the first note on a topic is kept."""
        if self._step and len(self._step.notes) < _MOST_NOTES:
            self._step.notes.setdefault(topic or text, text)

    def see(self, *sightings: Sighting) -> None:
        """Captures tensors at their modules' levels. It raises nothing."""
        with self.guarded():
            with unobserved():
                captures = [capture for capture in map(self._capture, sightings) if capture]
            if not self.on_captures:
                return
            if call := self._thread.call:
                call.captures += captures
            else:
                self._announce(captures)

    def store_in_full(self, captures: Iterable[Capture]) -> None:
        """Adds the values to captures that on_captures was given, unless they have changed or pass the budget."""
        with self.guarded(), unobserved():
            for capture in captures:
                tensor = capture.sighting.tensor
                if "values" in capture.record or version_of(tensor) != capture.version:
                    continue
                fresh = self._store.describe(tensor, "stats", needs_values=True)
                self._store.settle()
                if "values" not in fresh:
                    self.note(f"The budget of {self._budget} has no room for some values at the breakpoint.")
                elif fresh["stats"] == capture.record["stats"]:  # the only sign of a change under inference_mode
                    capture.record["values"] = fresh["values"]

    def write_partial_step(self) -> None:
        """Writes the step as far as it has come. The whole step takes its place later."""
        with self.guarded():
            if self._step:
                self._write_step(self._step, partial=True)

    def settle(self) -> None:
        """Waits for the statistics of tensors on accelerators. Until then their records' `stats` are empty."""
        self._store.settle()

    def stop(self, reason: str = "") -> None:
        """Records nothing more, and drops the open step. A reason tells the reader that the model ran on."""
        self._stopped = True
        self._step = None
        self._store.forget()
        self._why_stopped = self._why_stopped or reason

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A failure of the probe ends the trace, and never the user's pass."""
        with self._lock:
            try:
                yield
            except TraceWarning:
                raise  # the user's filter has asked for that
            except Exception as error:
                if not self._stopped:
                    reason = f"the probe failed: {type(error).__name__}: {error}"
                    self.stop(reason)
                    warn(f"The trace stopped, as {reason}")
            if not self._writer.usable:
                self.stop()

    def begin_step(self, number: int, call: Call) -> None:
        if not self._stopped:
            self._step = _Step(number, time.monotonic() - self._started)
            self._tell(lambda extension: extension.step_started(call))

    def end_step(self) -> None:
        if self._step:
            self._tell(lambda extension: extension.step_ended())
        if step := self._step:
            self._write_step(step, partial=step.partial)
        self._step = None
        self._store.forget()

    def mark_partial(self) -> None:
        if self._step:
            self._step.partial = True

    def enter(self, call: Call, inputs: Sequence[Sighting]) -> None:
        self._thread.call = call
        self.see(*inputs)
        self._tell(lambda extension: extension.module_started(call))

    def leave(self, call: Call, output: object, outputs: Sequence[Sighting]) -> None:
        self._tell(lambda extension: extension.module_ended(call, output))
        self.see(*outputs)
        self._thread.call = call.parent
        self._announce(call.captures)

    def abandon(self, call: Call) -> None:
        self._tell(lambda extension: extension.module_failed(call))
        self._thread.call = call.parent

    @contextmanager
    def outside_modules(self) -> Iterator[None]:
        """For a backward pass, which a module may start from its forward."""
        call, self._thread.call = self._thread.call, None
        try:
            yield
        finally:
            self._thread.call = call

    def attach(self) -> None:
        self._tell(lambda extension: extension.attach())

    def finish(self, error: BaseException | None) -> None:
        """Writes the open step and the last frame, and detaches the extensions."""
        try:
            with self.guarded():
                if error:
                    self.mark_partial()
                self.end_step()
            self._write_done(error)
        finally:
            self.stop()
            while self.extensions:
                self._detach(self.extensions[-1])

    def _capture(self, sighting: Sighting) -> Capture | None:
        level = self.level_of(sighting.module)
        if level == "off" or not self._step:
            return None
        if reason := obstacle(sighting.tensor):
            subject = f"The {sighting.kind} of {sighting.module or 'the model'}"
            self.note(f"{subject} is left out, like every tensor that is {reason}.", topic=reason)
            return None
        record: Record = {"module": sighting.module, "call": sighting.call, "kind": sighting.kind}
        record["part"] = sighting.part
        record |= self._store.describe(sighting.tensor, level, needs_values=sighting.kind in _ALWAYS_IN_FULL)
        self._step.captures[sighting.module, sighting.call, sighting.kind, sighting.part] = record
        return Capture(sighting, record, version_of(sighting.tensor))

    def _announce(self, captures: Sequence[Capture]) -> None:
        if captures and self.on_captures and self._step:
            self.on_captures(captures)

    def _write_step(self, step: _Step, *, partial: bool) -> None:
        self._store.settle()
        record = {
            "step": step.number,
            "seconds": round(step.seconds, 6),
            "partial": partial,
            "tokens": step.tokens,
            "captures": list(step.captures.values()),
            "notes": list(step.notes.values()),
        }
        payload = packed(record)
        size = frame_size(len(payload))
        if self._budget.holds_step(self._writer.size + size):
            self._writer.record(b"STEP", payload)
            self._budget.step_bytes = max(self._budget.step_bytes, size + size // 4)
        else:
            self._fall_to("off")

    def _fall_to(self, level: Level) -> None:
        is_first = self._budget.ceiling == "full"
        self._budget.ceiling = level
        if level == "off":
            reason = f"the budget of {self._budget} ran out in step {self.step_number}"
            self.stop(reason)
            breakpoints = ", and no breakpoint pauses it" if self.on_captures else ""
            warn(f"The trace stopped, as {reason}. The model runs on{breakpoints}. {TO_KEEP_MORE}")
            return
        message = f"The budget of {self._budget} lowered the level to {level} in step {self.step_number}."
        self._last_notes.append(message)
        if self._step:
            self._step.notes[message] = message
        if is_first:
            warn(f"{message} {TO_KEEP_MORE}")

    def _write_done(self, error: BaseException | None) -> None:
        reasons = {"error": f"{type(error).__name__}: {error}" if error else "", "stopped": self._why_stopped}
        room = max(DONE_BYTES, self._budget.limit - self._writer.size)
        length = 4096
        while True:
            record: Record = {key: reason[:length] for key, reason in reasons.items() if reason}
            record["notes"] = [note[:length] for note in self._last_notes]
            payload = packed(record)
            if frame_size(len(payload)) <= room:
                break
            length //= 2
        self._writer.record(b"DONE", payload)

    def _tell(self, event: Callable[[Extension], None]) -> None:
        for extension in list(self.extensions):
            try:
                event(extension)
            except Exception as error:
                self._detach(extension)
                message = f"{type(extension).__name__} is no longer traced: {type(error).__name__}: {error}"
                self.note(message)
                warn(message)

    def _detach(self, extension: Extension) -> None:
        self.extensions.remove(extension)
        extension.detach()
