"""Reads tool calls that a server has left in a reply's text, in a model family's own format."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from sbench_ros.agent.llm.strict_json import DECODER

Call = dict[str, Any]  # With a name and arguments, as far as the text has them.
_Reader = Callable[[re.Match[str]], tuple[list[Call], int]]

STRING_MARKS = re.compile(r'<\|"\|>|<escape>')
"""What Gemma's tokenizer puts round a string."""

_BAR = "[|\N{FULLWIDTH VERTICAL LINE}]"
_PREFIX = rf"(?:{_BAR}{{1,2}}DSML{_BAR}{{1,2}} ?|\w{{1,20}}:)?"
_NAME = r"(?P<name>[A-Za-z_][\w.-]{0,99})"
_WORD = r"(?i:tool|func|call|invoke|action|python|plugin)"
# A token or tag that opens a call in some family, known or not.
_MARK = rf"(?:<[^<>\s=/]{{0,30}}{_WORD}[^<>\s=/]{{0,30}}>|\[[A-Z_]{{0,20}}CALLS?\]|functools(?=\[))"
_FENCE = r"```[A-Za-z_]{0,20}"
# What stands between a call's name and its arguments.
_FILLER = (
    r"(?:\s|:\d+|<[^<>\s]{1,40}>|\[[A-Z_]{1,20}\](?:[a-zA-Z0-9]{9})?|```|json|commentary){0,16}"
)
_PARAMETER = re.compile(
    rf"""\s*(?:<{_PREFIX}parameter(?:=| name=)["']?(?P<key>\w+)[^<>]{{0,60}}>"""
    rf"\n?(?P<value>.*?)\n?(?:</{_PREFIX}parameter>|(?=<parameter=|</function>))"
    r"|<arg_key>(?P<arg_key>\w+)</arg_key>\s*<arg_value>(?P<arg_value>.*?)</arg_value>)",
    re.DOTALL,
)
_CLOSING = re.compile(r"\s*</[^<>]{1,40}>")
_GEMMA_TOKEN = re.compile(
    rf"""\s*(?:(?:{STRING_MARKS.pattern})(?P<marked>.*?)(?:{STRING_MARKS.pattern})"""
    r"""|(?P<json>"(?:[^"\\]|\\.)*"|[{}\[\],:])|(?P<bare>[^{}\[\],:<]+))""",
    re.DOTALL,
)
_BETWEEN_CALLS = re.compile(r"[\s,;]*")
_MOST_ENDINGS_TRIED = 50
_MOST_CALLS = 20  # A model that loops repeats one call thousands of times.


class BrokenCallError(Exception):
    """A call begins in a known format, and is cut off or does not keep to it."""


def calls_in_text(text: str, names: Collection[str]) -> Iterator[tuple[Call, int]]:
    """Yield each call, and where it ends. JSON amid prose is skipped: it may be a mention.

    `names` are the tools on offer. Raises `BrokenCallError`.
    """
    position = 0
    for _ in range(_MOST_CALLS):
        if not (found := _next_opening(text, position, names)):
            return
        opening, read = found
        try:
            calls, end = read(opening)
        except (ValueError, TypeError, RecursionError):
            raise BrokenCallError from None
        yield from ((call, end) for call in calls)
        gap = _BETWEEN_CALLS.match(text, end)
        position = gap.end() if gap else end


def unknown_markup(text: str, names: Collection[str]) -> bool:
    """Whether the text, in which no call was read, has a tool's name right behind call markup."""
    named = "|".join(map(re.escape, names))
    # Small models garble what follows this tag, also where the server knows it well.
    text = re.sub(r"<tool_call>(?!\s*<\w)", "", text)
    tag = rf"<[^<>\s/]{{0,30}}{_WORD}[^<>\s]{{0,30}}[ =]"
    return bool(re.search(rf"(?:{_MARK}|{tag}).{{0,120}}?(?:{named})\b", text, re.DOTALL))


def function_of(call: Any) -> Mapping[str, Any]:
    """The name and the arguments of a call, out of whatever it is wrapped in."""
    if not isinstance(call, Mapping):
        return {}
    # llama.cpp's generic format says "tool_call", and Cohere's "tool_name".
    function = call.get("function", call.get("tool_call"))
    if isinstance(function, Mapping):
        return function
    return {"name": call["tool_name"], **call} if "tool_name" in call else call


def _read_json(opening: re.Match[str]) -> tuple[list[Call], int]:
    value, end = DECODER.raw_decode(opening.string, opening.end())
    values = value if isinstance(value, list) else [value]
    return [value for value in values if "name" in function_of(value)], end


def _read_named_json(opening: re.Match[str]) -> tuple[list[Call], int]:
    arguments, end = DECODER.raw_decode(opening.string, opening.end())
    return [{"name": opening["name"], "arguments": arguments}], end


def _read_tags(opening: re.Match[str]) -> tuple[list[Call], int]:
    """Read arguments given as tags. Values stay text until the tool's schema types them."""
    text, position = opening.string, opening.end()
    arguments: dict[str, str] = {}
    while parameter := _PARAMETER.match(text, position):
        key, value = parameter.group("key", "value")
        if key is None:
            key, value = parameter.group("arg_key", "arg_value")
        if arguments.setdefault(key, value) != value:
            raise ValueError("a key has two values")
        position = parameter.end()
    if not (closing := _CLOSING.match(text, position)):
        raise ValueError("the call is not closed")
    return [{"name": opening["name"], "arguments": arguments}], closing.end()


