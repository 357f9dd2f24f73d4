"""Reads a YAML or JSON file that a person wrote, and remembers where each value stands.

Every value is kept as text until a typed model converts it, so `id: 010` and `say: No` stay what
was written.
"""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from sbench_ros.core.errors import InputError
from sbench_ros.core.files import decode
from sbench_ros.core.name_matching import fold, without_invisible
from sbench_ros.core.quoting import may_hold_secret
from sbench_ros.core.yaml_limits import STANDARD_TAG, YamlLimitError, check_events

Place = tuple[str | int, ...]

MOST_BYTES = 20_000_000
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_WHOLE = re.compile(rf"[-+]?{_DIGITS}")
_WITH_BASE = re.compile(r"[-+]?0(?:x[0-9a-f]+|o[0-7]+|b[01]+)")
_REAL = re.compile(rf"[-+]?(?:{_DIGITS}\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|nan)")
_LONGEST_NUMBER = 100
_TEXT, _UNQUOTED = f"{STANDARD_TAG}str", "unquoted"


class UnquotedValue(str):
    """A value that was written without quotes, and so may be a number or a truth value."""


class Problem(Exception):
    """A wrong value at a place in a document. The caller adds the file and the line."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place = place


@dataclass
class Document:
    """A file's values, with the YAML nodes that give the line of each."""

    source: str
    data: Any = None
    root: yaml.Node | None = None

    def has(self, place: Place) -> bool:
        return len(self._lines(place)) == len(place)

    def describe(self, place: Sequence[str | int], cause: str) -> str:
        """Format `file:line: a.b[2]: cause`, with the line of the nearest value in the file."""
        where = ":".join([self.source, *map(str, self._lines(place)[-1:])])
        path = "".join(map(_step, place)).removeprefix(".")
        return ": ".join(filter(None, (where, path, cause)))

    def _lines(self, place: Sequence[str | int]) -> list[int]:
        """The line of each part of a place, as far as the file has it."""
        lines, node = [], self.root
        for part in place:
            if isinstance(node, yaml.MappingNode) and isinstance(part, str):
                found = [pair for pair in node.value if _as_key(pair[0].value) == _as_key(part)]
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
                found = [(item, item) for item in node.value[part : part + 1]]
            else:
                found = []
            if not found:
                break
            start, node = found[-1]
            lines.append(start.start_mark.line + 1)
        return lines


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """PyYAML's safe loader, but scalars stay text and a key may not be given twice."""

    spelling: Callable[[str], str]

    def resolve(self, kind: type, value: str | None, implicit: Any) -> str:
        tag: str = super().resolve(kind, value, implicit)
        return _UNQUOTED if tag == _TEXT and implicit[0] else tag

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        if isinstance(node, yaml.ScalarNode) and node.tag != _TEXT and not _is_null(node):
            return UnquotedValue(node.value)
        return super().construct_object(node, deep)

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        seen: dict[str, yaml.Node] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise YamlLimitError(key, "a key must be plain text")
            if key.tag != f"{STANDARD_TAG}merge":
                key.tag = _TEXT
                if (first := seen.setdefault(self.spelling(key.value), key)) is not key:
                    cause = f"given twice; the first is on line {first.start_mark.line + 1}"
                    raise YamlLimitError(key, f"{_step(key.value)[1:]}: {cause}")
        super().flatten_mapping(node)
        # A mapping's own key replaces a merged one in any spelling.
        node.value = list({self.spelling(pair[0].value): pair for pair in node.value}.values())


