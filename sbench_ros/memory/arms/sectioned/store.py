"""MEMORY.md and its archive: typed operations, consolidation, the cap and search."""

import heapq
import itertools
import re
from bisect import insort
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Self, get_args

from sbench_ros.core.files import read_text, write_atomically
from sbench_ros.memory.arms.sectioned.entry import (
    CURRENT,
    DEFAULT_IMPORTANCE,
    SCHEMA_VERSION,
    STALE,
    TITLES,
    MemoryEntry,
    Op,
    escape,
    unescape,
)
from sbench_ros.memory.arms.sectioned.parsing import parse_archive, parse_markdown

FILE = "MEMORY.md"
ARCHIVE_SUFFIX = ".archive.jsonl"
HIDDEN = "_({} lower-priority older memories hidden — use memory_search to recall.)_"

_HEADER = f"# {FILE}\n<!-- schema_version: {SCHEMA_VERSION} -->"
_TIMESTAMP = re.compile(r"\S*")


def check_operation(op: str, section: str, content: str, target: str | None) -> None:
    """Raises `ValueError` unless the operation has all that it needs."""
    if op not in get_args(Op):
        raise ValueError(f"the op {op!r} is not one of {', '.join(get_args(Op))}")
    if section not in TITLES:
        raise ValueError(f"the section {section!r} is not one of {', '.join(TITLES)}")
    if op != "delete" and not content:
        raise ValueError(f"{op} needs content")
    if op != "add" and not target:
        raise ValueError(f"{op} needs a target: the exact content of an entry")