def _read_gemma(opening: re.Match[str]) -> tuple[list[Call], int]:
    """Read Gemma's JSON, with bare keys and string marks that a server may have dropped."""
    position, depth = opening.end(), 0
    pieces: list[str] = []
    while token := _GEMMA_TOKEN.match(opening.string, position):
        position, bare = token.end(), (token["bare"] or "").strip()
        if token["json"] in (",", "}") and pieces[-1] == ":":
            pieces.append('""')
        is_literal = re.fullmatch(r"true|false|null|-?\d+(\.\d+)?", bare)
        words = bare if token["marked"] is None else token["marked"]
        pieces.append(token["json"] or (bare if is_literal else json.dumps(words)))
        depth += (token["json"] == "{") - (token["json"] == "}")
        if not depth:
            arguments = DECODER.decode("".join(pieces))
            return [{"name": opening["name"], "arguments": arguments}], position
    raise ValueError("the call is not closed")


def _read_python(opening: re.Match[str]) -> tuple[list[Call], int]:
    text, start = opening.string, opening.end()
    closer = r"\]" if text.startswith("[", start) else r"\)"
    endings = re.compile(closer).finditer(text, start)
    for ending, _ in zip(endings, range(_MOST_ENDINGS_TRIED), strict=False):
        with suppress(SyntaxError, MemoryError), warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text[start : ending.end()], mode="eval").body
            nodes = tree.elts if isinstance(tree, ast.List) else [tree]
            return list(map(_python_call, nodes)), ending.end()
    raise ValueError("the call is not closed")


def _python_call(node: ast.expr) -> Call:
    if not isinstance(node, ast.Call) or node.args or not all(k.arg for k in node.keywords):
        raise ValueError("not a call with named arguments")
    literals = {"true": True, "false": False, "null": None}
    arguments = {
        keyword.arg: literals[value.id]
        if isinstance(value := keyword.value, ast.Name) and value.id in literals
        else ast.literal_eval(value)
        for keyword in node.keywords
    }
    return {"name": ast.unparse(node.func), "arguments": json.loads(json.dumps(arguments))}


# Of two that open at the same place, the first is read.
_FORMATS: tuple[tuple[re.Pattern[str], _Reader], ...] = tuple(
    (re.compile(opening), read)
    for opening, read in (
        # Hermes, Llama, Mistral, Granite, Phi, Nemotron, InternLM and Cohere.
        (rf"(?:{_MARK}|{_FENCE})\s*(?=\{{|\[\s*\{{)", _read_json),
        # Llama 3.1, Mistral, DeepSeek V3, Kimi, and gpt-oss's Harmony.
        (rf"(?:{_MARK}\s*|<function=|\bto=){_NAME}>?{_FILLER}(?=\{{)", _read_named_json),
        # Qwen3-Coder, Seed, DeepSeek's DSML, MiniMax and Claude; then GLM.
        (rf"""<{_PREFIX}(?:function|invoke)(?:=| name=)["']?{_NAME}["']?>""", _read_tags),
        (rf"<tool_call>\s*{_NAME}\s*(?=<arg_key>|</tool_call>)", _read_tags),
        (rf"(?:^|{_MARK}\s*)call:{_NAME}(?=\{{)", _read_gemma),
    )
)


def _next_opening(
    text: str, position: int, names: Collection[str]
) -> tuple[re.Match[str], _Reader] | None:
    if bare := re.compile(r"(?=\{|\[\s*\{)").match(text, position):
        return bare, _read_json
    openings = (
        (opening, read)
        for pattern, read in (*_FORMATS, *_formats_by_name(names))
        if (opening := pattern.search(text, position))
    )
    return min(openings, key=lambda found: found[0].start(), default=None)


def _formats_by_name(names: Collection[str]) -> Iterator[tuple[re.Pattern[str], _Reader]]:
    """The formats that only a tool's name gives away, as when special tokens are stripped."""
    name = rf"(?:{'|'.join(map(re.escape, names))})"
    # Llama 3.2 and 4, LFM, Gemma 3 and Gemini. Without markup, it must end the text.
    call = rf"(?:\[\s*)?(?:\w+\.)?{name}\("
    marked = rf"(?:{_MARK}|{_FENCE})\s*(?:print\()?(?={call})"
    last = rf"(?:^|(?=\[))(?={call}(?s:.*)\)\s*\]?$)"
    yield re.compile(f"{marked}|{last}"), _read_python
    # Mistral, GLM-4, Kimi, Functionary and Qwen-Agent, at the start of a line.
    opener = r"(?m:^)(?:>>>|\W?FUNCTION\W?: |functions\.)?"
    named = rf"{opener}(?P<name>{name}){_FILLER}(?:\W?ARGS\W?: )?(?=\{{)"
    yield re.compile(named), _read_named_json
    yield re.compile(rf"call:(?P<name>{name})(?=\{{)"), _read_gemma
