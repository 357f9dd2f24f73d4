"""A small, real chat-completions server on loopback, whose replies a test decides."""

import base64
import contextlib
import io
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from PIL import Image

from sbench_ros.agent._endpoint import Endpoint
from sbench_ros.agent._openai import OpenAIAgent

KEY_VARIABLE = "SBENCH_TEST_KEY"

Json = dict[str, Any]


@dataclass(frozen=True)
class Raw:
    """An HTTP response, sent as it is."""

    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)


DROP = Raw(0)
"""Close the connection without a response."""

HANG = Raw(-1)
"""Say nothing until the server stops."""

Respond = Callable[[Json], Json | Raw]


def call(name: str, /, **arguments: Any) -> Json:
    """An assistant message that calls one tool."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": "call_0", "type": "function", "function": function}]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Raw:
    """An error in OpenAI's shape."""
    return Raw(status, json.dumps({"error": {"message": message}}).encode(), headers or {})


def text_of(body: Json) -> str:
    """All the text of a request's messages, the system message first."""
    return "\n".join(part["text"] for part in _parts(body) if part["type"] == "text")


def images_of(body: Json) -> list[Image.Image]:
    """The images of a request, in order."""
    urls = [part["image_url"]["url"] for part in _parts(body) if part["type"] == "image_url"]
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def _parts(body: Json) -> list[Json]:
    parts = []
    for message in body["messages"]:
        content = message["content"]
        parts += [{"type": "text", "text": content}] if isinstance(content, str) else content
    return parts


def agent_at(
    url: str,
    *,
    seed: int = 0,
    sleep: Callable[[float], None] = lambda seconds: None,
    writer: Json | None = None,
    **settings: Any,
) -> OpenAIAgent:
    """An agent that asks `url` and does not wait between retries."""
    planner = {
        "name": "test-model",
        "base_url": url,
        "api_key_env": KEY_VARIABLE,
        "images": True,
        "max_images": 4,
        "temperature": 0,
        "max_tokens": 64,
        "timeout_s": 30,
        "retries": 1,
        "extra_body": {},
    } | settings
    endpoints = {"planner": Endpoint(**planner), "writer": Endpoint(**planner | (writer or {}))}
    return OpenAIAgent(endpoints, seed, sleep=sleep)


class ChatServer:
    """Serves `respond` at `url`, as a context manager. An error in `respond` is raised on exit.

    A request with tools goes to `respond` and is kept in `bodies`. One without is a preflight
    probe: it goes to `probe` and is kept in `probes`, so that it never uses up a test's script.
    `models=None` serves no list. `any_name` and `open_list` behave as llama.cpp does.
    """

    def __init__(
        self,
        respond: Respond,
        models: Sequence[str] | None = ("test-model",),
        key: str | None = None,
        *,
        probe: Respond = lambda body: {"role": "assistant", "content": "Yes"},
        any_name: bool = False,
        open_list: bool = False,
    ) -> None:
        self.bodies: list[bytes] = []
        self.probes: list[bytes] = []
        self.authorizations: list[str | None] = []
        self._respond, self._probe = respond, probe
        self._models, self._key = models, key
        self._any_name, self._open_list = any_name, open_list
        self._errors: list[Exception] = []
        self._stopping = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._http.shutdown()
        self._http.server_close()
        if self._errors:
            raise self._errors[0]

    def _route(self, path: str, authorization: str | None, content: bytes) -> Raw:
        self.authorizations.append(authorization)
        listing = path == "/v1/models" and self._models is not None
        if not listing and path != "/v1/chat/completions":
            return refusal(404, "Not Found")
        if (
            self._key
            and authorization != f"Bearer {self._key}"
            and not (listing and self._open_list)
        ):
            return refusal(401, f"Incorrect API key provided: {authorization}")
        if listing:
            return Raw(200, json.dumps({"data": [{"id": name} for name in self._models]}).encode())
        return self._chat(content)

    def _chat(self, content: bytes) -> Raw:
        body = json.loads(content)
        (self.bodies if "tools" in body else self.probes).append(content)
        if self._models is not None and body["model"] not in self._models and not self._any_name:
            return refusal(404, f"The model `{body['model']}` does not exist.")
        reply = self._respond(body) if "tools" in body else self._probe(body)
        if isinstance(reply, Raw):
            return reply
        choice = {"index": 0, "message": reply, "finish_reason": "stop"}
        usage = {
            "prompt_tokens": len(text_of(body)) // 3,
            "completion_tokens": len(json.dumps(reply)) // 3,
        }
        return Raw(200, json.dumps({"choices": [choice], "usage": usage}).encode())

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                try:
                    reply = server._route(self.path, self.headers["Authorization"], content)
                except Exception as error:  # The test's own thread raises it.
                    server._errors.append(error)
                    reply = refusal(400, f"The test's server failed: {error!r}")
                if reply is HANG:
                    server._stopping.wait()
                elif reply is not DROP:
                    with contextlib.suppress(ConnectionError):
                        self._send(reply)

            def do_GET(self) -> None:
                self.do_POST()

            def _send(self, reply: Raw) -> None:
                self.send_response(reply.status)
                headers = {"Content-Type": "application/json", "Content-Length": len(reply.body)}
                for name, value in {**headers, **reply.headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(reply.body)

            def log_message(self, format: str, *args: Any) -> None:
                pass

        return Handler