def read_document(path: Path, *, hyphens_differ: bool = False) -> Document:
    """Read a YAML or JSON file, or raise `InputError`.

    Keys that differ only in letter case, `_`, `-` and spaces are one key, and refused if both are
    given. With `hyphens_differ`, `t-shirt` and `t shirt` are two, as an episode's objects may be.
    """
    # Text pasted from a web page has no-break spaces, which YAML does not take for spaces.
    text = decode(_read_limited(path), str(path)).replace("\N{NO-BREAK SPACE}", " ")
    try:
        if path.suffix.lower() == ".json":
            text = _json_as_yaml(text)
        check_events(yaml.parse(text, _Loader))
        root, loader = _only_document(text), _Loader("")
        loader.spelling = _as_name if hyphens_differ else _as_key
        return Document(str(path), root and loader.construct_document(root), root)
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{path}{_yaml_fault(error, text)}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        cause = f"the character U+{error.character:04X} is not allowed"
        raise InputError(f"{path}:{line}: not valid YAML: {cause}") from None
    except (UnicodeError, RecursionError) as error:
        raise InputError(f"{path}: cannot be parsed: {error}") from None
    except YamlLimitError as refused:
        raise InputError(f"{path}:{refused.line}: {refused}") from None


def typed(value: Any) -> Any:
    """Convert unquoted numbers and truth values, in data that no model describes."""
    if isinstance(value, dict):
        return {str(key): typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [typed(inner) for inner in value]
    return _scalar(value) if isinstance(value, UnquotedValue) else value


def _scalar(text: str) -> bool | int | float | str:
    """Parse the truth values of YAML 1.1 and the numbers of 1.2, in which `010` is ten."""
    word = text.lower()
    if word in _TRUTHS:
        return _TRUTHS[word]
    if len(word) > _LONGEST_NUMBER:
        return str(text)
    if _WHOLE.fullmatch(word):
        return int(word)
    if _WITH_BASE.fullmatch(word):
        return int(word, 0)
    if _NOT_FINITE.fullmatch(word):
        return float(word.replace(".", ""))
    return float(word) if _REAL.fullmatch(word) else str(text)


def _only_document(text: str) -> yaml.Node | None:
    """The root of the only document. An empty one after a `---` does not count."""
    nodes = (node for node in yaml.compose_all(text, _Loader) if not _is_null(node))
    first: yaml.Node | None = next(nodes, None)
    if second := next(nodes, None):
        cause = "a second document starts here, after '---'; give each a file of its own"
        raise YamlLimitError(second, cause)
    return first


def _is_null(node: yaml.Node) -> bool:
    return node.tag == f"{STANDARD_TAG}null"


def _yaml_fault(error: yaml.MarkedYAMLError, text: str) -> str:
    """Describe a syntax error by line and column, without text that may hold a secret."""
    mark = error.problem_mark
    number, column = (mark.line, mark.column) if mark else (0, 0)
    if "\t" in "".join(text.splitlines()[number : number + 1]):
        return f":{number + 1}: not valid YAML: a tab is used where YAML wants spaces"
    cause = ": ".join(filter(None, (error.context, error.problem)))
    cause = re.sub(r" '[\w!-]{2,}'", "", cause)  # The name of an alias or of a tag's handle.
    if error.context_mark and error.context_mark.line != number:
        cause += f" (it began on line {error.context_mark.line + 1})"
    return f":{number + 1}: not valid YAML at column {column + 1}: {cause}"


def _read_limited(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{path}: larger than the limit of {MOST_BYTES:,} bytes")
    return data


def _json_as_yaml(text: str) -> str:
    """Rewrite JSON's tabs and escaped surrogate pairs as YAML, keeping line numbers."""
    json.loads(text, parse_int=str)
    text = re.sub(
        r'"(?:[^"\\]|\\.)*"', lambda m: json.dumps(json.loads(m[0]), ensure_ascii=False), text
    )
    return text.replace("\t", " ")


def _as_name(key: str) -> str:
    return fold(without_invisible(key))


def _as_key(key: str) -> str:
    return fold(_as_name(key).replace("-", " "))


def _step(part: str | int) -> str:
    """One part of a place, as a message shows it."""
    if isinstance(part, int):
        return f"[{part}]"
    return ".(key not shown)" if may_hold_secret(part) else f".{part}"
