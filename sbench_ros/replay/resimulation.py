"""Simulates a query's recorded decisions again, on the real graph, and says where it differs."""

import math
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Self

from sbench_ros.config.graph_config import GraphConfig, Process
from sbench_ros.config.servers import has_judge
from sbench_ros.config.settings import Settings
from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.errors import InputError
from sbench_ros.core.perception import Pose
from sbench_ros.episodes.unit import Unit
from sbench_ros.nodes.replay.recorded_decisions import (
    RecordedDecisions,
    WantedMotions,
    decisions_of,
)
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.replay.stored_graph import open_graph
from sbench_ros.runner.graph import Graph
from sbench_ros.scoring.trace_builder import judge
from sbench_ros.skills.skill_record import CANCELED
from sbench_ros.storage.recording import Recording, read_recording
from sbench_ros.storage.unit_folder import UnitFolder
from sbench_ros.world.state import WorldState

_TOLERANCE = 1e-3  # In metres and radians.
# What follows from the decisions alone. The rest of a row needs the agent's own messages.
_VERDICT = ("success", "object_match", "procedure_match", "faults", "shortfall", "skills")


def why_not(settings: Settings, recording: Recording) -> str:
    """Why the query cannot be simulated again, if it cannot."""
    if any("/navigate_to_pose" in breach for breach in recording.trace.breaches):
        return "the agent drove by itself, and its goals are not recorded"
    if settings.clock == "lockstep":
        return ""
    if settings.executor != "instant" or settings.navigation not in ("auto", "teleport"):
        return "the robot moved in real time"
    if any(record.status == CANCELED for record in recording.trace.skills):
        return "a skill was canceled in real time"
    return ""


class Resimulator(ExitStack):
    """Simulates a run's queries again, on one graph and in a temporary folder."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self._graph: Graph | None = None

    def __enter__(self) -> Self:
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="sbench")))
        return self

    def differences(
        self,
        recording: Recording,
        context: Path,
        film: Path | None = None,
        motions: WantedMotions | None = None,
    ) -> Iterator[str]:
        """Simulate a query, and yield the first difference of each kind. Raises `BagError`."""
        try:
            outputs = {"film": str(film or ""), "motions": motions}
            decisions = decisions_of(recording).model_copy(update=outputs)
            again = self.play(recording.unit, decisions, context)
        except UnitFailedError as failure:
            if failure.outcome == Outcome.MISCONFIGURED:
                raise InputError(str(failure)) from None
            yield f"it could not be simulated again: {str(failure).partition('; see logs/')[0]}"
            return
        was, now = recording.trace, again.trace
        states = [self._comparable(trace.states) for trace in (was, now)]
        for name, (old, new) in (("state", states), ("skill", (was.skills, now.skills))):
            pairs = enumerate(zip(old, new, strict=False), 1)
            found = (text for n, (a, b) in pairs for text in _unequal(a, b, f"{name} {n}"))
            if first := next(found, ""):
                yield first
            elif len(old) != len(new):
                yield f"there are {len(old)} {name}s in the bag, and {len(new)} when simulated"
        rows = judge(recording.unit, was), judge(recording.unit, now)
        for name in _VERDICT:
            recorded, simulated = (getattr(row, name, None) for row in rows)
            yield from _unequal(recorded, simulated, name)

    def _comparable(self, states: list[WorldState]) -> list[WorldState]:
        """Drop the states' steps in real time, where the clock also ran while the agent thought."""
        is_timed = self._settings.clock == "lockstep"
        return states if is_timed else [replace(state, step=0) for state in states]

    def play(self, query: Unit, decisions: RecordedDecisions, context: Path) -> Recording:
        """Carry out decisions from the end of a stored context. Raises `UnitFailedError`."""
        if not (context / "snapshot.json").is_file():
            raise UnitFailedError(f"{context / 'snapshot.json'} is missing")
        (self._folder / "decisions.json").write_text(decisions.model_dump_json(), "utf-8")
        unit, start = self._folder / "unit", self._folder / "context"
        for folder in (unit, start):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        shutil.copy(context / "snapshot.json", start)
        UnitFolder(start).write_memory([])
        plain = query.model_copy(update={"external": None, "privileged": False})
        self._graph = self._graph or self._open()
        self._graph.run(plain, unit, start)
        return read_recording(UnitFolder(unit).bag)

    def _open(self) -> Graph:
        # The reference agent is never started. It only stands for one that needs no server.
        changes = {"agent": "reference", "clock": "lockstep"}
        changes["planner"] = "ledger" if has_judge(self._settings) else "stepwise"
        world = Process("rerun", {"decisions": str(self._folder / "decisions.json")})
        settings = self._settings.model_copy(update=changes)
        config = GraphConfig(settings, self._folder, swaps={"world": world, "reasoner": None})
        return self.enter_context(open_graph(config, self._folder / "logs"))


def _unequal(was: Any, now: Any, place: str) -> Iterator[str]:
    if was == now:
        return
    if isinstance(was, Pose):
        now = replace(now, yaw=was.yaw + math.remainder(now.yaw - was.yaw, math.tau))
    if is_dataclass(was):
        for field in fields(was):
            name = field.name
            yield from _unequal(getattr(was, name), getattr(now, name), f"{place}: {name}")
    elif isinstance(was, tuple) and isinstance(now, tuple) and len(was) == len(now):
        for index, (old, new) in enumerate(zip(was, now, strict=True)):
            yield from _unequal(old, new, f"{place}[{getattr(old, 'name', index)}]")
    elif not (isinstance(was, float) and abs(was - now) <= _TOLERANCE):
        yield f"{place} is {_brief(was)} in the bag, and {_brief(now)} when simulated"


def _brief(value: Any) -> str:
    if isinstance(value, tuple):
        return repr([getattr(part, "name", part) for part in value])
    return repr(round(value, 4) if isinstance(value, float) else value)
