"""The page of each query, with its twin beside it."""

import hashlib
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from sbench_ros.core import topics
from sbench_ros.core.secrets import without_url_secrets
from sbench_ros.report import route, timeline
from sbench_ros.report.account import account, sought
from sbench_ros.report.comparison import Comparison, ReportedRun
from sbench_ros.report.expected import ExpectedOutcome, checks
from sbench_ros.report.failures import MEANINGS
from sbench_ros.report.html import encoded, render
from sbench_ros.report.life_lengths import is_life
from sbench_ros.report.life_steps import LifeSteps
from sbench_ros.report.life_timeline import life_timeline
from sbench_ros.report.memory_size import in_bytes, size_of
from sbench_ros.report.other_arms import OtherArms
from sbench_ros.report.page_choice import SeriesRow
from sbench_ros.report.query_list import Links
from sbench_ros.scoring.diagnosis import Diagnosis
from sbench_ros.scoring.row import Row
from sbench_ros.storage.frames import FrameStore, MissingFrameError, digest_of, references_in
from sbench_ros.storage.memory_files import FOLDER
from sbench_ros.storage.recording import BagError, Recording, read_recording
from sbench_ros.storage.stored_run import id_of, result_of
from sbench_ros.storage.unit_folder import UnitFolder

_RECENT = 16
_TWINS = 2
_LETTERS_OF_MEMORY = 24_000  # In the timeline of a life's query.


@dataclass(frozen=True)
class QueryPage:
    """One query. The timelines, the memory and the route are HTML."""

    row: Row
    result: str
    cause: str
    diagnosis: Diagnosis
    error: str
    account: Sequence[str]
    replay: str = ""
    gaps: Sequence[str] = ()
    requests: Sequence[str] = ()
    asked_at: str = ""
    checks: Sequence[ExpectedOutcome] = ()
    parts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Life:
    """What the queries of one life share. `steps` is None if its bag cannot be read."""

    steps: LifeSteps | None
    size: str
    gaps: Sequence[str]


