"""Find the one tool call in a model's reply, whatever shape the server gave it."""

import json
import re
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sbench_ros.agent.llm.native_calls import (
    STRING_MARKS,
    BrokenCallError,
    calls_in_text,
    function_of,
    unknown_markup,
)
from sbench_ros.agent.llm.strict_json import DECODER
from sbench_ros.core.model import ToolSpec
from sbench_ros.core.name_matching import fold

_THINKING_KEYS = ("reasoning", "reasoning_content", "thinking")
_THINKING_TAG = r"(?:seed:)?(?:think(?:ing)?|thought)"
_THINKING_OPENS = re.compile(rf"<{_THINKING_TAG}>|\[THINK\]|<\|channel>thought")
_THINKING_CLOSES = re.compile(rf"</{_THINKING_TAG}>|\[/THINK\]|<channel\|>")
# Harmony's analysis channel, with its special tokens or without.
_ANALYSIS = re.compile(
    r"(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>.*?(?:<\|end\|>|$)"
    r"|analysis.*?assistant(?=commentary|final| to=)",
    re.DOTALL,
)
_ONLY_MARKUP = re.compile(r"(?:\s|<[^<>\s]*>|```)*")
# Harmony's and Kimi's namespace before a name, and whatever of their markup a parser left after it.
_DECORATED_NAME = re.compile(r"\s*(?:\w+[.:])?(\w+?)(?::\d+|<\|.*)?\s*", re.DOTALL)
_SAMPLE_LENGTH = 160
_LONGEST_CALL = 2000
_PYTHON_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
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


class UnknownFormatError(InvalidReplyError):
    """The text seems to hold a call in a format that is not read here. `sample` shows it."""

    def __init__(self, remark: str, sample: str) -> None:
        super().__init__(remark)
        self.sample = sample


@dataclass(frozen=True)
class ToolCall:
    """A call to an offered tool, not yet checked against its schema.

    `repairs` names what was repaired to recover it. `ignored` counts the calls after it.
    """

    name: str
    arguments: dict[str, Any]
    repairs: tuple[str, ...]
    ignored: int


def read_reply(message: Mapping[str, Any], tools: Sequence[ToolSpec]) -> ToolCall:
    """Return the first call in an assistant message, or raise `InvalidReplyError`."""
    repairs: list[str] = []
    names = [tool.name for tool in tools]
    advice = f"Call exactly one of: {', '.join(names)}."
    message = message if isinstance(message, Mapping) else {}
    if not (calls := _calls(message, names, repairs)):
        remark = f"Your reply had no tool call. {advice}"
        answer = _answer(_text(message.get("content")))
        if not answer and _thinking(message).endswith(">"):
            answer = _thinking(message)[-_LONGEST_CALL:]
        if unknown_markup(answer, names):
            raise UnknownFormatError(remark, " ".join(answer.split())[-_SAMPLE_LENGTH:])
        raise InvalidReplyError(remark)

    function = function_of(calls[0])
    name = function.get("name")
    if not isinstance(name, str):
        raise InvalidReplyError(f"Your call named no tool. {advice}")
    if name not in names and (plain := _DECORATED_NAME.fullmatch(name)) and plain[1] in names:
        name = plain[1]
        repairs.append("name_decorated")
    if name not in names:
        raise InvalidReplyError(f"The tool {reprlib.repr(name)} is not on offer. {advice}")

    arguments = _arguments(function, tools[names.index(name)], repairs)
    if len(calls) > 1:
        repairs.append("several_calls")
    return ToolCall(name, arguments, tuple(dict.fromkeys(repairs)), len(calls) - 1)


def is_blank(message: Mapping[str, Any]) -> bool:
    """Whether the message has no call, no text and no thinking."""
    keys = ("tool_calls", "function_call", "refusal", *_THINKING_KEYS)
    return not _text(message.get("content")).strip() and not any(map(message.get, keys))


