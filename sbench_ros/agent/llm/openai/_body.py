"""The body of a request, for the chat-completions API or the Responses API."""

import base64
from dataclasses import dataclass, replace
from typing import Any

from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.llm.tiling import fit_pictures
from sbench_ros.core.model import ModelRequest, Picture, ToolSpec

LENGTH_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")

Json = dict[str, Any]


@dataclass(frozen=True)
class Dialect:
    """How a server wants to be asked: which API, and which of our own fields it rejects."""

    responses: bool = False
    rejected: frozenset[str] = frozenset()

    @property
    def path(self) -> str:
        return "responses" if self.responses else "chat/completions"


def request_body(request: ModelRequest, endpoint: Endpoint, seed: int, dialect: Dialect) -> Json:
    """Build a request's body. It has every field that the user set, whatever the dialect."""
    rejected = dialect.rejected
    own: Json = {"store": False} if dialect.responses else {"seed": seed}
    if request.tools:
        own["tools"] = [_tool(tool, dialect) for tool in request.tools]
        own["tool_choice"] = "auto" if "forced_call" in rejected else "required"
        own["parallel_tool_calls"] = False
    if request.library_fields is not None:
        own |= _library_fields(request, dialect)
    fields = {"model": endpoint.name, **_prompt(request, endpoint, dialect)}
    fields |= {name: value for name, value in own.items() if name not in rejected}
    fields |= given_fields(endpoint, dialect)
    return {name: value for name, value in fields.items() if value is not None}


def _library_fields(request: ModelRequest, dialect: Dialect) -> Json:
    """What a library asked for, in place of our strict tools and our one forced call."""
    own: Json = {"tool_choice": None, "parallel_tool_calls": None, **(request.library_fields or {})}
    lenient = replace(dialect, rejected=dialect.rejected | {"strict"})
    own["tools"] = [_tool(tool, lenient) for tool in request.tools] or None
    if dialect.responses and (form := own.pop("response_format", None)):
        own["text"] = {"format": {"type": form["type"], **form.get("json_schema", {})}}
    if dialect.responses and isinstance(choice := own["tool_choice"], dict):
        own["tool_choice"] = {"type": "function", **choice["function"]}
    return own


def given_fields(endpoint: Endpoint, dialect: Dialect) -> Json:
    """The fields that come from the user's settings, under the dialect's names. None removes."""
    length = "max_completion_tokens" if "max_tokens" in dialect.rejected else "max_tokens"
    named: Json = {"temperature": endpoint.temperature, length: endpoint.max_tokens}
    fields = {name: value for name, value in named.items() if value is not None}
    fields |= dict(sorted(endpoint.extra_body.items()))
    if dialect.responses:
        if limit := length_limit(endpoint):
            fields = {name: value for name, value in fields.items() if name not in LENGTH_FIELDS}
            fields["max_output_tokens"] = limit
        for name, group, key in (
            ("reasoning_effort", "reasoning", "effort"),
            ("verbosity", "text", "verbosity"),
        ):
            if fields.get(name) and isinstance(others := fields.get(group, {}), dict):
                fields[group] = {key: fields.pop(name)} | others
    return fields


def length_limit(endpoint: Endpoint) -> int | None:
    """The longest reply that the user allows, under whichever name."""
    fields = {"max_tokens": endpoint.max_tokens} | endpoint.extra_body
    limits = (fields.get(name) for name in LENGTH_FIELDS)
    return min((limit for limit in limits if isinstance(limit, int) and limit > 0), default=None)


def _tool(tool: ToolSpec, dialect: Dialect) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    # Servers refuse to be strict about a schema with defaults, which each of OpenRAL's has.
    arguments = tool.parameters.get("properties", {}).values()
    strict = not any("default" in schema for schema in arguments)
    strict = strict and "strict" not in dialect.rejected
    if dialect.responses:
        return {"type": "function", **function, "strict": strict}
    return {"type": "function", "function": function | {"strict": True} if strict else function}


def _prompt(request: ModelRequest, endpoint: Endpoint, dialect: Dialect) -> Json:
    has_system = endpoint.system_role and request.system
    if request.system and not has_system:
        request = replace(request, parts=(request.system, "", *request.parts))
    system = [{"role": "system", "content": request.system}] if has_system else []
    messages = [*system, {"role": "user", "content": _content(request, endpoint, dialect)}]
    return {"input" if dialect.responses else "messages": messages}


def _content(request: ModelRequest, endpoint: Endpoint, dialect: Dialect) -> str | list[Json]:
    if not endpoint.images or all(isinstance(part, str) for part in request.parts):
        return request.text
    content: list[Json] = []
    # Chat templates differ in what they put between two text parts, so lines are joined here.
    lines: list[str] = []
    for part in fit_pictures(request.parts, endpoint.max_images):
        lines.append(part if isinstance(part, str) else part.caption)
        if isinstance(part, Picture):
            content += [*_text(lines, dialect), _image(part, dialect)]
            lines = []
    return content + _text(lines, dialect)


def _text(lines: list[str], dialect: Dialect) -> list[Json]:
    text, kind = "\n".join(lines), "input_text" if dialect.responses else "text"
    return [{"type": kind, "text": text}] if text.strip() else []


def _image(picture: Picture, dialect: Dialect) -> Json:
    url = "data:image/jpeg;base64," + base64.b64encode(picture.jpeg).decode()
    if dialect.responses:
        return {"type": "input_image", "image_url": url, "detail": "auto"}
    return {"type": "image_url", "image_url": {"url": url}}
