"""Reads MEMORY.md and its archive. A line is kept, or refused with its number; never dropped."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace

from sbench_ros.core.errors import InputError
from sbench_ros.memory.arms.sectioned.entry import (
    CURRENT,
    DEFAULT_IMPORTANCE,
    SCHEMA_VERSION,
    STALE,
    TITLES,
    MemoryEntry,
    unescape,
)

_EXACT = re.compile(r"- \[imp:([\d.]+) ts:(\S+) st:(\w+)\] (.*)")
_BULLET = re.compile(r"\s*(?:[-*+\u2022\u2013]|\d+[.)])(?:\s+|$)(.*)")
_RULE = re.compile(r"([-*_=])\1{2,}")  # Without its spaces.
_LONG_TAGS = {"importance": "imp", "timestamp": "ts", "status": "st"}
_TAG_NAME = "|".join([*_LONG_TAGS, *_LONG_TAGS.values()])
_TAGGED = re.compile(rf"\[\s*(?:{_TAG_NAME})\s*[:=]", re.IGNORECASE)
_TAG = re.compile(rf"({_TAG_NAME})\s*[:=]\s*([^\s,]+)[\s,]*", re.IGNORECASE)
_VERSION = re.compile(r"<!--\s*schema_version\s*:?(.*?)-->", re.IGNORECASE)
_HEADING = re.compile(r"#{1,6}(?!#)(.*)")
_NUMBER = re.compile(r"\d+\.?\d*|\.\d+")
_FORM = "- [imp:0.50 ts:- st:current] text"
_EMPTY = "(none)"
_MOST_QUOTED = 60
_MOST_LEVELS = 20


def _letters(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


_SECTIONS = {_letters(name): key for key, title in TITLES.items() for name in (key, title)}


@dataclass
class _Bullet:
    """A bullet, with the bullets that are indented under it."""

    indent: int
    entry: MemoryEntry
    items: list["_Bullet"] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The bullet and its items on one line: `Keep cold: milk; fruit (pears; plums)`."""
        own = self.entry.content
        return f"{own.removesuffix(':')}: {self._listed}" if self.items else own

    @property
    def _listed(self) -> str:
        return "; ".join(
            f"{item.entry.content.removesuffix(':')} ({item._listed})" if item.items else item.text
            for item in self.items
        )

    def holds(self, indent: int) -> bool:
        """Whether this indent nests under it: two more spaces, or one after a colon."""
        return indent - self.indent >= (1 if self.entry.content.endswith(":") else 2)


class _MarkdownReader:
    """Takes the lines of MEMORY.md in order. `items` has one for each entry."""

    def __init__(self, by_hand: bool) -> None:
        self.items: list[_Bullet] = []
        self._by_hand = by_hand
        self._section = ""
        self._open: list[_Bullet] = []  # The last bullet, after those that it is nested in.

    def take(self, line: str) -> None:
        text = line.lstrip()
        indent = len(line[: -len(text)].expandtabs(4))
        if _RULE.fullmatch("".join(text.split())):
            self._open = []
        elif self._section and (exact := _EXACT.fullmatch(line)):
            importance, timestamp, status, content = exact.groups()
            self._add(_Bullet(0, _entry(self._section, content, importance, timestamp, status)))
        elif bullet := _BULLET.fullmatch(line):
            self._take_bullet(indent, bullet[1])
        elif self._open and self._open[0].holds(indent) and not text.startswith(("#", "<!--")):
            self._continue(indent, text)
        else:
            self._section, self._open = _section_after(text, self._section), []

    def _take_bullet(self, indent: int, text: str) -> None:
        while self._open and not self._open[-1].holds(indent):
            self._open.pop()
        if not text or (text.casefold() == _EMPTY and not self._open):
            return
        item = _Bullet(indent, _hand_written(self._section, text))
        is_tagged = _TAGGED.match(text)
        if self._open and is_tagged and self._open[-1].entry.content.endswith(":"):
            raise ValueError("an item of a nested list has no tags; give them to its first line")
        if not self._open or is_tagged:
            self._add(item)
        elif len(self._open) == _MOST_LEVELS:
            raise ValueError(f"nested deeper than the limit of {_MOST_LEVELS} levels")
        else:
            self._open[-1].items.append(item)
            self._open.append(item)

    def _continue(self, indent: int, text: str) -> None:
        """Append an indented line without a bullet to the bullet that it stands under."""
        item = next(item for item in reversed(self._open) if item.holds(indent))
        item.entry = replace(item.entry, content=f"{item.entry.content} {text}")

    def _add(self, item: _Bullet) -> None:
        if self._by_hand:
            _check_range(item.entry)
        self.items.append(item)
        self._open = [item]