def opens_with_prose(message: Mapping[str, Any]) -> bool:
    """Whether the text after any thinking begins with words, and not with a call's markup."""
    return _answer(_text(message.get("content")))[:1].isalpha()


def _calls(message: Mapping[str, Any], names: Sequence[str], repairs: list[str]) -> list[Any]:
    calls = message.get("tool_calls") or message.get("function_call")
    if calls and isinstance(calls, list | Mapping):
        return calls if isinstance(calls, list) else [calls]
    if content := _text(message.get("content")).strip():
        repairs.append("call_in_content")
        return _calls_in_answer(_answer(content), names)
    repairs.append("call_in_reasoning")
    return _closing_call(_thinking(message), names)


def _thinking(message: Mapping[str, Any]) -> str:
    return next(filter(None, (_text(message.get(key)) for key in _THINKING_KEYS)), "").strip()


def _text(content: Any) -> str:
    if isinstance(content, list):
        texts = [part.get("text") for part in content if isinstance(part, Mapping)]
        return "".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""


def _answer(text: str) -> str:
    """The text after any thinking. A call that is drafted while thinking is not a decision."""
    text = text.strip()
    if text.startswith(("{", "<tool_call>", "```")):
        return text
    if analysis := _ANALYSIS.match(text):
        return text[analysis.end() :].strip()
    # Some templates open the block themselves.
    if closing := _THINKING_CLOSES.search(text):
        return text[closing.end() :].strip()
    return _THINKING_OPENS.split(text)[0]


def _calls_in_answer(text: str, names: Sequence[str]) -> list[Any]:
    calls: list[Any] = []
    try:
        for call, _ in calls_in_text(text, names):
            calls.append(call)
    except BrokenCallError:
        if not calls:
            raise InvalidReplyError(
                "Your tool call was cut off or is not valid JSON. Send one short, complete call."
            ) from None
        calls.append(None)
    return calls


def _closing_call(thinking: str, names: Sequence[str]) -> list[Any]:
    """The call that ends the thinking, where a server took the whole reply for thinking."""
    try:
        found = list(calls_in_text(thinking, names))
    except BrokenCallError:
        return []
    if not found or not _ONLY_MARKUP.fullmatch(thinking, found[-1][1]):
        return []
    return [call for call, end in found if end == found[-1][1]]


def _arguments(function: Mapping[str, Any], tool: ToolSpec, repairs: list[str]) -> dict[str, Any]:
    # Llama's templates say "parameters".
    value = function.get("arguments", function.get("parameters"))
    if value in (None, "") and not tool.parameters.get("required"):
        repairs.append("no_arguments")
        return {}
    try:
        if isinstance(value, str):
            value = DECODER.decode(value)
        else:
            # The round trip copies the object and holds it to the same rules as text.
            value = DECODER.decode(json.dumps(value))
            if "call_in_content" not in repairs:
                repairs.append("arguments_object")
        if isinstance(value, str):
            value = DECODER.decode(value)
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
    return {key: _repaired(item, schemas.get(key, {}), repairs) for key, item in value.items()}


def _repaired(value: Any, schema: Mapping[str, Any], repairs: list[str]) -> Any:
    value = _unquoted(_unmarked(value, repairs), schema, repairs)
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


def _unmarked(value: Any, repairs: list[str]) -> Any:
    """Strip the tokens round a string that a server's parser should have taken off."""
    if isinstance(value, list):
        return [item if isinstance(item, list) else _unmarked(item, repairs) for item in value]
    if isinstance(value, str) and STRING_MARKS.search(value):
        repairs.append("string_marks")
        return STRING_MARKS.sub("", value)
    return value


def _unquoted(value: Any, schema: Mapping[str, Any], repairs: list[str]) -> Any:
    """Decode a string that stands where the schema wants the type that it spells."""
    wanted = _types(schema)
    if not isinstance(value, str) or "string" in wanted:
        return value
    try:
        decoded = DECODER.decode(_PYTHON_CONSTANTS.get(value.strip(), value))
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
