"""The memory that the planner was shown for each request."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sbench_ros.core.dialogue import MemoryRead


@dataclass(frozen=True)
class ShownMemory:
    """The memory shown for one request."""

    lines: tuple[str, ...]  # In its first prompt, or looked up before its first skill.
    later: tuple[str, ...] = ()  # Looked up after that.
    has_pictures: bool = False
    has_more: bool = False  # Some was not recalled, or is behind a tool that was not used.
    has_graph: bool = False  # A tool on offer tells where things have been seen.


def shown_for(reads: Iterable[MemoryRead]) -> list[ShownMemory]:
    """The memory shown for each request that the planner got, in order."""
    shown: dict[int, ShownMemory] = {}
    for read in reads:
        if not (read.is_lookup or read.observation in shown):
            flags = (read.has_pictures, read.has_more, read.has_graph)
            shown[read.observation] = ShownMemory(read.lines, (), *flags)
        # A later recall holds what the agent has done since, which cannot have misled it.
        elif read.is_lookup and (before := shown.get(read.observation)):
            shown[read.observation] = replace(
                before,
                lines=before.lines if read.has_acted else before.lines + read.lines,
                later=before.later + read.lines if read.has_acted else before.later,
                has_more=before.has_more and read.has_more,
            )
    return list(shown.values())
