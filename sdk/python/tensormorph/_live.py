"""Streams a run to a workbench, and pauses the pass when the workbench says so."""

from __future__ import annotations

import logging
import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ._records import Record
from ._wire import Address, LiveError, Wire

__all__ = ["LiveError", "Workbench", "connect"]

PROTOCOL = 1

# The most that waits to be sent. Beyond it the pass waits instead, so a slow workbench costs time and no memory.
_BUFFER = 1 << 20
# Windows delivers Ctrl+C only between waits.
_WAKE_SECONDS = 0.2

# A log, since a filter can turn a warning into an exception, which would end the training.
_log = logging.getLogger("tensormorph")


@dataclass(frozen=True)
class _Orders:
    serial: int
    check: bool
    pause: bool
    leave: str

    @classmethod
    def of(cls, record: Record) -> _Orders:
        try:
            return cls(int(record["serial"]), bool(record["check"]), bool(record["pause"]), str(record["leave"]))
        except (KeyError, TypeError, ValueError):
            raise LiveError("the workbench's answer is not of this protocol") from None


def connect(url: str | None, breakpoints: Sequence[str] = (), *, name: str = "") -> Workbench | None:
    """Greets the workbench at url. None stands for TMORPH_LIVE, and an empty one for no workbench."""
    conditions = [breakpoints] if isinstance(breakpoints, str) else list(breakpoints)
    if url is None:
        url = os.environ.get("TMORPH_LIVE", "")
    if not url:
        if conditions:
            _log.warning(
                "tensormorph: the breakpoints do nothing without a workbench; pass live=URL or set TMORPH_LIVE"
            )
        return None
    address = Address.parse(url)
    wire = Wire(address)
    try:
        welcome = wire.ask("POST", "", {"protocol": PROTOCOL, "name": name, "breakpoints": conditions})
        if welcome.get("protocol") != PROTOCOL:
            raise LiveError(
                f"{address}: the workbench speaks protocol {welcome.get('protocol')}, and this probe {PROTOCOL}; "
                "install the probe from the sdk/python of the tmorph that is running"
            )
        return Workbench(address, wire, f"/{welcome.get('id')}", _Orders.of(welcome.get("orders", {})))
    except BaseException:
        wire.close()
        raise


class Workbench:
    """A sink that no failure gets out of: it warns once, and then takes everything and does nothing."""

    def __init__(self, address: Address, wire: Wire, route: str, orders: _Orders) -> None:
        #: Whether the workbench wants `after` to be called.
        self.checking = orders.check
        self.gone = False
        self._address = address
        self._route = route
        self._orders = orders
        self._changed = threading.Condition()
        # Gradients arrive on autograd's threads.
        self._turn = threading.RLock()
        self._wire = wire
        self._unsent = bytearray()
        self._sent = 0
        self._process = os.getpid()
        self._listening = Wire(address)
        self._listener = threading.Thread(target=self._listen, name="tensormorph-live", daemon=True)
        self._listener.start()

    def write(self, data: bytes | memoryview) -> None:
        rest = memoryview(data)
        if rest.nbytes == 0:
            return
        rest = rest.cast("B")
        with self._turn:
            while len(rest) > 0 and not self.gone:
                room = _BUFFER - len(self._unsent)
                self._unsent += rest[:room]
                rest = rest[room:]
                if len(self._unsent) == _BUFFER:
                    self.flush()

    def flush(self) -> None:
        with self._turn:
            frames, self._unsent = self._unsent, bytearray()
            if frames:
                self._ask("POST", f"/frames?offset={self._sent}", frames)
                self._sent += len(frames)

    def after(self, step: int, module: str, records: list[Record], reveal: Callable[[], None]) -> None:
        """Has a module's captures judged. On a hit, it reveals them and blocks until the user lets the pass go on."""
        if not records:
            return
        with self._turn:
            if self._sent == 0:
                self.flush()  # the engine places captures by the HEAD
            self._ask("POST", "/check", {"step": step, "module": module, "captures": records})
            if not self._is_held():
                return
            reveal()
            self.flush()
            _log.warning("tensormorph: paused at %s in step %d; go on in the workbench", module or "the model", step)
            with self._changed:
                while self._is_held():
                    self._changed.wait(_WAKE_SECONDS)

    def close(self) -> None:
        with self._turn:
            try:
                self.flush()
                self._ask("DELETE", "")
            finally:
                self._leave(None)
                self._wire.close()
        if self._process == os.getpid():
            self._listening.interrupt()
            self._listener.join(_WAKE_SECONDS)

    def _is_held(self) -> bool:
        return self._orders.pause and not self.gone

    def _ask(self, method: str, route: str, body: Record | bytearray | bytes = b"") -> None:
        if self._process != os.getpid():
            # A forked worker shares its parent's connection, and must keep off it.
            self.gone, self.checking = True, False
        if self.gone:
            return
        try:
            self._obey(self._wire.ask(method, self._route + route, body))
        except LiveError as error:
            self._leave(str(error))
        except KeyboardInterrupt:
            # It is not known how much of the request arrived.
            self._leave(f"{self._address}: a request was interrupted")
            raise

    def _listen(self) -> None:
        """Learns of new breakpoints and of Pause while the pass sends nothing, and of Continue while it waits."""
        try:
            while not self.gone:
                self._obey(self._listening.ask("GET", f"{self._route}/orders?after={self._orders.serial}"))
        except LiveError as error:
            self._leave(str(error))
        finally:
            self._listening.close()

    def _obey(self, record: Record) -> None:
        orders = _Orders.of(record)
        with self._changed:
            if orders.leave:
                self._leave(f"{self._address}: {orders.leave}")
            elif orders.serial > self._orders.serial and not self.gone:
                self._orders, self.checking = orders, orders.check
                self._changed.notify_all()

    def _leave(self, reason: str | None) -> None:
        with self._changed:
            if reason and not self.gone:
                _log.warning("tensormorph: going on without the workbench: %s", reason)
            self.gone, self.checking = True, False
            self._changed.notify_all()
