"""A workbench on loopback that follows docs/trace/live.md, and misbehaves on request."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

TOKEN = "S3CR3TT0K3N"


class StandIn(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/?token={TOKEN}#model=demo%3Abase"
        self.protocol = 1
        self.orders: dict[str, Any] = {"serial": 0, "check": False, "pause": False, "leave": ""}
        self.stream = bytearray()
        self.largest_body = 0
        self.checked: list[str] = []
        self.pause_at: str | None = None
        self.has_paused = False
        # Runs when the tensors of a pause have come.
        self.on_pause: Callable[[], None] = lambda: self.order(pause=False)
        # A frozen one leaves its connections open and says nothing, and a dead one closes them.
        self.state = "alive"
        self.changed = threading.Condition()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def order(self, **changes: Any) -> None:
        with self.changed:
            self.orders = self.orders | changes | {"serial": self.orders["serial"] + 1}
            self.changed.notify_all()

    def become(self, state: str) -> None:
        with self.changed:
            self.state = state
            self.changed.notify_all()

    def end(self) -> None:
        self.become("dead")
        self.shutdown()
        self.server_close()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A probe that leaves breaks its connections."""

    def answer(self, route: str, query: dict[str, list[str]], body: bytes) -> dict[str, Any]:
        if route == "probes":
            self.order(check=bool(json.loads(body)["breakpoints"]))
            return {"protocol": self.protocol, "id": "one", "orders": self.orders}
        if route == "frames":
            assert int(query["offset"][0]) == len(self.stream)
            self.stream += body
            self.largest_body = max(self.largest_body, len(body))
            if self.orders["pause"] and not self.has_paused:
                self.has_paused = True
                threading.Timer(0.15, self.on_pause).start()
        elif route == "check":
            self.checked.append(json.loads(body)["module"])
            if self.checked[-1] == self.pause_at:
                self.pause_at = None
                self.order(pause=True)
        elif route == "orders":
            after = int(query["after"][0])
            self.changed.wait_for(lambda: self.orders["serial"] > after or self.state != "alive", 0.1)
        return self.orders


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: StandIn

    def do_POST(self) -> None:
        server, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not url.path.startswith("/api/v1/probes"):
            return self._send(404, b"404 page not found")
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self._send(401, b'{"cause": "no"}')
        with server.changed:
            answer = server.answer(url.path.rpartition("/")[2], parse_qs(url.query), body)
            server.changed.wait_for(lambda: server.state != "frozen")
        if server.state == "dead":
            self.close_connection = True
        else:
            self._send(200, json.dumps(answer).encode())

    do_GET = do_DELETE = do_POST

    def _send(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