def parse_markdown(text: str, name: str, *, by_hand: bool = False) -> list[MemoryEntry]:
    """Parse MEMORY.md. `by_hand` refuses an importance or status that no operation gives."""
    reader = _MarkdownReader(by_hand)
    for number, line in _lines(text):
        try:
            reader.take(line)
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
    return [replace(item.entry, content=item.text) for item in reader.items]


def parse_archive(text: str, name: str, *, by_hand: bool = False) -> list[MemoryEntry]:
    entries = []
    for number, line in _lines(text):
        try:
            entries.append(_archived(json.loads(line)))
            if by_hand:
                _check_range(entries[-1])
        except (json.JSONDecodeError, RecursionError):
            raise InputError(f"{name}, line {number}: {_quoted(line)} is not JSON") from None
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from None
    return entries


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, numbered as in an editor, unlike by `splitlines`."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if kept := line.removeprefix("\ufeff").rstrip():
            yield number, kept


def _section_after(line: str, section: str) -> str:
    """The section after a line with no entry: the header, a heading, or `(none)`."""
    if version := _VERSION.search(line):
        if (found := version[1].strip()) != SCHEMA_VERSION:
            raise ValueError(
                f"this release reads schema_version {SCHEMA_VERSION}, not {_quoted(found)}"
            )
        line = (line[: version.start()] + line[version.end() :]).strip()
    if heading := _HEADING.fullmatch(line):
        title = _letters(heading[1])
        if title in ("memory", "memorymd"):
            return section
        if title not in _SECTIONS:
            titles = "; ".join(TITLES.values())
            raise ValueError(f"{_quoted(line)} is not a section. The sections are: {titles}")
        return _SECTIONS[title]
    if line and line.casefold() != _EMPTY:
        raise ValueError(f"{_quoted(line)} is not an entry. An entry is one line that starts '- '")
    return section


def _hand_written(section: str, text: str) -> MemoryEntry:
    """Parse a bullet with any of the three tags, in any order and letter case."""
    if not section:
        raise ValueError(f"{_quoted(text)} stands before the first section heading")
    tags: dict[str, str] = {}
    if _TAGGED.match(text):
        inside, bracket, content = text[1:].partition("]")
        pairs = _TAG.findall(inside)
        tags = {_LONG_TAGS.get(key.lower(), key.lower()): value for key, value in pairs}
        if not bracket or _TAG.sub("", inside).strip() or len(tags) < len(pairs):
            raise ValueError(f"the tags of {_quoted(text)} are not of the form '{_FORM}'")
        text = content.lstrip()
    importance = tags.get("imp", str(DEFAULT_IMPORTANCE))
    return _entry(section, text, importance, tags.get("ts", "-"), tags.get("st", CURRENT))


def _entry(section: str, content: str, importance: str, timestamp: str, status: str) -> MemoryEntry:
    if not (_NUMBER.fullmatch(importance) and math.isfinite(float(importance))):
        raise ValueError(f"the importance {_quoted(importance)} is not a number such as 0.50")
    if status.lower() in (CURRENT, STALE):
        status = status.lower()
    elif not re.fullmatch(r"\w+", status):
        raise ValueError(f"the status {_quoted(status)} is not a word such as current or stale")
    timestamp = "" if timestamp == "-" else timestamp
    return MemoryEntry(section, unescape(content), float(importance), timestamp, status)


def _check_range(entry: MemoryEntry) -> None:
    if entry.importance > 1:
        raise ValueError(f"the importance {entry.importance:g} is not from 0 to 1, as 0.90 is")
    if entry.status not in (CURRENT, STALE):
        raise ValueError(f"the status {_quoted(entry.status)} is neither {CURRENT} nor {STALE}")


def _archived(value: object) -> MemoryEntry:
    keys = sorted(each.name for each in fields(MemoryEntry))
    if not isinstance(value, dict) or sorted(value) != keys:
        raise ValueError(f"an archived entry is an object with the keys {', '.join(keys)}")
    importance = value.pop("importance")
    if type(importance) not in (int, float) or not 0 <= importance < 1e300:
        raise ValueError(f"the importance {_quoted(str(importance))} is not a number such as 0.5")
    for key, text in value.items():
        if not isinstance(text, str):
            raise ValueError(f"the {key} must be a string")
    if value["section"] not in TITLES:
        raise ValueError(f"{_quoted(value['section'])} is not one of {', '.join(TITLES)}")
    value["content"] = unescape(value["content"])
    return MemoryEntry(**value, importance=float(importance))


def _quoted(text: str) -> str:
    return repr(text if len(text) <= _MOST_QUOTED else f"{text[:_MOST_QUOTED]}...")
