"""Formats any arm's files for a person. A file is recognised by name, or else by content."""

import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image
from pydantic import BaseModel, TypeAdapter, ValidationError

from sbench_ros.core.errors import InputError
from sbench_ros.core.files import decode, read_bytes, read_json, read_record, read_text
from sbench_ros.memory.arms.sectioned.arm import WRITER_FILE, WriterState
from sbench_ros.memory.arms.sectioned.entry import TITLES, MemoryEntry
from sbench_ros.memory.arms.sectioned.parsing import parse_archive
from sbench_ros.memory.arms.sectioned.recall import describe
from sbench_ros.memory.arms.sectioned.spatial_graph import GRAPH_FILE, SpatialGraph
from sbench_ros.memory.arms.sectioned.store import ARCHIVE_SUFFIX, FILE, MemoryStore

_HEADER_FILE = "memory.json"
_FRAMES_FILE = "frames.json"
_MOST_NAMED = 3


class _Header(BaseModel):
    format: int = 1
    next_stamp: int


class _FrameRecord(BaseModel):
    file: str
    t: int
    room: str


def show(path: Path) -> list[str]:
    """The lines that display a file, a memory folder, or the folder of a unit."""
    if not path.is_dir():
        return _shown(path)
    if (path / "memory").is_dir():
        path = path / "memory"
    if (path / _HEADER_FILE).exists():
        files = sorted(file for file in path.rglob("*") if file.is_file())
    elif (path / FILE).exists():
        files = [path / FILE]
    else:
        below = sorted(str(file.parent) for file in path.glob(f"**/memory/{_HEADER_FILE}"))
        hint = f". Below it are {len(below)}, such as {', '.join(below[:_MOST_NAMED])}"
        raise InputError(f"{path} is not a memory folder{hint if below else ''}")
    # An archive is shown with its file, and frames are shown by their index.
    covered = {file.with_name(file.name + ARCHIVE_SUFFIX) for file in files}
    if (path / _FRAMES_FILE).exists():
        covered |= set(path.glob("frame-*.jpg"))
    return [line for file in files if file not in covered for line in (*_shown(file), "")][:-1]


def _shown(path: Path) -> list[str]:
    data = read_bytes(path)
    return [f"{path}", *(f"  {line}" for line in _reader_of(path, data)(path))]


def _reader_of(path: Path, data: bytes) -> Callable[[Path], list[str]]:
    by_name = {
        _HEADER_FILE: _header,
        _FRAMES_FILE: _frames,
        GRAPH_FILE: _graph,
        WRITER_FILE: _writer,
        FILE: _markdown,
        "notes.txt": _text,
        "log.txt": _text,
    }
    if path.name in by_name:
        return by_name[path.name]
    if path.name.endswith(ARCHIVE_SUFFIX):
        return _archive
    if data.startswith(b"\xff\xd8"):
        return _picture
    if b"schema_version" in data[:200] and path.suffix.lower() == ".md":
        return _markdown
    if path.with_name(_HEADER_FILE).exists():
        return _foreign
    text = decode(data, str(path)).lstrip()
    if path.suffix.lower() == ".md" or text.upper().startswith("# MEMORY"):
        return _markdown
    signs = {
        r"\[t=\d+\] ": _text,
        r'\{\s*"content"': _archive,
        r'\{\s*"format":\s*\d+,\s*"rooms"': _graph,
        r'\[\s*\{\s*"file"': _frames,
    }
    for sign, reader in signs.items():
        if re.match(sign, text):
            return reader
    raise InputError(
        f"{path} is not a memory file. Give a unit's memory folder, or a file such as "
        f"notes.txt, log.txt, {_FRAMES_FILE}, {FILE}, its archive or {GRAPH_FILE}"
    )


def _header(path: Path) -> list[str]:
    header = read_record(_Header, read_text(path), str(path))
    return [f"Subgoals written: {header.next_stamp - 1}"]


def _writer(path: Path) -> list[str]:
    reports = read_record(WriterState, read_text(path), str(path)).reports
    return _listed("To tell the writer", reports)


def _text(path: Path) -> list[str]:
    return read_text(path).splitlines() or ["(empty)"]


def _foreign(path: Path) -> list[str]:
    """Display a file of a user's own arm."""
    try:
        return _text(path)
    except InputError:
        return [f"{path.stat().st_size} bytes, not text"]


def _picture(path: Path) -> list[str]:
    try:
        width, height = Image.open(io.BytesIO(read_bytes(path))).size
    except OSError:
        raise InputError(f"{path}: this JPEG image is damaged") from None
    return [f"A JPEG image of {width} by {height} pixels"]


def _frames(path: Path) -> list[str]:
    data = read_json(read_text(path), str(path))
    try:
        frames = TypeAdapter(list[_FrameRecord]).validate_python(data)
    except ValidationError:
        raise InputError(f"{path}: expected a list of objects with file, t and room") from None
    return [
        f"[t={f.t}] {f.room}: {f.file}{'' if (path.parent / f.file).exists() else ' (missing)'}"
        for f in frames
    ] or ["(empty)"]


def _markdown(path: Path) -> list[str]:
    store = MemoryStore.read(path, by_hand=False)
    is_stored = path.with_name(_HEADER_FILE).exists() and store.markdown() == read_text(path)
    if not is_stored:
        store = MemoryStore.read(path)
    lines = []
    for section, title in TITLES.items():
        lines += _listed(title, _table([e for e in store.entries if e.section == section]))
    return lines + _listed("Archive", _table(store.archive, sections=True))


def _archive(path: Path) -> list[str]:
    by_hand = not path.with_name(_HEADER_FILE).exists()
    entries = parse_archive(read_text(path), str(path), by_hand=by_hand)
    return _listed("Archive", _table(entries, sections=True))


def _graph(path: Path) -> list[str]:
    graph = SpatialGraph.parse(read_text(path), str(path))
    objects = [seen for seen in graph.sightings if not seen.item.is_receptacle]
    return [
        *_listed("Rooms", list(graph.rooms)),
        *_listed("Passages", [" <> ".join(passage) for passage in sorted(graph.passages)]),
        *_listed("Receptacles", [describe(graph, seen) for seen in graph.receptacles]),
        *_listed("Sightings of objects", [describe(graph, seen) for seen in objects]),
    ]


def _table(entries: Sequence[MemoryEntry], *, sections: bool = False) -> list[str]:
    rows = [[f"{e.importance:.2f}", e.timestamp or "-", e.status, e.content] for e in entries]
    if sections:
        rows = [[e.section, *row] for e, row in zip(entries, rows, strict=True)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([*map(str.ljust, row[:-1], widths), row[-1]]) for row in rows]


def _listed(title: str, lines: Sequence[str]) -> list[str]:
    return [f"{title} ({len(lines)})", *(f"  {line}" for line in lines)]
