"""Asks the model for one typed tool call, checks it, and reports the exchange."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic

from pydantic import ValidationError

from sbench_ros.agent.llm.cache import request_json
from sbench_ros.agent.llm.replies import InvalidReplyError, read_reply
from sbench_ros.core.dialogue import DETAILS_KEY, ModelCall
from sbench_ros.core.model import Model, ModelError, ModelReply, ModelRequest, Part, Picture
from sbench_ros.core.perception import Frame
from sbench_ros.core.templates import render
from sbench_ros.core.tool import name_of, spec_of
from sbench_ros.memory.kit import Call

MOST_INVALID = 2


@dataclass(frozen=True)
class CheckedReply(Generic[Call]):
    """A valid call, or none. `remark` is what the model should be told about its reply."""

    call: Call | None
    remark: str = ""


class ToolCaller:
    """One unit's access to the model."""

    def __init__(self, model: Model, report: Callable[[ModelCall], None]) -> None:
        self.skills_left = 0
        self._model = model
        self._report = report
        self._reported: set[bytes] = set()

    def ask(
        self,
        role: str,
        system: str,
        parts: Sequence[Part],
        tools: Sequence[type[Call]],
        remark: str = "",
    ) -> CheckedReply[Call]:
        """Ask for one call, passing on the remark about the last reply. Raises `ModelError`."""
        if remark:
            parts = [*parts, render("agent/prompts/remark.j2", remark=remark)]
        specs = tuple(map(spec_of, tools))
        request = ModelRequest(role, system, tuple(parts), specs, self.skills_left)
        raw = self.complete(request)
        repairs: tuple[str, ...] = ()
        try:
            if raw.details.problem:
                raise InvalidReplyError(raw.details.problem)
            found = read_reply(raw.message, request.tools)
            repairs = found.repairs
            tool = next(tool for tool in tools if name_of(tool) == found.name)
            several = "You made several calls. Only the first was run." if found.ignored else ""
            reply = CheckedReply(tool.model_validate(found.arguments), several)
        except InvalidReplyError as error:
            reply = CheckedReply(None, _encodable(str(error)))
        except ValidationError as error:
            reply = CheckedReply(None, _encodable(_why_invalid(found.name, error)))
        self.record(request, raw, "" if reply.call else reply.remark, repairs)
        return reply

    def complete(self, request: ModelRequest) -> ModelReply:
        """Get a reply without recording it. A failure that was paid for is recorded here."""
        try:
            return self._model.complete(request)
        except ModelError as error:
            if any(error.spent_tokens):
                self.record(request, ModelReply({}, *error.spent_tokens), _encodable(str(error)))
            raise

    def relay(self, request: ModelRequest) -> ModelReply:
        """Get and record the reply to a library's request, which the library checks itself."""
        reply = self.complete(request)
        wants_json = "json" in (request.library_fields or {}).get("response_format", {}).get(
            "type", ""
        )
        lacks_json = wants_json and "{" not in str(reply.message.get("content"))
        self.record(request, reply, reply.details.problem or "The reply has no JSON." * lacks_json)
        return reply

    def record(
        self, request: ModelRequest, reply: ModelReply, problem: str, repairs: tuple[str, ...] = ()
    ) -> None:
        """Report an exchange, with what was wrong with its reply."""
        message = {key: value for key, value in reply.message.items() if key != DETAILS_KEY}
        if details := reply.details.model_dump(exclude_defaults=True):
            message[DETAILS_KEY] = details
        self._report(
            ModelCall(
                role=request.role,
                request_json=request_json(request),
                reply_json=json.dumps(message),
                frames=self._new_frames(request.parts),
                repairs=repairs,
                problem=problem,
                prompt_tokens=reply.prompt_tokens,
                completion_tokens=reply.completion_tokens,
                seconds=reply.seconds,
                cached=reply.cached,
            )
        )

    def call_with_retry(
        self, role: str, system: str, parts: Sequence[Part], tool: type[Call]
    ) -> Call | None:
        """Have the model call one tool. None after two invalid replies."""
        reply: CheckedReply[Call] = CheckedReply(None)
        for _ in range(MOST_INVALID):
            reply = self.ask(role, system, parts, [tool], reply.remark)
            if reply.call:
                break
        return reply.call

    def _new_frames(self, parts: Sequence[Part]) -> tuple[Frame, ...]:
        images = dict.fromkeys(part.jpeg for part in parts if isinstance(part, Picture))
        new = tuple(Frame("", jpeg) for jpeg in images if jpeg not in self._reported)
        self._reported.update(images)
        return new


def _why_invalid(name: str, error: ValidationError) -> str:
    causes = (": ".join([*map(str, e["loc"]), e["msg"]])[:200] for e in error.errors()[:3])
    return f"The arguments of {name} were invalid. {'; '.join(causes)}."


def _encodable(text: str) -> str:
    """Blank out unprintable characters, which a quoted reply may hold and no message can."""
    return "".join(c if c.isprintable() else " " for c in text)
