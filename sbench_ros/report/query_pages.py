"""The page of each query, with its twin beside it."""

import hashlib
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

from sbench_ros.core import topics
from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report import route, timeline
from sbench_ros.report.comparison import Comparison, ReportedRun, Series
from sbench_ros.report.expected import ExpectedOutcome, checks
from sbench_ros.report.failures import MEANINGS
from sbench_ros.report.html import encoded, render
from sbench_ros.report.overview import Links
from sbench_ros.scoring.diagnosis import Diagnosis
from sbench_ros.scoring.row import Row
from sbench_ros.storage.recording import BagError, Recording, read_recording
from sbench_ros.storage.stored_run import id_of, result_of
from sbench_ros.storage.unit_folder import UnitFolder

SeriesRow = tuple[Series, Row]
_RECENT = 16


@dataclass(frozen=True)
class QueryPage:
    """One query. The timelines, the memory and the route are HTML."""

    row: Row
    result: str
    cause: str
    diagnosis: Diagnosis
    error: str
    replay: str = ""
    gaps: Sequence[str] = ()
    requests: Sequence[str] = ()
    checks: Sequence[ExpectedOutcome] = ()
    parts: dict[str, str] = field(default_factory=dict)


def choose(comparison: Comparison, most: int | None, patterns: Sequence[str]) -> list[SeriesRow]:
    """Those that match a pattern, then failures, then the rest, evenly over arms and causes."""
    queues: dict[tuple[bool, Series, str, str], list[SeriesRow]] = defaultdict(list)
    named = []
    for series in comparison.series:
        for row in series.rows:
            if any(matches(row, pattern) for pattern in patterns):
                named.append((series, row))
            else:
                cause = series.source.cause_of(row)
                queues[bool(cause), series, cause, row.family].append((series, row))
    others = [
        query
        for failed in (True, False)
        for turn in zip_longest(*(queue for key, queue in queues.items() if key[0] == failed))
        for query in turn
        if query
    ]
    return named + others[:most]


def matches(row: Row, pattern: str) -> bool:
    return id_of(row) == pattern or fnmatchcase(id_of(row), pattern)


