"""A run's demonstrations. Bags have no frames of a motion, so each query is simulated again."""

import hashlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sbench_ros.core import topics
from sbench_ros.core.parallel import tracked
from sbench_ros.core.perception import EXO
from sbench_ros.core.skills import HANDLING
from sbench_ros.export._card import Provenance
from sbench_ros.export._stored_units import scored_rows, sound_bag
from sbench_ros.nodes.replay.recorded_decisions import DECIDED, WantedMotions, decisions_of
from sbench_ros.nodes.replay.recorded_motion import MOTION, RecordedMotion, frame_path
from sbench_ros.replay.resimulation import Resimulator, why_not
from sbench_ros.scoring.agreement import had_effect
from sbench_ros.scoring.case import ScoredQuery, SkillStep
from sbench_ros.scoring.row import Row
from sbench_ros.skills.chunk_stream import FINISHED
from sbench_ros.skills.policies import sentence_for
from sbench_ros.storage.recording import BagError, Recording, read_recording
from sbench_ros.storage.stored_run import StoredRun, id_of
from sbench_ros.world.robot.action_chunk import ARM


@dataclass(frozen=True, eq=False)
class Demonstration:
    """One manipulation from one stand. `folder` has its frames until the next query is read."""

    task: str
    verb: str
    success: bool
    source: str
    first_step: int
    states: NDArray[np.float32]
    actions: NDArray[np.float32]
    folder: Path


@dataclass(frozen=True)
class _HandlingSkill:
    step: SkillStep
    success: bool


class Demonstrations:
    """Iterates over a run's demonstrations. One that arms, repeats or twins share comes once."""

    def __init__(self, run: StoredRun, scratch: Path, *, keeps_failed: bool) -> None:
        self.provenance = Provenance(run)
        self.failed_skills = 0  # Those that were left out.
        self.problems: list[str] = []  # Why each query that was left out cannot be simulated.
        self._run, self._scratch, self._keeps_failed = run, scratch, keeps_failed
        self._decisions: set[tuple[str, str, str]] = set()
        self._motions: set[bytes] = set()

    def __iter__(self) -> Iterator[Demonstration]:
        run, rows = self._run, scored_rows(self._run)
        # Before the slow part, which a missing bag must not cut short.
        bags = {id_of(row): sound_bag(run, [run.query_folder(row)]) for row in rows}
        with Resimulator(run.manifest.settings) as resimulator:
            for row in tracked(rows, len(rows), "Rendering demonstrations"):
                recording = read_recording(bags[id_of(row)], DECIDED, frames=False)
                if recording.damage:
                    raise BagError(recording.damage)
                decisions = (row.episode, row.query, decisions_of(recording).model_dump_json())
                if decisions not in self._decisions:
                    self._decisions.add(decisions)
                    yield from self._of_query(row, recording, resimulator)

    def _of_query(
        self, row: Row, recording: Recording, resimulator: Resimulator
    ) -> Iterator[Demonstration]:
        settings, skills = self._run.manifest.settings, _handling_skills(recording)
        goals = [goal for goal, skill in skills.items() if skill.success or self._keeps_failed]
        self.failed_skills += len(skills) - len(goals)
        if not goals:
            return
        wanted = WantedMotions(goals=goals, folder=self._scratch / "motions")
        shutil.rmtree(wanted.folder, ignore_errors=True)
        wanted.folder.mkdir()
        differences = resimulator.differences(
            recording, self._run.context_folder(row), motions=wanted
        )
        if problem := why_not(settings, recording) or next(differences, ""):
            self.problems.append(f"{id_of(row)}: {problem}")
            return
        self.provenance.add(row, recording.unit)
        for folder in sorted(wanted.folder.iterdir()):
            motion = RecordedMotion.model_validate_json((folder / MOTION).read_bytes())
            if not motion.states:
                continue
            skill, part = skills[motion.goal], motion.manipulation
            item = skill.step.before.object_named.get(part.item)
            place = skill.step.before.receptacle_named.get(part.receptacle)
            task = sentence_for(settings.policy, part.verb, item, place)
            states, actions = (
                _from_first_base(rows, motion.states[0]) for rows in (motion.states, motion.actions)
            )
            view = frame_path(folder, EXO, 0).read_bytes()
            digest = hashlib.sha256(task.encode() + view + actions.tobytes()).digest()
            if digest not in self._motions:
                self._motions.add(digest)
                about = (task, part.verb, skill.success, id_of(row), motion.first_step)
                yield Demonstration(*about, states, actions, folder)


def _handling_skills(recording: Recording) -> dict[int, _HandlingSkill]:
    """The skills that used the arm, by the numbers of their goals."""
    assert recording.unit.query
    steps = ScoredQuery(recording.unit, recording.unit.query, recording.trace).steps
    skills = {}
    for end in recording.of(topics.SKILL_END):
        if end.skill.name in HANDLING:
            step = steps[end.goal - 1]
            skills[end.goal] = _HandlingSkill(step, end.reason == FINISHED and _has_worked(step))
    return skills


def _has_worked(step: SkillStep) -> bool:
    """Whether a skill had its effect, and left every other object on its support."""
    after = step.after.object_named
    others = (item for item in step.before.objects if item.name != step.record.item)
    is_clean = all(after[item.name].support == item.support for item in others)
    return is_clean and had_effect(step.record, step.after)


def _from_first_base(rows: list[list[float]], first: list[float]) -> NDArray[np.float32]:
    """Whole-body rows, with the base's pose in the frame that the base has in the row `first`."""
    values, (x, y, yaw) = np.array(rows), first[ARM:]
    to_base = np.array([[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]])
    positions = (values[:, ARM:-1] - (x, y)) @ to_base
    turns = np.unwrap([0.0, *(values[:, -1] - yaw)])[1:]
    return np.column_stack([values[:, :ARM], positions, turns]).astype(np.float32)
