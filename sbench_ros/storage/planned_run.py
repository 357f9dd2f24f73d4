"""What a run folder must know of the run that is to use it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.settings import Settings
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.episodes.unit import Unit
from sbench_ros.storage.manifest import Manifest


@dataclass(frozen=True)
class Job:
    """One context, and the queries that start from it."""

    context: Unit
    queries: tuple[Unit, ...]
    why_not_run: str = ""  # If its arm can get no score in this run.


class PlannedRun(Protocol):
    """The part of the runner's `Plan` that storage reads."""

    out: Path
    graph: GraphConfig
    jobs: list[Job]
    server_moved: bool
    usd_elsewhere: float

    @property
    def episodes(self) -> Sequence[ResolvedEpisode]: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def manifest(self) -> Manifest: ...
