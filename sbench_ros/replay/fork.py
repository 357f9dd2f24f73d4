"""Runs a recorded query again up to a tick, and from there with another agent or memory."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sbench_ros.agent.runtime.forked_session import SAVED, RecordedCalls
from sbench_ros.config.graph_config import GraphConfig, Process
from sbench_ros.config.settings import Settings
from sbench_ros.core import topics
from sbench_ros.core.dialogue import MemoryFile, Tick
from sbench_ros.core.errors import InputError
from sbench_ros.core.files import read_record, read_text
from sbench_ros.core.model import ModelError
from sbench_ros.nodes.replay.recorded_decisions import DECIDED, RecordedDecisions, policy_replies
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.replay.memory_edits import arm_files, read_edit
from sbench_ros.replay.stored_graph import open_graph, repriced
from sbench_ros.runner.policy import with_tried_policy
from sbench_ros.scoring.row import Row
from sbench_ros.storage.checksums import write_checksums
from sbench_ros.storage.frames import FrameStore
from sbench_ros.storage.manifest import MANIFEST, Manifest, new_manifest
from sbench_ros.storage.memory_files import read_memory
from sbench_ros.storage.recording import Recording, read_recording
from sbench_ros.storage.row_labels import labelled, row_labels
from sbench_ros.storage.run_folder import FORK
from sbench_ros.storage.sealing import copy_unit, seal
from sbench_ros.storage.stored_run import StoredRun, id_of
from sbench_ros.storage.unit_folder import UnitFolder

_EDITS = "edits"


class ForkOrigin(BaseModel):
    """The contents of fork.json. `edits` has the ticks whose memory edits/TICK replaced."""

    format: Literal[1] = 1
    run: str
    query: str
    tick: int
    edits: list[int]
    original_success: bool | None


@dataclass(frozen=True)
class Fork:
    """A moment of a stored query: just before one of its ticks."""

    run: StoredRun
    row: Row
    recording: Recording
    tick: int

    @classmethod
    def at(cls, run: StoredRun, row: Row, tick: int) -> "Fork":
        """Build a fork. Raises `InputError` if the query cannot be brought back to that tick."""
        settings = run.manifest.settings
        if settings.is_external:
            raise InputError("an external agent's query cannot be forked: its state is its own")
        for folder in (run.context_folder(row), run.query_folder(row)):
            if damage := run.damage(folder):
                raise InputError(f"--fork: {damage}. To try another memory, give it to --memory.")
        recording = read_recording(UnitFolder(run.query_folder(row)).bag, (*DECIDED, topics.TICK))
        if recording.damage:
            raise InputError(recording.damage)
        count = len(recording.of(topics.TICK))
        if not 1 <= tick <= count:
            raise InputError(f"--fork: {id_of(row)} has ticks 1 to {count}, which --ticks lists")
        if settings.clock == "realtime" and tick > 1:
            raise InputError("--fork: real time does not repeat, so only tick 1 can be forked")
        return cls(run, row, recording, tick)

    def save_memory(self, out: Path) -> None:
        """Write the memory as the planner had it at the tick. No model is needed."""
        settings = self.run.manifest.settings
        with _staged(out, "--save-memory", self.run) as staging, _scratch() as scratch:
            unit = scratch / "unit"
            try:
                self._play(settings, scratch, unit, self._edits(), save_to=staging)
            except UnitFailedError as failure:
                if str(failure) != SAVED:
                    raise
                self._require_same_past(unit)
            else:  # The tick came after the last decision.
                context = self.run.context_folder(self.row)
                for file in read_memory(unit, FrameStore(unit, also=context)):
                    (staging / file.name).write_bytes(file.data)

    def resume(self, settings: Settings, memory: Path | None, out: Path, command: str) -> Row:
        """Run the fork into its own run folder. Raises `InputError` or `UnitFailedError`."""
        unit, context = self.recording.unit, self.run.context_folder(self.row)
        edits = self._edits()
        if memory:
            edits[self.tick] = read_edit(memory, unit, settings, context)
        settings = settings.model_copy(
            update={"arms": [settings.arm_choices.spec(unit.arm)], "bags": "all"}
        )
        self._check_agent(settings)
        settings = self._try_policy(settings)
        manifest = self._manifest(settings, command)
        with _staged(out, "--out", self.run) as staging:
            copy_unit(context, staging, unit.context_path)
            folder = UnitFolder(staging / unit.path)
            self._play(settings, staging, folder.path, edits)
            self._require_same_past(folder.path)
            seal(folder, unit, staging)
            if not self.run.manifest.has_hashes:
                write_checksums(staging / unit.context_path, unit.context_path)
            for tick, files in edits.items():
                (kept := staging / _EDITS / str(tick)).mkdir(parents=True)
                for file in files:
                    (kept / file.name).write_bytes(file.data)
            origin = ForkOrigin(
                run=str(self.run.path.resolve()),
                query=id_of(self.row),
                tick=self.tick,
                edits=sorted(edits),
                original_success=self.row.success,
            )
            (staging / FORK).write_text(origin.model_dump_json(indent=2) + "\n", "utf-8")
            (staging / MANIFEST).write_text(manifest.as_json(), "utf-8")
            row = Row.model_validate_json(folder.verdict.read_bytes())
            row = labelled(row, row_labels(manifest.settings))
            (staging / "results.jsonl").write_text(f"{row.model_dump_json()}\n", "utf-8")
            return row

    @cached_property
    def _step(self) -> int:
        return int(self.recording.of(topics.TICK)[self.tick - 1].step)

    def _manifest(self, settings: Settings, command: str) -> Manifest:
        """The fork's run.json: the original's episodes, with today's code and servers."""
        changes = {"command": command, "suite_hash": self.run.manifest.suite_hash}
        return new_manifest(GraphConfig(settings), ()).model_copy(update=changes)

    def _check_agent(self, settings: Settings) -> None:
        old, new = self.run.manifest.settings.agent, settings.agent
        if settings.is_external:
            raise InputError("--agent: an external agent cannot take over another's state")
        if old != new and "openral" in (old, new) and self.tick > 1:
            raise InputError("--agent: openral has its own planner, so fork at tick 1 to change")
        try:
            GraphConfig(settings).agent.check()
        except ModelError as error:
            raise InputError(str(error)) from None

    def _try_policy(self, settings: Settings) -> Settings:
        """Make the policy's trial call, unless it has no turn left and its server is the same."""
        later = [c.sentence for c in self.recording.of(topics.POLICY_CALL) if c.step >= self._step]
        if not later and settings.policy == self.run.manifest.settings.policy:
            return settings
        return with_tried_policy(settings, later[0] if later else None)

    def _edits(self) -> dict[int, list[MemoryFile]]:
        """The memory edits up to the tick, if the run is itself a fork."""
        edits = read_edits(self.run.path) if self.run.is_fork else {}
        return {tick: files for tick, files in edits.items() if tick <= self.tick}

    def _play(
        self,
        settings: Settings,
        out: Path,
        folder: Path,
        edits: dict[int, list[MemoryFile]],
        save_to: Path | None = None,
    ) -> None:
        recording = self.recording
        GraphConfig(settings).arm(recording.unit.arm)  # So that a missing arm is named at once.
        calls = [replace(call, frames=(), request_json="") for call in recording.trace.calls]
        past = RecordedCalls(tick=self.tick, calls=calls, edits=edits, save_to=str(save_to or ""))
        policy = [reply for reply in policy_replies(recording) if reply.step < self._step]
        decisions = RecordedDecisions(responses=[], policy=policy)
        settings = settings.model_copy(update={"perception": recording.unit.perception})
        with _scratch() as scratch:
            (scratch / "past").write_text(past.model_dump_json(), "utf-8")
            (scratch / "policy").write_text(decisions.model_dump_json())
            swaps = {
                "reasoner": Process("fork_reasoner", {"past": str(scratch / "past")}),
                "world": Process("fork_world", {"decisions": str(scratch / "policy")}),
            }
            config = GraphConfig(settings, out, swaps=swaps)
            folder.mkdir(parents=True)
            with open_graph(config, out / "logs") as graph:
                context = self.run.context_folder(self.row).resolve()
                graph.run(repriced(recording.unit, config), folder.resolve(), context)

    def _require_same_past(self, folder: Path) -> None:
        again = read_recording(UnitFolder(folder).bag, [topics.TICK]).of(topics.TICK)
        for number, was in enumerate(self.recording.of(topics.TICK)[: self.tick - 1], 1):
            now = again[number - 1] if number <= len(again) else None
            if now != was:
                raise UnitFailedError(
                    f"tick {number} was {describe(was)}, and is now "
                    f"{describe(now) if now else 'missing'}. Fork at or before it."
                )


