"""Splits a memory of any format into statements: the names that stand together, and when."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sbench_ros.core.dialogue import MemoryEvent
from sbench_ros.core.name_matching import fold, plurals

_BETWEEN_STATEMENTS = re.compile(r"[.;]\s|[|}\n]")
_DENIAL = re.compile(r"\b(not|no|never|stale|until|failed)\b|n't|\?")


@dataclass(frozen=True)
class Statement:
    """A sentence or a record of a memory."""

    line: str
    names: tuple[str, ...]  # In the order of the text.
    is_denied: bool
    stamp: int | None  # Of the context's write. None if it was written or looked up later.

    def has(self, names: Iterable[str]) -> bool:
        return not set(self.names).isdisjoint(names)

    def last(self, names: Iterable[str]) -> str:
        """The one of these names that comes last, if any."""
        wanted = set(names)
        return next((name for name in reversed(self.names) if name in wanted), "")


def statements_of(
    lines: Sequence[str], names: Iterable[str], written: Mapping[str, int]
) -> Iterator[Statement]:
    """Find whole names and their plurals. A longer name hides those that are a part of it."""
    known = sorted(set(filter(None, names)))
    spelled = {plural: name for name in known for plural in plurals(fold(name))}
    spelled |= {fold(name): name for name in known}
    pattern = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    find = re.compile(rf"\b(?:{pattern})\b").findall
    for line in lines:
        stamp = written.get(line_key(line))
        for part in map(fold, _BETWEEN_STATEMENTS.split(line)):
            found = tuple(spelled[spelling] for spelling in find(part))
            yield Statement(line, found, bool(_DENIAL.search(part)), stamp)


def line_key(line: str) -> str:
    return hashlib.blake2b(line.encode(errors="replace"), digest_size=5).hexdigest()


def stamps_of(writes: Iterable[MemoryEvent]) -> dict[str, int]:
    """For each line that these writes left in the memory, the stamp of the first that added it."""
    stamps: dict[str, int] = {}
    for write in writes:
        added = [line for part in write.added for line in part.split("\n")]
        for line in {line for part in write.removed for line in part.split("\n")} - set(added):
            stamps.pop(line, None)
        stamps = dict.fromkeys(added, write.stamp) | stamps
    return stamps
