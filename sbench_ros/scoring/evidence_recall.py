"""Evidence recall, and the cause of a failure in a life: both from the stamps that were shown."""

from collections.abc import Collection
from dataclasses import dataclass

from sbench_ros.episodes.resolved import ResolvedQuery
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.diagnosis import Cause

_UNDECIDED = "The stamps do not show whether the evidence was written. `sbench diagnose` can tell."


@dataclass(frozen=True)
class RecallRow:
    """Whether one arm showed one query's evidence within a budget. None if it gave no stamps."""

    suite: str
    house: str
    episode: str
    query: str
    ability: str | None
    arm: str
    budget: int
    recalled: bool | None


def was_recalled(query: ResolvedQuery, shown: Collection[int]) -> bool | None:
    """Whether all its evidence is among these stamps. None without evidence, or without stamps."""
    if not (shown and query.evidence and query.evidence.stamps):
        return None
    return set(query.evidence.stamps) <= set(shown)


def cause_by_stamps(case: ScoredQuery) -> tuple[Cause | None, str]:
    """Whether the evidence was not written or not applied, with the grounds.

    A line that a model wrote at the right time need not hold the evidence, so it proves nothing.
    """
    reads, report = case.trace.reads, case.unit.context_report
    if not (reads and case.query.evidence):
        return None, _UNDECIDED
    if not any(read.lines or read.has_more or read.has_pictures for read in reads):
        return "write", "The memory was empty."
    needed, written = set(case.query.evidence.stamps), set(report.written.values())
    shown = {stamp for read in reads if not read.has_acted for stamp in read.stamps}
    is_verbatim = "writer" not in report.usage
    if shown and needed <= written and not needed <= shown and reads[0].has_more:
        return "read", "Memory holds lines from the evidence's steps, which were not recalled."
    if is_verbatim and needed <= shown:
        return "read", "Every step of the evidence was shown."
    if is_verbatim and shown and written and not needed <= written | shown:
        return "write", "Nothing was written at a step of the evidence."
    return None, _UNDECIDED
