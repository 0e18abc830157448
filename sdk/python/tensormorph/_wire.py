"""Requests to a workbench, over HTTP. docs/trace/live.md defines them."""

from __future__ import annotations

import http.client
import json
import socket
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from ._records import Record

# How many seconds the workbench may take over one request before it counts as gone.
PATIENCE = 15.0

# A reverse proxy closes a connection that has lain idle, as in a pause. One that old is opened anew.
_IDLE_SECONDS = 2.0
_LONGEST_ANSWER = 1 << 20
_PIECE = 1 << 18
_PASS_THE_URL = "pass the whole URL that tmorph printed when it started"


class LiveError(RuntimeError):
    """The workbench cannot be reached, or refuses the probe."""


@dataclass(frozen=True)
class Address:
    """Where a workbench listens. It prints without the token."""

    is_secure: bool
    host: str
    port: int
    root: str
    token: str = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> Address:
        # The message leaves the URL out, since it may hold the token.
        malformed = LiveError(f"live= is not a URL such as http://127.0.0.1:7468/?token=…; {_PASS_THE_URL}")
        try:
            parts = urlsplit(url.strip())
            port = parts.port
        except ValueError:
            raise malformed from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise malformed
        is_secure = parts.scheme == "https"
        token = parse_qs(parts.query).get("token", [""])[0]
        if not _is_plain(token + parts.path) or "token" in parts.path.rpartition("/")[2]:
            raise malformed
        address = cls(is_secure, parts.hostname, port or (443 if is_secure else 80), parts.path.rstrip("/"), token)
        if not token:
            raise LiveError(f"{address}: the URL has no token; {_PASS_THE_URL}, with its ?token=")
        return address

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.is_secure else 'http'}://{host}:{self.port}{self.root}/"


def _is_plain(text: str) -> bool:
    return all("!" <= character <= "~" for character in text)


class Wire:
    """One connection, for one thread at a time. It goes straight to the workbench, whatever proxy is set."""

    def __init__(self, address: Address) -> None:
        self._address = address
        kind = http.client.HTTPSConnection if address.is_secure else http.client.HTTPConnection
        self._connection = kind(address.host, address.port, timeout=PATIENCE)
        self._answered = time.monotonic()

    def ask(self, method: str, route: str, body: Record | bytes | bytearray = b"") -> Record:
        """Sends a request to a route under /api/v1/probes. Every failure is a LiveError."""
        try:
            status, answer = self._exchange(method, route, body)
        except TimeoutError:
            raise LiveError(f"{self._address}: no answer came in {PATIENCE:g} s") from None
        except OSError as error:
            raise LiveError(
                f"{self._address}: no workbench answers there ({error.strerror or 'the connection was closed'}); "
                "check that tmorph is running, and any SSH tunnel to it"
            ) from None
        except http.client.HTTPException:
            status, answer = 0, b""
        return self._understand(status, answer)

    def _exchange(self, method: str, route: str, body: Record | bytes | bytearray) -> tuple[int, bytes]:
        kind = "application/json" if isinstance(body, dict) else "application/octet-stream"
        data = memoryview(json.dumps(body, separators=(",", ":")).encode() if isinstance(body, dict) else body)
        connection = self._connection
        if time.monotonic() - self._answered > _IDLE_SECONDS:
            connection.close()
        deadline = time.monotonic() + PATIENCE
        try:
            connection.putrequest(method, f"{self._address.root}/api/v1/probes{route}")
            connection.putheader("Authorization", f"Bearer {self._address.token}")
            connection.putheader("Content-Type", kind)
            connection.putheader("Content-Length", str(len(data)))
            connection.endheaders()
            for start in range(0, len(data), _PIECE):
                if time.monotonic() > deadline:
                    raise TimeoutError
                connection.send(data[start : start + _PIECE])
            response = connection.getresponse()
            self._answered = time.monotonic()
            return response.status, response.read(_LONGEST_ANSWER)
        except BaseException:
            # Ctrl+C too may leave half a request on the connection. The next request opens another.
            connection.close()
            raise

    def _understand(self, status: int, answer: bytes) -> Record:
        try:
            record = json.loads(answer)
        except ValueError:
            record = None
        if not isinstance(record, dict) or not (status == http.client.OK or "cause" in record):
            raise LiveError(
                f"{self._address}: what answers there is not a workbench that takes probes"
                f"{f' (HTTP {status})' if status else ''}; {_PASS_THE_URL}, or update tmorph"
            )
        if status == http.client.UNAUTHORIZED:
            raise LiveError(f"{self._address}: the token is wrong, or is that of an earlier launch; {_PASS_THE_URL}")
        if status != http.client.OK:
            cure = f"; {record['cure']}" if record.get("cure") else ""
            raise LiveError(f"{record.get('subject') or self._address}: {record['cause']}{cure}")
        return record

    def interrupt(self) -> None:
        """Ends a request that another thread is waiting on."""
        connected = self._connection.sock
        try:
            if connected is not None:
                connected.shutdown(socket.SHUT_RDWR)
        except OSError:
            pass  # that thread has closed it already

    def close(self) -> None:
        self._connection.close()
