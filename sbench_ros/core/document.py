"""Reads a YAML or JSON file that a person wrote, and remembers where each value stands.

Every value is kept as text until a typed model converts it, so `id: 010` and `say: No` stay what
was written.
"""

import codecs
import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold, without_invisible
from sbench_ros.core.quoting import may_hold_secret
from sbench_ros.core.yaml_limits import STANDARD_TAG, YamlLimitError, check_events

Place = tuple[str | int, ...]

MOST_BYTES = 2_000_000
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_WHOLE = re.compile(rf"[-+]?{_DIGITS}")
_WITH_BASE = re.compile(r"[-+]?0(?:x[0-9a-f]+|o[0-7]+|b[01]+)")
_REAL = re.compile(rf"[-+]?(?:{_DIGITS}\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|nan)")
_LONGEST_NUMBER = 100


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Keeps the tag `str` for what is quoted, or tagged `!!str`."""

    def resolve(self, kind: type, value: str | None, implicit: Any) -> str:
        tag: str = super().resolve(kind, value, implicit)
        return "bare" if tag == f"{STANDARD_TAG}str" and implicit[0] else tag


class UnquotedValue(str):
    """A value that was written without quotes, and so may be a number or a truth value."""


class Problem(Exception):
    """A wrong value at a place in a document that the finder does not have at hand."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place = place


@dataclass
class Document:
    """A file's values, and the line of each."""

    source: str
    data: Any = None
    lines: dict[Place, int] = field(default_factory=dict)

    def has(self, place: Place) -> bool:
        return _folded(place) in self.lines

    def describe(self, place: Sequence[str | int], cause: str) -> str:
        """`file:line: a.b[2]: cause`, with the line of the nearest value that is in the file."""
        key = _folded(place)
        line = next(
            (self.lines[key[:n]] for n in range(len(key), 0, -1) if key[:n] in self.lines), 0
        )
        path = "".join(map(_step, place))
        where = f"{self.source}:{line}" if line else self.source
        return ": ".join(filter(None, (where, path.removeprefix("."), cause)))


def read_document(path: Path, *, hyphens_differ: bool = False) -> Document:
    """Read a file, or raise `InputError`.

    Keys that differ only in letter case, `_`, `-` and spaces are one key, and refused if both are
    given. With `hyphens_differ`, `t-shirt` and `t shirt` are two, as an episode's objects may be.
    """
    document = Document(str(path))
    # Text pasted from a web page has no-break spaces, which YAML does not take for spaces.
    text = _read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        if path.suffix.lower() == ".json":
            text = _json_as_yaml(text)
        check_events(yaml.parse(text, _Loader))
        node = _only_document(text)
        builder = _Builder(document, _as_name if hyphens_differ else _as_key)
        document.data = node and builder.build(node, (), ())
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
    except Problem as problem:
        raise InputError(document.describe(problem.place, str(problem))) from None
    return document


def typed(value: Any) -> Any:
    """For values that no model describes: a bare truth value or number becomes one."""
    if isinstance(value, dict):
        return {str(key): typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [typed(inner) for inner in value]
    return _scalar(value) if isinstance(value, UnquotedValue) else value


def _scalar(text: str) -> bool | int | float | str:
    """The truth values of YAML 1.1 and the numbers of 1.2, in which `010` is ten."""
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
    """A `---` with nothing after it starts an empty document, which does not count."""
    nodes = (node for node in yaml.compose_all(text, _Loader) if not _is_null(node))
    first: yaml.Node | None = next(nodes, None)
    if second := next(nodes, None):
        cause = "a second document starts here, after '---'; give each a file of its own"
        raise YamlLimitError(second, cause)
    return first


def _is_null(node: yaml.Node) -> bool:
    return node.tag == f"{STANDARD_TAG}null"


def _yaml_fault(error: yaml.MarkedYAMLError, text: str) -> str:
    """It gives the line and the column, and none of their text, which may hold a secret."""
    mark = error.problem_mark
    number, column = (mark.line, mark.column) if mark else (0, 0)
    if "\t" in "".join(text.splitlines()[number : number + 1]):
        return f":{number + 1}: not valid YAML: a tab is used where YAML wants spaces"
    cause = ": ".join(filter(None, (error.context, error.problem)))
    cause = re.sub(r" '[\w!-]{2,}'", "", cause)  # The name of an alias or of a tag's handle.
    if error.context_mark and error.context_mark.line != number:
        cause += f" (it began on line {error.context_mark.line + 1})"
    return f":{number + 1}: not valid YAML at column {column + 1}: {cause}"


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > MOST_BYTES:
        raise InputError(f"{path}: larger than the limit of {MOST_BYTES:,} bytes")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None


def _json_as_yaml(text: str) -> str:
    """JSON is YAML but for tabs and escaped surrogate pairs. Lines keep their numbers."""
    json.loads(text, parse_int=str)
    text = re.sub(
        r'"(?:[^"\\]|\\.)*"', lambda m: json.dumps(json.loads(m[0]), ensure_ascii=False), text
    )
    return text.replace("\t", " ")


def _as_name(key: str) -> str:
    return fold(without_invisible(key))


def _as_key(key: str) -> str:
    return fold(_as_name(key).replace("-", " "))


def _folded(place: Sequence[str | int]) -> Place:
    return tuple(part if isinstance(part, int) else _as_key(part) for part in place)


def _step(part: str | int) -> str:
    """One part of a place, as a message shows it."""
    if isinstance(part, int):
        return f"[{part}]"
    return ".(key not shown)" if may_hold_secret(part) else f".{part}"


class _Builder:
    """Turns nodes into data, and notes their lines. Keys of one `spelling` are the same key."""

    def __init__(self, document: Document, spelling: Callable[[str], str]) -> None:
        self._lines = document.lines
        self._spelling = spelling

    def build(self, node: yaml.Node, place: Place, folded: Place) -> Any:
        self._lines.setdefault(folded, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(v, (*place, i), (*folded, i)) for i, v in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            mapping = {}
            for key, value in dict(self._pairs(node, place)).values():
                inner = (*folded, _as_key(key.value))
                self._lines[inner] = key.start_mark.line + 1
                mapping[key.value] = self.build(value, (*place, key.value), inner)
            return mapping
        if _is_null(node):
            return None
        return node.value if node.tag == f"{STANDARD_TAG}str" else UnquotedValue(node.value)

    def _pairs(
        self, node: yaml.Node, place: Place
    ) -> Iterator[tuple[str, tuple[yaml.Node, yaml.Node]]]:
        """Keys and values by their spelling. Merged ones first, so that its own replace them."""
        if not isinstance(node, yaml.MappingNode):
            raise Problem(place, "<< can merge only mappings")
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Problem(place, "a key must be plain text")
            if key.tag == f"{STANDARD_TAG}merge":
                for merged in value.value[::-1] if value.id == "sequence" else [value]:
                    yield from self._pairs(merged, place)
            elif first := own.get(self._spelling(key.value)):
                self._lines[_folded((*place, key.value))] = key.start_mark.line + 1
                line = first[0].start_mark.line + 1
                raise Problem((*place, key.value), f"given twice; the first is on line {line}")
            else:
                own[self._spelling(key.value)] = (key, value)
        yield from own.items()
