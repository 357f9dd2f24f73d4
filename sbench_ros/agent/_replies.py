"""Find the one tool call in a model's reply, whatever shape the server gave it."""

import json
import math
import re
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sbench_ros.contract._model import ToolSpec
from sbench_ros.contract._names import fold

_OPENER = re.compile(r"(?:<tool_call>|```[A-Za-z_]*)\s*(?=[{\[])")
_BETWEEN_CALLS = re.compile(r"[\s,;]*")
_JSON_TYPES: dict[type, set[str]] = {
    type(None): {"null"},
    bool: {"boolean"},
    int: {"integer", "number"},
    float: {"number"},
    list: {"array"},
    dict: {"object"},
}


class InvalidReplyError(Exception):
    """The reply holds no usable call. The text is addressed to the model."""


@dataclass(frozen=True)
class ToolCall:
    """A call to an offered tool, not yet checked against its schema.

    `repairs` names what was mended to recover it. `ignored` counts the calls after it.
    """

    name: str
    arguments: dict[str, Any]
    repairs: tuple[str, ...]
    ignored: int


def read_reply(message: Mapping[str, Any], tools: Sequence[ToolSpec]) -> ToolCall:
    """Return the first call in an assistant message, or raise `InvalidReplyError`."""
    repairs: list[str] = []
    offered = ", ".join(tool.name for tool in tools)
    calls = _calls(message, repairs) if isinstance(message, Mapping) else []
    if not calls:
        raise InvalidReplyError(f"Your reply had no tool call. Call exactly one of: {offered}.")

    function = _function(calls[0])
    name = function.get("name")
    if not isinstance(name, str):
        raise InvalidReplyError(f"Your call named no tool. Call exactly one of: {offered}.")
    tool = next((tool for tool in tools if tool.name == name), None)
    if tool is None:
        raise InvalidReplyError(
            f"The tool {reprlib.repr(name)} is not on offer. Call exactly one of: {offered}."
        )

    arguments = _arguments(function, tool, repairs)
    if len(calls) > 1:
        repairs.append("several_calls")
    return ToolCall(name, arguments, tuple(dict.fromkeys(repairs)), len(calls) - 1)


def _calls(message: Mapping[str, Any], repairs: list[str]) -> list[Any]:
    calls = message.get("tool_calls")
    if isinstance(calls, list) and calls:
        return calls
    repairs.append("call_in_content")
    return _calls_in_text(_text(message.get("content")))


def _text(content: Any) -> str:
    if isinstance(content, list):
        texts = [part.get("text") for part in content if isinstance(part, Mapping)]
        return "".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def _calls_in_text(text: str) -> list[Any]:
    """Read calls that open the text or are marked up. JSON amid prose may be only a mention."""
    text = text.strip()
    if not text.startswith(("{", "<tool_call>", "```")):
        # A call drafted while thinking is not a decision. Some templates open the block themselves.
        _, closed, answer = text.partition("</think>")
        text = answer.strip() if closed else text.partition("<think>")[0]

    calls: list[Any] = []
    position = 0
    while True:
        marked = text.startswith("{", position) or (position == 0 and text.startswith("[{"))
        if not marked:
            opener = _OPENER.search(text, position)
            if opener is None:
                return calls
            position = opener.end()
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError):
            if calls:
                return [*calls, None]
            raise InvalidReplyError(
                "Your tool call was cut off or is not valid JSON. Send one short, complete call."
            ) from None
        values = value if isinstance(value, list) else [value]
        calls += [value for value in values if "name" in _function(value)]
        if gap := _BETWEEN_CALLS.match(text, position):
            position = gap.end()


def _function(call: Any) -> Mapping[str, Any]:
    if not isinstance(call, Mapping):
        return {}
    # llama.cpp's generic format says "tool_call".
    function = call.get("function", call.get("tool_call"))
    return function if isinstance(function, Mapping) else call


def _arguments(function: Mapping[str, Any], tool: ToolSpec, repairs: list[str]) -> dict[str, Any]:
    # Llama's templates say "parameters".
    value = function.get("arguments", function.get("parameters"))
    if value in (None, "") and not tool.parameters.get("required"):
        repairs.append("no_arguments")
        return {}
    try:
        if isinstance(value, str):
            value = _DECODER.decode(value)
        else:
            # The round trip copies the object and holds it to the same rules as text.
            value = _DECODER.decode(json.dumps(value))
            if "call_in_content" not in repairs:
                repairs.append("arguments_object")
        if isinstance(value, str):
            value = _DECODER.decode(value)
            repairs.append("encoded_twice")
    except (ValueError, RecursionError):
        raise InvalidReplyError(
            f"The arguments of {tool.name} were cut off or are not valid JSON. "
            "Send one short, complete call."
        ) from None
    if not isinstance(value, dict):
        raise InvalidReplyError(f"The arguments of {tool.name} must be a JSON object.")

    schemas = tool.parameters.get("properties", {})
    if value and not schemas:
        repairs.append("needless_arguments")
        return {}
    return {key: _mended(item, schemas.get(key, {}), repairs) for key, item in value.items()}


def _mended(value: Any, schema: Mapping[str, Any], repairs: list[str]) -> Any:
    value = _unquoted(value, schema, repairs)
    if not isinstance(value, str):
        return value
    choices = {fold(choice): choice for choice in schema.get("enum", ()) if isinstance(choice, str)}
    if choices.get(fold(value), value) != value:
        repairs.append("choice_respelled")
        return choices[fold(value)]
    # What opens with a bracket may be a list that was cut off.
    if _types(schema) == {"array"} and not value.lstrip().startswith(("[", "{")):
        repairs.append("one_for_a_list")
        return [value]
    return value


def _unquoted(value: Any, schema: Mapping[str, Any], repairs: list[str]) -> Any:
    """Decode a string that stands where the schema wants the type that it spells."""
    wanted = _types(schema)
    if not isinstance(value, str) or "string" in wanted:
        return value
    try:
        decoded = _DECODER.decode(value)
    except (ValueError, RecursionError):
        return value
    if not wanted & _JSON_TYPES.get(type(decoded), set()):
        return value
    repairs.append("value_as_string")
    return decoded


def _types(schema: Mapping[str, Any]) -> set[str]:
    declared = schema.get("type", ())
    types = {declared} if isinstance(declared, str) else set(declared)
    if any(isinstance(choice, str) for choice in schema.get("enum", ())):
        types.add("string")
    return types.union(*(_types(option) for option in schema.get("anyOf", ())))


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[key] != value for key, value in pairs):
        raise ValueError("a key has two values")
    return fields


# Not strict, since models break lines inside strings and that can be read in only one way.
_DECODER = json.JSONDecoder(
    strict=False, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_unambiguous
)
