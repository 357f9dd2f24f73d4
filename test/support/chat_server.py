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

from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.llm.openai import OpenAIAgent
from sbench_ros.core.model import TRIAL_TEXT
from support.responses_api import as_chat_body, as_response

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

DRIP = Raw(-2)
"""Send a header, and then a byte at a time until the server stops."""

Respond = Callable[[Json], Json | Raw]


def call(name: str, /, **arguments: Any) -> Json:
    """An assistant message that calls one tool."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    calls = [{"id": "call_0", "type": "function", "function": function}]
    return {"role": "assistant", "content": None, "tool_calls": calls}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Raw:
    """An error in OpenAI's shape."""
    return Raw(status, json.dumps({"error": {"message": message}}).encode(), headers or {})


def completion(message: Json | None, finish: str | None = "stop", **fields: Any) -> Raw:
    """A chat completion. `fields` go beside its choices."""
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return Raw(200, json.dumps({"choices": [choice], **fields}).encode())


def usage(prompt: int, reply: int, **fields: Any) -> Json:
    return {"prompt_tokens": prompt, "completion_tokens": reply, **fields}


def script(*replies: Json | Raw) -> Respond:
    remaining = iter(replies)
    return lambda body: next(remaining)


def text_of(body: Json) -> str:
    """All the text of a request's messages, the system message first."""
    return "\n".join(part["text"] for part in _parts(body) if part["type"] == "text")


def prompt_tokens(body: Json) -> int:
    pictures = sum(part["type"] == "image_url" for part in _parts(body))
    return len(text_of(body)) // 3 + 85 * pictures


def is_padded(body: Json) -> bool:
    """Whether the client has sent this only to see if the server cuts prompts."""
    return "pad " * 10 in text_of(body)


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
        "temperature": None,
        "max_tokens": None,
        "timeout_s": 30,
        "retries": 1,
        "extra_body": {},
    } | settings
    endpoints = {"planner": Endpoint(**planner), "writer": Endpoint(**planner | (writer or {}))}
    return OpenAIAgent(endpoints, seed, sleep=sleep)


class ChatServer:
    """Serves `respond` at `url`, as a context manager. An error in `respond` is raised on exit.

    A request goes to `respond` and is kept in `bodies`. One of the preflight goes to `probe` and
    is kept in `probes`, so that it never uses up a test's script. `models=None` serves no list,
    and `listed` adds to each entry. `any_name` and `open_list` behave as llama.cpp does. With
    `responses`, it speaks only the Responses API, and `respond` gets the body in the chat shape.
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
        listed: Json | None = None,
        responses: bool = False,
    ) -> None:
        self.paths: list[str] = []
        self._listed, self._responses = listed or {}, responses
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
        self.paths.append(path)
        path = path.partition("?")[0]
        listing = path == "/v1/models" and self._models is not None
        if not listing and path != ("/v1/responses" if self._responses else "/v1/chat/completions"):
            return refusal(404, "Not Found")
        if (
            self._key
            and authorization != f"Bearer {self._key}"
            and not (listing and self._open_list)
        ):
            return refusal(401, f"Incorrect API key provided: {authorization}")
        if listing:
            entries = [{"id": name} | self._listed for name in self._models]
            return Raw(200, json.dumps({"data": entries}).encode())
        return self._chat(content)

    def _chat(self, content: bytes) -> Raw:
        body = json.loads(content)
        body = as_chat_body(body) if self._responses else body
        is_probe = TRIAL_TEXT in text_of(body)
        (self.probes if is_probe else self.bodies).append(content)
        if self._models is not None and body["model"] not in self._models and not self._any_name:
            return refusal(404, f"The model `{body['model']}` does not exist.")
        reply = self._probe(body) if is_probe else self._respond(body)
        if isinstance(reply, Raw):
            return reply
        counts = prompt_tokens(body), len(json.dumps(reply)) // 3
        if self._responses:
            return Raw(200, json.dumps(as_response(reply, *counts)).encode())
        return completion(reply, usage=usage(*counts))

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                content = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
                if len(content) < length or (self.command == "POST" and not content):
                    return  # The client was killed as it wrote.
                try:
                    reply = server._route(self.path, self.headers["Authorization"], content)
                except Exception as error:  # The test's own thread raises it.
                    server._errors.append(error)
                    reply = refusal(400, f"The test's server failed: {error!r}")
                if reply is HANG:
                    server._stopping.wait()
                elif reply is DRIP:
                    with contextlib.suppress(ConnectionError):
                        self._send(Raw(200, b"", {"Content-Length": "999999"}))
                        while not server._stopping.wait(0.02):
                            self.wfile.write(b" ")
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