class QueryPageWriter:
    """Writes pages into a folder. They share one copy of each frame."""

    def __init__(self, comparison: Comparison, folder: Path) -> None:
        self._comparison, self._folder = comparison, folder
        self._rows = {(s, id_of(row)): row for s in comparison.sources for row in s.run.rows}
        self._frames: set[str] = set()
        self.problems: list[str] = []
        # Twins, and the queries of one context, are written one after another.
        self._story = lru_cache(_RECENT)(self._tell)
        self._context = lru_cache(_RECENT)(self._read_context)

    def write(self, queries: Sequence[SeriesRow], back: str) -> Links:
        """`back` is the main page's address, from the pages."""
        links = {(s.source, id_of(row)): self._file(s.source, row) for s, row in queries}
        for name in ("queries", "frames"):
            (self._folder / name).mkdir()

        def neighbours(query: SeriesRow) -> tuple[int, str, int, str, str]:
            series, row = query
            pair = min(row.episode, row.twin or row.episode)
            return (
                self._comparison.sources.index(series.source),
                row.arm,
                row.repeat,
                pair,
                row.query,
            )

        for series, row in sorted(queries, key=neighbours):
            source, twin = series.source, f"{row.twin}/{row.arm}/{row.repeat}/{row.query}"
            stories = [self._story(source, id_of(row))]
            if row.twin and (source, twin) in self._rows:
                stories.append(self._story(source, twin))
            page = render(
                "query",
                label=series.label,
                stories=stories,
                twin_link=links.get((source, twin)),
                meanings=MEANINGS,
                back=back,
            )
            (self._folder / "queries" / links[source, id_of(row)]).write_bytes(encoded(page))
        return links

    def _file(self, source: ReportedRun, row: Row) -> str:
        """The hash keeps apart ids that differ only in case, or in letters that are left out."""
        name = id_of(row)
        plain = "".join(c if c.isascii() and c.isalnum() else "-" for c in name)[:100]
        digest = hashlib.sha256(encoded(f"{self._comparison.sources.index(source)}/{name}"))
        return f"{plain}-{digest.hexdigest()[:8]}.html"

    def _keep(self, jpeg: bytes) -> str:
        name = f"frames/{hashlib.sha256(jpeg).hexdigest()[:20]}.jpg"
        if name not in self._frames:
            self._frames.add(name)
            (self._folder / name).write_bytes(jpeg)
        return f"../{name}"

    def _tell(self, source: ReportedRun, name: str) -> QueryPage:
        run, row = source.run, self._rows[source, name]
        diagnosis = source.diagnosis(row)
        error = without_url_secrets(row.error or "")
        story = QueryPage(row, result_of(row), source.cause_of(row), diagnosis, error)
        parts, gaps = self._context(run.context_folder(row), story.result == "failure")
        if row.status == "error":
            return replace(story, parts=parts, gaps=gaps)
        damage = list(
            filter(None, map(run.damage, (run.context_folder(row), run.query_folder(row))))
        )
        self.problems += damage
        gaps = [*gaps, *damage]
        wanted = (*timeline.TOPICS, *route.TOPICS)
        recording, gap = self._read(run.query_folder(row), wanted, story.result == "failure")
        story = replace(story, parts=parts, gaps=[*gaps, *gap])
        if recording is None:
            return story
        parts = parts | {"query": self._timeline(recording)}
        story = replace(
            story, parts=parts, replay=shlex.join(["sbench", "replay", str(run.path), name])
        )
        try:
            return _with_query(story, recording)
        except BagError as error:
            problem = str(error)
        except (LookupError, ValueError, ArithmeticError) as error:
            problem = f"{recording.path} is corrupt: its messages disagree ({error!r})"
        self.problems.append(problem)
        return replace(story, gaps=list(dict.fromkeys([*story.gaps, problem])))

    def _read_context(self, folder: Path, is_needed: bool) -> tuple[dict[str, str], list[str]]:
        recording, gaps = self._read(folder, timeline.TOPICS, is_needed)
        parts = {"context": self._timeline(recording)} if recording else {}
        try:
            files = [f for f in UnitFolder(folder).read_memory() if f.name != "memory.json"]
        except OSError:
            return parts, gaps
        frames = [(self._keep(f.data), f.name) for f in files if f.name.endswith(".jpg")]
        texts = {
            file.name: file.data.decode("utf-8", "backslashreplace")
            for file in files
            if file.data and not file.name.endswith(".jpg")
        }
        return parts | {"memory": render("memory", frames=frames, texts=texts)}, gaps

    def _read(
        self, folder: Path, wanted: Iterable[str], is_needed: bool
    ) -> tuple[Recording | None, list[str]]:
        """A run may keep only its failures' bags, so only those are missed."""
        bag = UnitFolder(folder).bag
        if not is_needed and not bag.exists():
            return None, [f"{bag} was not kept."]
        try:
            recording = read_recording(bag, wanted)
        except BagError as problem:
            self.problems.append(str(problem))
            return None, [str(problem)]
        gaps = [recording.damage] if recording.damage else []
        self.problems += gaps
        return recording, gaps

    def _timeline(self, recording: Recording) -> str:
        return render("timeline", moments=timeline.moments(recording, self._keep))


def _with_query(story: QueryPage, recording: Recording) -> QueryPage:
    unit = recording.unit
    if unit.query is None:
        raise BagError(f"{recording.path} does not hold a query")
    drawn = route.route(unit.scene_spec.layout, unit.query.expect, recording)
    states = [] if recording.damage else recording.of(topics.STATE)
    return replace(
        story,
        requests=[request.text for request in unit.query.requests],
        checks=list(checks(unit.query.expect, story.row, states)),
        parts=story.parts | {"route": render("route", route=drawn)},
    )
