"""A chat-completions server that answers at once, in a process of its own.

It imports only the standard library, and does not parse requests: a long one costs it no more
than reading it.
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, ClassVar
from unittest import mock

_HOST = "127.0.0.1"


@dataclass(frozen=True)
class InstantServer:
    """A handle on the server. Each side has a path of its own, with its own reply."""

    port: int

    def url(self, side: str) -> str:
        return f"http://{_HOST}:{self.port}/{side}"

    def answer(self, side: str, tool: str, arguments: Mapping[str, Any]) -> None:
        """Answer every request of this side with this call."""
        self._ask("PUT", side, _completion(tool, arguments))

    def last_request(self, side: str) -> bytes:
        """The body of this side's last request, as it arrived."""
        return self._ask("GET", side, None)

    def _ask(self, method: str, side: str, body: bytes | None) -> bytes:
        with closing(HTTPConnection(_HOST, self.port, timeout=30)) as connection:
            connection.request(method, f"/{side}", body)
            return connection.getresponse().read()


@contextmanager
def instant_server() -> Iterator[InstantServer]:
    """Start the server. It ends when its input closes, so it cannot outlive this process."""
    command = [sys.executable, "-I", "-S", __file__]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process,
        # A peer's client would otherwise go by way of the user's proxy.
        mock.patch.dict(os.environ, no_proxy="*", NO_PROXY="*"),
    ):
        assert process.stdout
        yield InstantServer(int(process.stdout.readline()))


def _completion(name: str, arguments: Mapping[str, Any]) -> bytes:
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": "call_0", "type": "function", "function": function}]
    message = {"role": "assistant", "content": None, "tool_calls": calls}
    choice = {"index": 0, "message": message, "finish_reason": "tool_calls"}
    return json.dumps({"id": "0", "object": "chat.completion", "choices": [choice]}).encode()


class JsonHandler(BaseHTTPRequestHandler):
    # As real servers do: connections stay open, and a reply leaves in one piece.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def read_body(self) -> bytes:
        return self.rfile.read(int(self.headers["Content-Length"]))

    def send_body(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class _Handler(JsonHandler):
    replies: ClassVar[dict[str, bytes]] = {}
    requests: ClassVar[dict[str, bytes]] = {}

    def do_PUT(self) -> None:
        self.replies[self._side] = self.read_body()
        self.send_body(b"")

    def do_POST(self) -> None:
        self.requests[self._side] = self.read_body()
        self.send_body(self.replies[self._side])

    def do_GET(self) -> None:
        self.send_body(self.requests[self._side])

    @property
    def _side(self) -> str:
        return self.path.split("/")[1]


if __name__ == "__main__":
    server = ThreadingHTTPServer((_HOST, 0), _Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()
