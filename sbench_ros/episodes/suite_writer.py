"""Writes a suite: a file for each episode, and queries.jsonl as an index for analysis."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from sbench_ros.core.errors import InputError
from sbench_ros.core.parallel import tracked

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
    for episode in tracked(episodes, len(episodes), "Writing files"):
        (folder / f"{episode['id']}.yaml").write_text(episode_text(episode), "utf-8")
    rows = (json.dumps(row, ensure_ascii=False) + "\n" for e in episodes for row in _index(e))
    (folder / "queries.jsonl").write_text("".join(rows), "utf-8")


def _index(episode: EpisodeData) -> Iterator[dict[str, Any]]:
    for query in episode["queries"]:
        yield {
            "format": 1,
            "episode": episode["id"],
            "query": query["id"],
            **{key: episode.get(key) for key in ("suite", "twin", "family", "subfamily", "rules")},
            **{key: query.get(key) for key in ("mode", "variant", "match", "expect")},
            **{key: query[key] for key in ("family", "subfamily") if key in query},
            "ability": query.get("ability"),
            "anchor": query.get("anchor", False),
            **_of_evidence(query.get("evidence") or {}, len(episode.get("context", ()))),
            "say": _words(query["say"]),
            "start": "cleared" if query.get("clear") else "as_left",
            "context_steps": len(episode.get("context", ())),
            "text_only": bool(episode.get("stand_ins")),
        }


def _of_evidence(evidence: Mapping[str, Any], length: int) -> dict[str, Any]:
    """The fields that a query's row has too."""
    channel, steps = evidence.get("channel"), evidence.get("steps")
    return {
        "channel": " and ".join(channel) if isinstance(channel, list) else channel,
        "evidence": steps,
        "age": length - 1 - max(steps) if steps else None,
        "rivals": len(evidence["rivals"]) if "rivals" in evidence else None,
    }


def _words(say: Any) -> Any:
    """A query's requests without their meanings: one text, or a list."""
    requests = say if isinstance(say, list) else [say]
    plain = [
        {k: v for k, v in r.items() if k != "means"} if isinstance(r, dict) else r for r in requests
    ]
    texts = [r["say"] if isinstance(r, dict) and len(r) == 1 else r for r in plain]
    return texts if len(texts) > 1 else texts[0]
