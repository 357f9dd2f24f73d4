"""Writes a suite: a file for each episode, and queries.jsonl as an index for analysis."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from sbench_ros.core.errors import InputError

EpisodeData = Mapping[str, Any]


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    def ignore_aliases(self, data: Any) -> bool:
        return True


def episode_text(episode: EpisodeData) -> str:
    """An episode as YAML, with each innermost mapping or list on one line."""
    options: Any = {"sort_keys": False, "allow_unicode": True, "default_flow_style": None}
    return str(yaml.dump(dict(episode), Dumper=_Dumper, width=1000, **options))


def require_empty(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"--out: {folder} exists, and is not an empty folder")


def write_suite(episodes: Sequence[EpisodeData], folder: Path) -> None:
    """Write a suite into a new or empty folder, or raise `InputError`."""
    require_empty(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for episode in episodes:
        (folder / f"{episode['id']}.yaml").write_text(episode_text(episode), "utf-8")
    rows = (json.dumps(row, ensure_ascii=False) + "\n" for e in episodes for row in _index(e))
    (folder / "queries.jsonl").write_text("".join(rows), "utf-8")


def _index(episode: EpisodeData) -> Iterator[dict[str, Any]]:
    for query in episode["queries"]:
        yield {
            "format": 1,
            "episode": episode["id"],
            "query": query["id"],
            **{key: episode.get(key) for key in ("twin", "family", "subfamily", "rules")},
            **{key: query.get(key) for key in ("mode", "variant", "match", "say", "expect")},
            "start": "cleared" if query.get("clear") else "as_left",
            "context_steps": len(episode.get("context", ())),
            "text_only": bool(episode.get("stand_ins")),
        }