def read_edits(fork: Path) -> dict[int, list[MemoryFile]]:
    """Read a fork's memory edits, by tick."""
    origin = read_record(ForkOrigin, read_text(fork / FORK), str(fork / FORK))
    return {tick: arm_files(fork / _EDITS / str(tick)) for tick in origin.edits}


def describe(tick: Tick) -> str:
    if tick.tool:
        return f"{tick.tool} {tick.arguments_json}"
    return f"{tick.outcome} ({tick.reason})"


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="sbench") as folder:
        yield Path(folder)


@contextmanager
def _staged(out: Path, flag: str, run: StoredRun) -> Iterator[Path]:
    """A folder that becomes `out` only if all goes well."""
    out = out.resolve()
    if out.is_relative_to(run.path.resolve()):
        raise InputError(f"{flag}: {out} is inside the original run, which is never changed")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{flag}: {out} exists, and is not an empty folder")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        holder = tempfile.TemporaryDirectory(prefix=".fork", dir=out.parent)
    except OSError as error:
        raise InputError(f"{flag}: {out}: {error.strerror}") from None
    with holder as folder:
        (staging := Path(folder) / "out").mkdir()
        yield staging
        out.mkdir(exist_ok=True)
        # run.json comes last, since it makes the folder a run.
        for entry in sorted(staging.iterdir(), key=lambda path: path.name == MANIFEST):
            entry.rename(out / entry.name)
