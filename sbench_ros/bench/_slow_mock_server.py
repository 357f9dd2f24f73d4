"""A chat-completions server that takes its time, then answers by the reference agent's rules."""

import json
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from typing import Any

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.llm.schema_filler import SchemaFiller
from sbench_ros.bench._mock_server import JsonHandler
from sbench_ros.core.model import TRIAL_TEXT, ModelRequest, ToolSpec

MODEL = "rules"
OTHER_MODELS = ("writer", "other-planner")  # They answer alike.


@dataclass(frozen=True)
class SlowServer:
    """A handle on the server. `calls` has the moments at which each call began and ended."""

    url: str
    calls: list[tuple[float, float]]
    asked: Counter[str]  # How many of those calls named each model.

    @property
    def busy_s(self) -> float:
        return max(end for _, end in self.calls) - min(start for start, _ in self.calls)


@contextmanager
def slow_server(call_s: float) -> Iterator[SlowServer]:
    """Start a server that takes `call_s` for a call, and serves any number at once."""
    calls: list[tuple[float, float]] = []
    asked: Counter[str] = Counter()

    class Handler(JsonHandler):
        def do_GET(self) -> None:  # noqa: N802
            self._send({"data": [{"id": name} for name in (MODEL, *OTHER_MODELS)]})

        def do_POST(self) -> None:  # noqa: N802
            began = time.monotonic()
            body = json.loads(self.read_body())
            message = {"role": "assistant", "content": "Yes"}
            if body.keys() & {"tools", "response_format"} and TRIAL_TEXT not in _text_of(body):
                asked[body["model"]] += 1
                message = _by_rules(body) if "tools" in body else _for_library(body)
                time.sleep(max(0.0, began + call_s - time.monotonic()))
                calls.append((began, time.monotonic()))
            self._send({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})

        def _send(self, reply: object) -> None:
            self.send_body(json.dumps(reply, default=dict).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield SlowServer(f"http://127.0.0.1:{server.server_port}/v1", calls, asked)
        finally:
            server.shutdown()


def _text_of(body: dict[str, Any]) -> str:
    texts = []
    for content in (message["content"] for message in body["messages"]):
        texts += (
            [content] if isinstance(content, str) else [p["text"] for p in content if "text" in p]
        )
    return "\n".join(texts)


def _for_library(body: dict[str, Any]) -> dict[str, Any]:
    system = str(body["messages"][0]["content"])
    request = ModelRequest("writer", system, (_text_of(body),), (), library_fields=body)
    return dict(SchemaFiller().complete(request).message)


def _by_rules(body: dict[str, Any]) -> dict[str, Any]:
    functions = [tool["function"] for tool in body["tools"]]
    tools = tuple(ToolSpec(f["name"], f["description"], f["parameters"]) for f in functions)
    is_planner = any(tool.name == "Abort" for tool in tools)
    request = ModelRequest("planner" if is_planner else "writer", "", (_text_of(body),), tools)
    return dict(ReferenceAgent({}, 0).model(0).complete(request).message)
