"""An OpenAI-compatible server on loopback, for arms whose libraries make their own model calls.

Each call becomes a request of the writer, so it is cached, recorded and priced like any other.
"""

import base64
import json
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from sbench_ros.core.model import ModelError, ModelReply, ModelRequest, Part, Picture, ToolSpec
from sbench_ros.memory.embedder import embed

Json = dict[str, Any]

_POLL_S = 0.02
_JPEG = "data:image/jpeg;base64,"


class LibraryServer:
    """Serves one request at a time. Its address has a secret, since other users share loopback."""

    def __init__(self, complete: Callable[[ModelRequest], ModelReply]) -> None:
        self.error: ModelError | None = None  # A library may swallow it, and the harness must not.
        self._complete, self._secret = complete, secrets.token_hex(16)
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, kind, text = owner._answer(self.path, body)
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(text)))
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_: object) -> None:
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(_POLL_S,), daemon=True).start()

    @property
    def base_url(self) -> str:
        return f"http://127.0.0.1:{self._server.server_port}/{self._secret}/v1"

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path: str, body: bytes) -> tuple[HTTPStatus, str, str]:
        """The status, the content type and the text. No client retries a fault's status."""
        prefix, status = f"/{self._secret}/v1/", HTTPStatus.BAD_REQUEST
        routes = {f"{prefix}chat/completions": self._chat, f"{prefix}embeddings": _embeddings}
        if not path.startswith(prefix):
            return HTTPStatus.NOT_FOUND, "text/plain", ""
        try:
            if path not in routes:
                raise ValueError("only chat/completions and embeddings are served")
            asked = json.loads(body)
            answer = routes[path](asked)
            if asked.get("stream"):
                return HTTPStatus.OK, "text/event-stream", _as_stream(answer)
            status = HTTPStatus.OK
        except Exception as error:  # Whatever it is, the unit must end in error.
            cause = f"the arm's call to {path.removeprefix(prefix)} cannot be served: {error!r}"
            self.error = self.error or (
                error if isinstance(error, ModelError) else ModelError(cause)
            )
            answer = {"error": {"message": str(self.error), "type": "invalid_request_error"}}
        return status, "application/json", json.dumps(answer)

    def _chat(self, body: Json) -> Json:
        reply = self._complete(_request_of(body))
        calls = [
            {"id": f"call_{number}", "type": "function"} | call
            for number, call in enumerate(reply.message.get("tool_calls") or ())
        ]
        message = {"role": "assistant", "content": reply.message.get("content")}
        choice = {
            "index": 0,
            "message": message | ({"tool_calls": calls} if calls else {}),
            "finish_reason": "tool_calls" if calls else "stop",
        }
        usage = {"prompt_tokens": reply.prompt_tokens, "completion_tokens": reply.completion_tokens}
        usage["total_tokens"] = sum(usage.values())
        head = {"id": "sbench", "object": "chat.completion", "created": 0, "model": "writer"}
        return head | {"choices": [choice], "usage": usage}


def _request_of(body: Json) -> ModelRequest:
    """A conversation as one system text and one user message. Sampling is left to the settings."""
    system = [m for m in body["messages"] if m["role"] in ("system", "developer")]
    turns = [message for message in body["messages"] if message not in system]
    parts: list[Part] = []
    for message in turns:
        parts += [f"## {message['role']}"] * (len(turns) > 1)
        parts += _parts_of(message)
    tools = tuple(
        ToolSpec(f["name"], f.get("description", ""), f.get("parameters", {"type": "object"}))
        for f in (tool["function"] for tool in body.get("tools") or ())
    )
    fields = {key: body[key] for key in ("tool_choice", "response_format") if body.get(key)}
    text = "\n".join(str(part) for message in system for part in _parts_of(message))
    return ModelRequest("writer", text, tuple(parts), tools, library_fields=fields)


def _parts_of(message: Mapping[str, Any]) -> Iterator[Part]:
    content = message.get("content") or ()
    parts: list[Json] = [{"text": content}] if isinstance(content, str) else list(content)
    for part in parts:
        if "text" in part:
            yield part["text"]
        elif (url := part["image_url"]["url"]).startswith(_JPEG):
            yield Picture("", base64.b64decode(url.removeprefix(_JPEG)))
        else:
            raise ValueError("a picture must be a JPEG in a data URL")
    yield from (json.dumps(call["function"]) for call in message.get("tool_calls") or ())


def _embeddings(body: Json) -> Json:
    texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
    if not all(isinstance(text, str) for text in texts):
        raise ValueError("input must be text, and not token ids")
    is_packed = body.get("encoding_format") == "base64"
    vectors = (
        base64.b64encode(v.tobytes()).decode() if is_packed else v.tolist() for v in embed(texts)
    )
    data = [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(vectors)]
    usage = {"prompt_tokens": 0, "total_tokens": 0}
    return {"object": "list", "model": "embedder", "data": data, "usage": usage}


def _as_stream(completion: Json) -> str:
    """A whole reply as a stream of one chunk."""
    (choice,) = completion["choices"]
    for index, call in enumerate(choice["message"].get("tool_calls", ())):
        call["index"] = index
    choice["delta"] = choice.pop("message")
    chunk = completion | {"object": "chat.completion.chunk"}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
