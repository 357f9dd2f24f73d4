"""A life as one query's page shows it, for templates/life.html.j2 to draw."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from sbench_ros.core import topics
from sbench_ros.episodes.calendar import weekday
from sbench_ros.report.life_steps import LifeStep, LifeSteps
from sbench_ros.report.timeline import Keep, TimelineEntry, shortened
from sbench_ros.storage.recording import Recording

_MOST_EVIDENCE = 40
_MOST_RIVALS = 15
_LETTERS_A_STEP = 600  # Of what memory wrote. What was said is never cut.
_LETTERS_SHOWN = 12_000
_PLACES = 250  # Across the strip. Stamps that share one share a mark.
_MOST_LABELS = 7
_MOST_DAY_LINES = 60


@dataclass(frozen=True)
class Lane:
    """A row of the strip. Each mark is a start and a width, in shares of the life."""

    kind: str
    name: str
    count: int
    marks: Sequence[tuple[float, float]]


@dataclass(frozen=True)
class LifeTimeline:
    """A query's view of its life. Of many steps, `evidence` and `rivals` have the latest."""

    steps: int
    lanes: Sequence[Lane]
    day_lines: Sequence[float]
    labels: Sequence[tuple[float, str]]
    evidence: Sequence[LifeStep]
    rivals: Sequence[LifeStep]
    shown: Collection[int]  # At the first decision.
    looked_up: Collection[int]
    lines: TimelineEntry | None  # What was shown at the first decision.


def life_timeline(life: LifeSteps, query: Recording, keep: Keep) -> LifeTimeline:
    """Raises `BagError`."""
    asked, layout = query.unit.query, query.unit.scene_spec.layout
    assert asked
    evidence = asked.evidence.stamps if asked.evidence else ()
    rivals = asked.evidence.rival_stamps if asked.evidence else ()
    about = [layout.object_id(name) for name in (*asked.expect.targets, *asked.expect.untouched)]
    steps, reads = len(life.days), query.of(topics.MEMORY_READ)
    # A query's own steps have stamps too, which are beyond the life's.
    shown = {stamp for read in reads[:1] for stamp in read.stamps if stamp <= steps}
    later = {stamp for read in reads[1:] for stamp in read.stamps if stamp <= steps} - shown
    lanes = [
        _lane("needed", "Evidence", evidence, steps),
        _lane("rival", "Rivals", rivals, steps),
        _lane("shown", "Shown", shown, steps),
        *([_lane("later", "Shown later", later, steps)] if later else []),
    ]
    lines = None
    if reads:
        quotes = [("plain", line) for line in reads[0].lines]
        whole = TimelineEntry("recalled", f"{len(quotes):,} lines", quotes)
        (lines,) = shortened([whole], _LETTERS_SHOWN)
    in_full = [life.step(stamp, about, keep) for stamp in evidence[-_MOST_EVIDENCE:]]
    return LifeTimeline(
        steps,
        lanes,
        *_axis(life),
        evidence=[replace(s, entries=shortened(s.entries, _LETTERS_A_STEP)) for s in in_full],
        rivals=[life.step(stamp, about, None) for stamp in rivals[-_MOST_RIVALS:]],
        shown=shown,
        looked_up=later,
        lines=lines,
    )


def _lane(kind: str, name: str, stamps: Collection[int], steps: int) -> Lane:
    places = min(steps, _PLACES)
    runs = _runs(sorted({(stamp - 1) * places // steps for stamp in stamps}))
    return Lane(kind, name, len(stamps), [(at / places, wide / places) for at, wide in runs])


def _runs(ascending: Iterable[int]) -> list[tuple[int, int]]:
    """The start and the length of each run of consecutive numbers."""
    runs: list[tuple[int, int]] = []
    for number in ascending:
        start, length = runs.pop() if runs and sum(runs[-1]) == number else (number, 0)
        runs.append((start, length + 1))
    return runs


def _axis(life: LifeSteps) -> tuple[list[float], list[tuple[float, str]]]:
    """Where days begin, and the labels: of days, or in a single day of times or else stamps."""
    steps = len(life.days)
    starts = [(i, day) for i, day in enumerate(life.days) if day and life.days[i - 1 : i] != [day]]
    if len(starts) < 2:
        marked = sorted({steps * quarter // 4 for quarter in range(4)})
        labels = [(i / steps, life.times[i].rpartition(", ")[2] or f"t={i + 1}") for i in marked]
        return [x for x, _ in labels], labels
    every = 1 if len(starts) <= _MOST_LABELS else math.ceil(len(starts) / (_MOST_LABELS - 2))
    every = 7 * math.ceil(every / 7) if every > 4 else every
    labels = [(i / steps, f"{weekday(day)[:3]} {day}") for i, day in starts[::every]]
    lined = starts if len(starts) <= _MOST_DAY_LINES else starts[::every]
    return [i / steps for i, _ in lined], labels
