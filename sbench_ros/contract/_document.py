"""Reads a YAML or JSON file that a person wrote, and remembers where each value stands.

Every value is kept as text until a typed model converts it, so `id: 010` and `say: No` stay what
was written.
"""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from sbench_ros.contract._errors import InputError
from sbench_ros.contract._names import fold

Place = tuple[str | int, ...]

MOST_BYTES = 2_000_000
_MOST_VALUES = 200_000
_MOST_DEPTH = 20
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Bare(str):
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
        path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
        where = f"{self.source}:{line}" if line else self.source
        return ": ".join(filter(None, (where, path.removeprefix("."), cause)))


def read_document(path: Path) -> Document:
    """Read a file, or raise `InputError`."""
    document = Document(str(path))
    # Text pasted from a web page has no-break spaces, which YAML does not take for spaces.
    text = _read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    try:
        if path.suffix.lower() == ".json":
            text = _json_as_yaml(text)
        _check_depth(text)
        node = yaml.compose(text, _LOADER)
        document.data = node and _Builder(document).build(node, ())
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except yaml.MarkedYAMLError as error:
        raise InputError(f"{path}{_yaml_fault(error, text)}") from None
    except (yaml.YAMLError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path}: cannot be parsed: {' '.join(str(error).split())}") from None
    except Problem as problem:
        raise InputError(document.describe(problem.place, str(problem))) from None
    return document


def typed(value: Any) -> Any:
    """For values that no model describes: what is bare and reads as JSON becomes that."""
    if isinstance(value, dict):
        return {str(key): typed(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [typed(inner) for inner in value]
    if isinstance(value, Bare):
        try:
            return json.loads(value.lower() if value.lower() in ("true", "false") else value)
        except ValueError:
            return str(value)
    return value


def _yaml_fault(error: yaml.MarkedYAMLError, text: str) -> str:
    number = error.problem_mark.line if error.problem_mark else 0
    line = "".join(text.splitlines()[number : number + 1])
    if "\t" in line:
        return f":{number + 1}: not valid YAML: a tab is used where YAML wants spaces"
    cause = ": ".join(filter(None, (error.context, error.problem)))
    return f":{number + 1}: not valid YAML: {cause}, at {line.strip()[:40]!r}"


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


def _check_depth(text: str) -> None:
    """Before composing, which recurses without a bound."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MOST_DEPTH:
            raise Problem((), f"nested deeper than the limit of {_MOST_DEPTH} levels")


def _folded(place: Sequence[str | int]) -> Place:
    return tuple(part if isinstance(part, int) else fold(part) for part in place)


class _Builder:
    """Turns nodes into data. It counts them, since aliases can multiply a small file."""

    def __init__(self, document: Document) -> None:
        self._lines = document.lines
        self._values = 0

    def build(self, node: yaml.Node, place: Place) -> Any:
        self._count(len(place))
        self._lines.setdefault(_folded(place), node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(inner, (*place, index)) for index, inner in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            pairs = {fold(key.value): (key, value) for key, value in self._pairs(node, place, 0)}
            for key, _ in pairs.values():
                self._lines[_folded((*place, key.value))] = key.start_mark.line + 1
            return {k.value: self.build(value, (*place, k.value)) for k, value in pairs.values()}
        if node.tag.endswith(":null"):
            return None
        return node.value if getattr(node, "style", None) else Bare(node.value)

    def _pairs(
        self, node: yaml.Node, place: Place, depth: int
    ) -> Iterator[tuple[yaml.Node, yaml.Node]]:
        """Merged pairs first, so that the mapping's own replace them."""
        self._count(depth)
        if not isinstance(node, yaml.MappingNode):
            raise Problem(place, "<< can merge only mappings")
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Problem(place, "a key must be plain text")
            if key.tag.endswith(":merge"):
                for merged in value.value[::-1] if value.id == "sequence" else [value]:
                    yield from self._pairs(merged, place, depth + 1)
            elif first := own.get(fold(key.value)):
                self._lines[_folded((*place, key.value))] = key.start_mark.line + 1
                line = first[0].start_mark.line + 1
                raise Problem((*place, key.value), f"given twice; the first is on line {line}")
            else:
                own[fold(key.value)] = (key, value)
        yield from own.values()

    def _count(self, depth: int) -> None:
        self._values += 1
        if self._values > _MOST_VALUES or depth > _MOST_DEPTH:
            limits = f"{_MOST_VALUES:,} values and {_MOST_DEPTH} levels"
            raise Problem((), f"with its aliases expanded, it is past the limit of {limits}")
