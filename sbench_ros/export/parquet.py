"""Exports a run's contexts, requests, frames and answers as Parquet.

A key is a hash of inputs alone, and rows are in the order of their keys. So neither tells anything
of an episode's name, its answer or its place in the suite.
"""

import hashlib
import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sbench_ros.core import topics
from sbench_ros.core.errors import InputError
from sbench_ros.core.parallel import tracked
from sbench_ros.export._answers import answer_row
from sbench_ros.export._card import Provenance, write_card
from sbench_ros.export._inputs import TableRow, UsedFrames, context_rows, request_row
from sbench_ros.export._schemas import FORMAT, TABLES
from sbench_ros.export._stored_units import scored_rows, sound_bag
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.success import SCORING
from sbench_ros.storage.frames import MissingFrameError
from sbench_ros.storage.recording import BagError, LazyMessages, Recording, read_lazily
from sbench_ros.storage.run_summary import read_run_summary
from sbench_ros.storage.stored_run import StoredRun

_ROWS_IN_A_GROUP = 100  # As many as the Hugging Face Hub wants for images.
_KEY_DIGITS = 20
_READ = (topics.PROMPT, topics.OBSERVATION)


def export_parquet(run: StoredRun, folder: Path, split: str) -> Iterator[str]:
    """Write the tables and their data card into an empty folder, and yield lines for the user.

    Raises `InputError` if a query that was scored has no whole bag with any arm.
    """
    episodes: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in scored_rows(run):
        episodes[row.episode][row.query].append(row)
    if not episodes:
        raise InputError(f"{run.path} has no scored query to export")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        tables = _Tables(run, Path(scratch))
        for queries in tracked(episodes.values(), len(episodes), "Reading bags"):
            tables.add_episode(list(queries.values()))
        counts = tables.write(folder)
    failed = {(row.episode, row.query) for row in run.rows} - tables.request_keys.keys()
    summary = read_run_summary(run.path)
    is_unfinished = summary.missing > 0 if summary else run.manifest.has_hashes
    write_card(
        folder,
        "parquet",
        tables.provenance,
        format=FORMAT,
        split=split,
        tables=TABLES,
        counts=counts,
        contexts=len(tables.contexts),
        is_partial=bool(failed or is_unfinished or run.problems or run.manifest.subset),
    )
    if failed:
        yield f"Queries left out, as they ended in error with every arm: {len(failed)}."
    if is_unfinished:
        yield "The run has not finished, so queries may be missing."
    yield (
        f"Contexts: {len(tables.contexts):,}, in {counts['contexts']:,} steps. "
        f"Requests: {counts['requests']:,}. Frames: {counts['frames']:,}."
    )


class _Tables:
    """Collects rows. Inputs wait in scratch files, since their keys decide their order."""

    def __init__(self, run: StoredRun, scratch: Path) -> None:
        self.provenance = Provenance(run)
        self.contexts: set[str] = set()
        self.request_keys: dict[tuple[str | None, str], str] = {}  # By episode and query.
        self._run, self._scratch, self._frames = run, scratch, UsedFrames(scratch, run.path)
        self._alike: Counter[str] = Counter()

    def add_episode(self, queries: Sequence[Sequence[Row]]) -> None:
        """Add an episode, given each query's rows. Every arm was sent the same, so one will do."""
        run = self._run
        units = dict.fromkeys(run.context_folder(row) for rows in queries for row in rows)
        _, sent = _read(sound_bag(run, units), _READ)
        prompts, observations = (sent[topic].values() for topic in _READ)
        context = self._store("contexts", context_rows(prompts, observations, self._frames))
        self.contexts.add(context)
        for rows in queries:
            self._add_query(rows[0], sound_bag(run, map(run.query_folder, rows)), context)

    def _add_query(self, row: Row, bag: Path, context: str) -> None:
        recording, sent = _read(bag, (*_READ, topics.STATE))
        unit, prompt = recording.unit, sent[topics.PROMPT][0].value
        now, start = (sent[topic][0].value for topic in (topics.OBSERVATION, topics.STATE))
        inputs = request_row(unit, prompt, now, self._frames, has_rules=row.scoring == SCORING)
        alike = self._store("requests", [{"context": context} | inputs])
        # Queries that differ only in what the agent cannot see still have a row each.
        self._alike[alike] += 1
        key = _key(f"{alike} {self._alike[alike]}".encode())
        self._path("requests", alike).rename(self._path("requests", key))
        answer = {"context": context} | answer_row(row, unit, start)
        self._path("answers", key).write_text(json.dumps(answer), "utf-8")
        self.request_keys[row.episode, row.query] = key
        self.provenance.add(row, unit)

    def write(self, folder: Path) -> dict[str, int]:
        """Write each table, and return its number of rows."""
        requests = sorted(self.request_keys.values())
        rows = {
            "contexts": self._load("contexts", "context", sorted(self.contexts)),
            "requests": self._load("requests", "request", requests),
            "frames": self._frames.rows(),
            "answers": (
                row | {"twin_request": self.request_keys.get((row["twin"], row["query"]))}
                for row in self._load("answers", "request", requests)
            ),
        }
        try:
            return {name: _write_table(folder, name, rows[name]) for name in TABLES}
        except MissingFrameError as error:
            raise InputError(f"{self._run.path}: {error.strerror}") from None

    def _store(self, table: str, rows: Iterable[TableRow]) -> str:
        """Put rows in a scratch file, and return their key."""
        draft, digest = self._path(table, "draft"), hashlib.sha256()
        with draft.open("wb") as file:
            for row in rows:
                file.write(line := json.dumps(row).encode() + b"\n")
                digest.update(line)
        draft.replace(self._path(table, key := _key(digest.digest())))
        return key

    def _load(self, table: str, column: str, keys: Iterable[str]) -> Iterator[TableRow]:
        for key in keys:
            with self._path(table, key).open("rb") as lines:
                yield from ({column: key} | json.loads(line) for line in lines)

    def _path(self, table: str, key: str) -> Path:
        return self._scratch / f"{table}-{key}.jsonl"


def _key(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_KEY_DIGITS]


def _read(bag: Path, wanted: Sequence[str]) -> tuple[Recording, dict[str, LazyMessages]]:
    recording, messages = read_lazily(bag, wanted)
    if recording.damage or not all(messages.values()):
        raise BagError(recording.damage or f"{bag} lacks one of {', '.join(wanted)}")
    return recording, messages


def _write_table(folder: Path, name: str, rows: Iterator[TableRow]) -> int:
    """Write a table one row group at a time, and return its number of rows."""
    count, schema = 0, TABLES[name]
    path = folder / f"{name}.parquet"
    with path.open("wb") as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        while group := list(islice(rows, _ROWS_IN_A_GROUP)):
            writer.write_table(pa.Table.from_pylist(group, schema))
            count += len(group)
    return count
