"""The flags of `sbench replay` and `sbench diagnose`, as the commands' code takes them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class ServerFlags:
    """What may replace the agent, the servers and the robot of a stored run."""

    agent: str | None = None
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    config: Path | None = None
    policy_url: str | None = None
    policy_name: str | None = None
    policy_joints: str | None = None
    robot_dir: str | None = None


@dataclass(frozen=True)
class ReplayFlags(ServerFlags):
    run: Path
    query: str | None = None
    failed: bool = False
    context: bool = False
    rate: float | None = None
    loop: bool = False
    video: Path | None = None
    verify: bool = False
    no_simulation: bool = False
    ticks: bool = False
    fork: int | None = None
    save_memory: Path | None = None
    memory: Path | None = None
    export: Path | None = None
    recover: bool = False
    out: Path | None = None


@dataclass(frozen=True)
class DiagnoseFlags(ServerFlags):
    run: Path
    yes: bool = False
    max_cost: float | None = None
