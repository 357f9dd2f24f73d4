"""run.json: what a run was made with."""

import hashlib
import json
import platform
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.servers import servers_of
from sbench_ros.config.settings import Settings
from sbench_ros.config.sources import source_hashes
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.episodes.subset import Subset
from sbench_ros.storage.matrix_folder import is_matrix, why_not_a_run

MANIFEST = "run.json"

_FORMATS = (1, 2, 3)
_SINCE_FORMAT_2 = {"sources", "servers", "subset", "episodes", "weights"}
_PACKAGES = ("sbench_ros", "mujoco", "rclpy", "ros-rclpy", "httpx2", "numpy", "pillow")
_PACKAGES_OF_EXTRAS = ("molmo-spaces", "openral-reasoner")


class Manifest(BaseModel):
    """The contents of run.json.

    `sources` has hashes by part, `episodes` hashes by id, and `servers` addresses by setting.
    `weights` has a hash of what each of those servers listed for its model.
    """

    format: Literal[1, 2, 3]
    command: str
    suite_hash: str
    prompts_hash: str
    settings: Settings
    versions: dict[str, str]
    sources: dict[str, str] = Field(default_factory=dict)
    servers: dict[str, str] = Field(default_factory=dict)
    subset: Subset | None = None
    episodes: dict[str, str] = Field(default_factory=dict)
    weights: dict[str, str] = Field(default_factory=dict)

    @property
    def has_hashes(self) -> bool:
        """Whether the run has hashes of its code, and checksums in its units."""
        return self.format > 1

    def as_json(self) -> str:
        later = None if self.has_hashes else _SINCE_FORMAT_2
        return self.model_dump_json(indent=2, exclude=later) + "\n"


def new_manifest(
    graph: GraphConfig, episodes: Sequence[ResolvedEpisode], subset: Subset | None = None
) -> Manifest:
    """The run.json of a run that today's code makes, without its command."""
    return Manifest(
        format=3,
        command="",
        suite_hash=hash_suite(episodes),
        prompts_hash=graph.prompts_hash,
        settings=graph.settings,
        versions=installed_versions() | graph.extensions,
        sources=source_hashes(graph.settings, episodes),
        servers=servers_of(graph.settings),
        subset=subset,
        episodes={episode.meta.episode: hash_suite([episode])[:16] for episode in episodes},
    )


def hash_suite(
    episodes: Sequence[ResolvedEpisode],
    budgets: Mapping[tuple[str, str], int] | None = None,
) -> str:
    """The hash of episodes with their budgets, or with these, by episode and query."""
    given = budgets or {}
    suite = [
        [e.digest, [given.get((e.meta.episode, query.id), query.budget) for query in e.queries]]
        for e in episodes
    ]
    return hashlib.sha256(json.dumps(suite).encode()).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    """Read run.json. Raises `InputError` if the folder is no run, or of a newer format."""
    path = folder / MANIFEST
    if is_matrix(folder):
        raise InputError(why_not_a_run(folder))
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run: {cause}")
    try:
        data: Any = json.loads(path.read_bytes())
        if isinstance(data, dict) and data.get("format", 1) not in _FORMATS:
            found = json.dumps(data["format"])
            raise InputError(
                f"{path}: this release reads runs of format 1 to 3, not {found}; upgrade sbench_ros"
            )
        return Manifest.model_validate(data)
    except (OSError, ValueError) as error:
        cause = first_cause(error)
        raise InputError(f"{path} is damaged, or of a newer release: {cause}") from None


def first_cause(error: Exception) -> str:
    """Why a stored record could not be read, in one line."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    if first["loc"] == ("format",) and first["type"] != "missing":
        return f"this release reads format 1, not {first['input']!r}"
    return ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))


def installed_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for package in (*_PACKAGES, *_PACKAGES_OF_EXTRAS):
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    return versions