class QueryPageWriter:
    """Writes pages into a folder. They share one copy of each frame."""

    def __init__(self, comparison: Comparison, folder: Path) -> None:
        self._comparison, self._folder = comparison, folder
        self._rows = {(s, id_of(row)): row for s in comparison.sources for row in s.run.rows}
        self._frames: set[str] = set()
        self._store = FrameStore(folder.parents[1])  # That of the run, if the report is in one.
        self.problems: list[str] = []
        # Twins, and the queries of one context, are written one after another.
        self._page = lru_cache(_RECENT)(self._build_page)
        self._context = lru_cache(_RECENT)(self._read_context)
        self._life = lru_cache(_TWINS)(self._read_life)

    def write(self, queries: Sequence[SeriesRow], back: str) -> Links:
        """Write the queries' pages. `back` is the main page's address, from those pages."""
        links = {(s.source, id_of(row)): self._file(s.source, row) for s, row in queries}
        for name in ("queries", "frames"):
            (self._folder / name).mkdir()

        def neighbours(query: SeriesRow) -> tuple[int, str, int, str, str]:
            series, row = query
            pair = min(row.episode, row.twin or row.episode)
            run = self._comparison.sources.index(series.source)
            return run, row.arm, row.repeat, pair, row.query

        arms = OtherArms(self._comparison, links, back)
        for series, row in sorted(queries, key=neighbours):
            source, twin = series.source, f"{row.twin}/{row.arm}/{row.repeat}/{row.query}"
            pages = [self._page(source, id_of(row))]
            if row.twin and (source, twin) in self._rows:
                pages.append(self._page(source, twin))
            html = render(
                "query",
                label=series.label,
                stories=pages,
                twin_link=links.get((source, twin)),
                arms=arms.of(row),
                file=links[source, id_of(row)],
                meanings=MEANINGS,
                back=back,
            )
            (self._folder / "queries" / links[source, id_of(row)]).write_bytes(encoded(html))
        return links

    def _file(self, source: ReportedRun, row: Row) -> str:
        """A page's file name. A hash keeps apart ids that differ in case or in omitted letters."""
        name = id_of(row)
        plain = "".join(c if c.isascii() and c.isalnum() else "-" for c in name)[:100]
        digest = hashlib.sha256(encoded(f"{self._comparison.sources.index(source)}/{name}"))
        return f"{plain}-{digest.hexdigest()[:8]}.html"

    def _store_frame(self, jpeg: bytes) -> str:
        name = f"frames/{(digest := digest_of(jpeg))[:20]}.jpg"
        if name not in self._frames:
            self._frames.add(name)
            try:  # A hard link takes no room, and the report can still be moved by itself.
                (self._folder / name).hardlink_to(self._store.path_of(digest))
            except OSError:
                (self._folder / name).write_bytes(jpeg)
        return f"../{name}"

    def _build_page(self, source: ReportedRun, name: str) -> QueryPage:
        run, row = source.run, self._rows[source, name]
        diagnosis = source.diagnosis(row)
        error = without_url_secrets(row.error or "")
        cause, account_without_bag = source.cause_of(row), account(None, row, ())
        page = QueryPage(row, result_of(row), cause, diagnosis, error, account_without_bag)
        parts: dict[str, str] = {}
        gaps: list[str] = []
        folders = [run.query_folder(row)]
        if not is_life(row):
            parts, gaps = self._context(run.context_folder(row), page.result == "failure")
            folders.insert(0, run.context_folder(row))
        if row.status == "error":
            return replace(page, parts=parts, gaps=gaps)
        damage = list(filter(None, map(run.damage, folders)))
        self.problems += damage
        gaps = [*gaps, *damage]
        wanted = (*timeline.TOPICS, *route.TOPICS)
        recording, gap = self._read(run.query_folder(row), wanted, page.result == "failure")
        page = replace(page, parts=parts, gaps=[*gaps, *gap])
        if recording is None:
            return page
        replay = shlex.join(["sbench", "replay", str(run.path), name])
        told = self._timeline(recording, is_of_life=is_life(row))
        page = replace(page, parts=parts | {"query": told}, replay=replay)
        try:
            page = _with_query(page, recording)
            return self._with_life(page, source, recording) if is_life(row) else page
        except MissingFrameError as error:
            problem = f"{run.path}: {error.strerror}"
        except BagError as error:
            problem = str(error)
        except (LookupError, ValueError, ArithmeticError) as error:
            problem = f"{recording.path} is corrupt: its messages disagree ({error!r})"
        self.problems.append(problem)
        return replace(page, gaps=list(dict.fromkeys([*page.gaps, problem])))

    def _with_life(self, page: QueryPage, source: ReportedRun, query: Recording) -> QueryPage:
        folder = source.run.context_folder(page.row)
        life, store = self._life(source, folder), FrameStore(folder)
        page = replace(page, gaps=[*page.gaps, *life.gaps])
        if life.steps is None:
            return page

        def keep(frame: bytes) -> str:
            digest = next(iter(references_in(frame)), None)
            return self._store_frame(store.read(digest) if digest else frame)

        found = life_timeline(life.steps, query, keep)
        html = render("life", life=found, size=life.size, memory=folder / FOLDER)
        return replace(page, parts=page.parts | {"life": html})

    def _read_life(self, source: ReportedRun, folder: Path) -> _Life:
        """Read a life's bag. Of its frames, only those that a page shows are checked."""
        try:
            steps = LifeSteps(UnitFolder(folder).bag)
            damage = steps.damage
        except BagError as problem:
            steps, damage = None, str(problem)
        gaps = list(filter(None, (source.run.damage(folder, frames=False), damage)))
        self.problems += gaps
        return _Life(steps, in_bytes(size.total) if (size := size_of(folder)) else "", gaps)

    def _read_context(self, folder: Path, is_needed: bool) -> tuple[dict[str, str], list[str]]:
        recording, gaps = self._read(folder, timeline.TOPICS, is_needed)
        parts = {"context": self._timeline(recording)} if recording else {}
        try:
            files = [f for f in UnitFolder(folder).read_memory() if f.name != "memory.json"]
        except OSError:
            return parts, gaps
        frames = [(self._store_frame(f.data), f.name) for f in files if f.name.endswith(".jpg")]
        texts = {
            file.name: file.data.decode("utf-8", "backslashreplace")
            for file in files
            if file.data and not file.name.endswith(".jpg")
        }
        return parts | {"memory": render("memory", frames=frames, texts=texts)}, gaps

    def _read(
        self, folder: Path, wanted: Iterable[str], is_needed: bool
    ) -> tuple[Recording | None, list[str]]:
        """A unit's recording and its gaps. A run may keep only failures' bags, the needed ones."""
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

    def _timeline(self, recording: Recording, *, is_of_life: bool = False) -> str:
        if not is_of_life:
            return render("timeline", moments=timeline.moments(recording, self._store_frame))
        # What was shown at the first decision is beside the life's evidence.
        first = next((m for m in recording.messages if m.topic == topics.MEMORY_READ), None)
        rest = replace(recording, messages=tuple(m for m in recording.messages if m is not first))
        moments = timeline.moments(rest, self._store_frame)
        return render("timeline", moments=timeline.shortened(moments, _LETTERS_OF_MEMORY))


def _with_query(page: QueryPage, recording: Recording) -> QueryPage:
    unit = recording.unit
    if unit.query is None:
        raise BagError(f"{recording.path} does not hold a query")
    expect = unit.query.expect
    drawn = route.route(unit.scene_spec.layout, expect, sought(expect, page.row), recording)
    states = [] if recording.damage else recording.of(topics.STATE)
    return replace(
        page,
        requests=[request.text for request in unit.query.requests],
        asked_at=unit.query.time,
        account=account(expect, page.row, states),
        checks=list(checks(expect, page.row, states)),
        parts=page.parts | {"route": render("route", route=drawn)},
    )