class MemoryStore:
    """The entries of MEMORY.md and its archive.

    Entries are numbered in the order of insertion, and each is rendered once, so that an operation
    costs the same however many there are.
    """

    def __init__(
        self, entries: Iterable[MemoryEntry] = (), archive: Iterable[MemoryEntry] = ()
    ) -> None:
        self._entries: dict[int, MemoryEntry] = {}
        self._lines: dict[str, dict[int, str]] = {section: {} for section in TITLES}
        self._numbers: dict[tuple[str, str], list[int]] = {}
        self._doubled: set[tuple[str, str]] = set()
        self._counter = itertools.count()
        self._archive = list(archive)
        self._archive_lines = [f"{entry.archive_line}\n" for entry in self._archive]
        self._archive_written: tuple[Path, int] | None = None
        for entry in entries:
            self._put(next(self._counter), entry)

    @classmethod
    def parse(
        cls, markdown: str, archive: str = "", name: str = FILE, *, by_hand: bool = False
    ) -> Self:
        """Parse both texts, or raise `InputError` with the number of the first bad line.

        A stored memory keeps any importance and status, as in OpenRAL. One that a person gives is
        read `by_hand`: there, `imp:90` or `st:curent` is a slip that would change every rank.
        """
        return cls(
            parse_markdown(markdown, name, by_hand=by_hand),
            parse_archive(archive, name + ARCHIVE_SUFFIX, by_hand=by_hand),
        )

    @classmethod
    def read(cls, path: Path, *, by_hand: bool = True) -> Self:
        """Read the file, with the archive beside it if there is one."""
        beside = path.with_name(path.name + ARCHIVE_SUFFIX)
        archive = read_text(beside) if beside.exists() else ""
        return cls.parse(read_text(path), archive, str(path), by_hand=by_hand)

    @property
    def entries(self) -> list[MemoryEntry]:
        return list(self._entries.values())

    @property
    def archive(self) -> list[MemoryEntry]:
        return list(self._archive)

    def apply(
        self,
        op: str,
        section: str,
        content: str = "",
        target: str | None = None,
        importance: float = DEFAULT_IMPORTANCE,
        timestamp: str = "",
    ) -> str:
        """Apply one operation and consolidate. Returns what the model must be told: nothing,
        unless the target was missing. An invalid one raises `ValueError` and changes nothing."""
        check_operation(op, section, content, target)
        if not 0 <= importance <= 1:
            raise ValueError(f"the importance {importance} is not between 0 and 1")
        if not (timestamp.isprintable() and _TIMESTAMP.fullmatch(timestamp)):
            raise ValueError(f"the timestamp {timestamp!r} is not one word")
        timestamp = "" if timestamp == "-" else timestamp
        new = MemoryEntry(section, content, abs(float(importance)), timestamp)
        found = self._matches(section, target) if target and op != "add" else []
        if op == "supersede":
            found = [number for number in found if self._entries[number].status == CURRENT]
            for number in found:
                self._put(number, replace(self._entries[number], status=STALE))
        if op == "update" and found:
            self._add_to_archive(self._entries[found[0]])
            self._put(found[0], new)
        elif op != "delete":
            self._put(next(self._counter), new)
        elif found:
            self._retire(found[0])
        self._consolidate()
        return "" if found or op == "add" else _missing(op, section, target or "")

    def markdown(self) -> str:
        return "\n\n".join([_HEADER, *_sections(self._lines)]) + "\n"

    def archive_jsonl(self) -> str:
        return "".join(self._archive_lines)

    def context(self, cap: int | None = None) -> str:
        """What a prompt shows: the `cap` best entries in file order, and how many are hidden."""
        if cap is None or len(self._entries) <= cap:
            return "## MEMORY\n" + "\n\n".join(_sections(self._lines))
        shown: dict[str, dict[int, str]] = {section: {} for section in TITLES}
        for number in sorted(heapq.nlargest(cap, self._entries, lambda n: self._entries[n].rank)):
            section = self._entries[number].section
            shown[section][number] = self._lines[section][number]
        hidden = HIDDEN.format(len(self._entries) - cap)
        return "## MEMORY\n" + "\n\n".join([*_sections(shown), hidden])

    def search(self, query: str, section: str | None = None, limit: int = 5) -> list[MemoryEntry]:
        """Entries of the file and the archive that hold any word of the query, the most
        important first, then the latest."""
        words = query.lower().split()
        hits = (
            entry
            for entry in (*self._entries.values(), *self._archive)
            if section in (None, entry.section)
            and any(map(entry.content.lower().__contains__, words))
        )
        return heapq.nlargest(limit, hits, lambda entry: (entry.importance, entry.timestamp))

    def is_archived(self, hit: MemoryEntry) -> bool:
        """Whether a result of `search` is from the archive, even if the file has its equal."""
        return any(entry is hit for entry in self._archive)

    def write(self, path: Path) -> None:
        """Replace the file and its archive, each atomically and durably. The archive goes first,
        so a crash between the two leaves an entry in both rather than in neither."""
        archive = path.with_name(path.name + ARCHIVE_SUFFIX)
        state = (archive.absolute(), len(self._archive))
        if self._archive_written != state if archive.exists() else self._archive:
            write_atomically(archive, self.archive_jsonl().encode())
            self._archive_written = state
        write_atomically(path, self.markdown().encode())

    def _matches(self, section: str, target: str) -> list[int]:
        """The numbers of the entries with this content, which a model may give escaped."""
        exact = self._numbers.get((section, target))
        return list(exact or self._numbers.get((section, unescape(target)), []))

    def _put(self, number: int, entry: MemoryEntry) -> None:
        if number in self._entries:
            self._unindex(number)
        self._entries[number] = entry
        self._lines[entry.section][number] = entry.line
        key = entry.section, entry.content
        insort(same := self._numbers.setdefault(key, []), number)
        if len(same) > 1:
            self._doubled.add(key)

    def _unindex(self, number: int) -> None:
        key = self._entries[number].section, self._entries[number].content
        self._numbers[key].remove(number)
        if not self._numbers[key]:
            del self._numbers[key]

    def _add_to_archive(self, entry: MemoryEntry) -> None:
        self._archive.append(entry)
        self._archive_lines.append(f"{entry.archive_line}\n")

    def _retire(self, number: int) -> None:
        self._unindex(number)
        entry = self._entries.pop(number)
        del self._lines[entry.section][number]
        self._add_to_archive(entry)

    def _consolidate(self) -> None:
        """Archive all but the best of the entries that have one section and content."""
        losers: list[int] = []
        while self._doubled:
            same = self._numbers.get(self._doubled.pop(), [])
            best = max(same, key=lambda number: self._entries[number].rank, default=None)
            losers += [number for number in same if number != best]
        for number in sorted(losers):
            self._retire(number)


def _sections(lines: Mapping[str, Mapping[int, str]]) -> list[str]:
    return [
        f"## {title}\n" + ("\n".join(lines[section].values()) or "(none)")
        for section, title in TITLES.items()
    ]


def _missing(op: str, section: str, target: str) -> str:
    which = "current entry" if op == "supersede" else "entry"
    outcome = "Nothing was deleted" if op == "delete" else "The new content was added"
    return f"{op}: no {which} in {section} has the exact content `{escape(target)}`. {outcome}."
