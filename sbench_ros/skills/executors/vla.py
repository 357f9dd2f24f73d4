"""The `vla` executor: the robot is brought within the policy's range, and the policy has a turn."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.skills import DOORS
from sbench_ros.skills.chunk_stream import FINISHED, OUT_OF_STEPS, ChunkRequest, FetchedChunk
from sbench_ros.skills.executors.physical import GoToPose, PhysicalExecutor, manipulations
from sbench_ros.skills.executors.vla_approach import approach_poses, is_within_reach
from sbench_ros.skills.manipulation import Manipulation, ManipulationPlanner
from sbench_ros.skills.motion import DROPPED, TURN_SPENT, RobotInterface, play_motion
from sbench_ros.skills.policies import sentence_for
from sbench_ros.skills.policy import Inference, Policy, PolicyInput
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.skills.targets import Targets
from sbench_ros.world.layout import Layout
from sbench_ros.world.state import WorldState

Record = Callable[[int, PolicyInput, Inference, float], None]

_UNFOLDING = 1.0  # rad/s, on average
_SETTLING_S = 0.3


@dataclass(frozen=True)
class VlaContext:
    """One query's policy. `record` is given the step, the exchange and its seconds."""

    policy: Policy
    record: Record
    layout: Layout
    objects_to_move: int


@dataclass(frozen=True)
class _PolicySource:
    vla: VlaContext
    sentence: str
    period_s: float
    is_slow = True

    def fetch(self, ask: ChunkRequest) -> FetchedChunk:
        now, began = ask.sensed, time.monotonic()
        sensed = now.images, now.arm, now.gripper, now.base
        given = PolicyInput(self.sentence, *sensed, ask.tail, ask.delay, self.period_s)
        inference = self.vla.policy.infer(given)
        self.vla.record(now.step, given, inference, time.monotonic() - began)
        return FetchedChunk(inference.actions)


@dataclass
class _OngoingSkill:
    """A skill that another turn can go on with. Each of its `parts` is a verb of a sentence."""

    skill: Skill
    targets: Targets
    parts: list[Manipulation]
    sentence: str = ""  # Of the part that the robot stands ready for.


class VlaExecutor(PhysicalExecutor):
    def __init__(
        self,
        robot: RobotInterface,
        go: GoToPose,
        planner: ManipulationPlanner,
        settings: SkillSettings,
        vla: VlaContext,
    ) -> None:
        super().__init__(robot, go, planner, settings)
        self._vla = vla
        self._left = settings.policy.steps_per_object * max(1, vla.objects_to_move)
        self._job: _OngoingSkill | None = None

    @property
    def is_spent(self) -> bool:
        return self._left <= 0

    def continues(self, skill: Skill) -> Targets | None:
        return self._job.targets if self._job and self._job.skill == skill else None

    def forget(self) -> None:
        self._job = None

    async def run(self, skill: Skill, targets: Targets, state: WorldState) -> str:
        if skill.name == "place":
            # A later turn may begin with an empty gripper, and is still about this object.
            targets = replace(targets, item=state.held)
        job = self._job if self.continues(skill) else None
        job = job or _OngoingSkill(skill, targets, manipulations(skill, targets, state))
        self._job = None
        while True:
            if not job.sentence and (reason := await self._get_ready(job, state)) != FINISHED:
                return reason
            reason = await self._take_turn(job)
            is_carrying = reason == TURN_SPENT and (await self._robot.play()).gripping
            if len(job.parts) == 1 or not is_carrying or self.is_spent:
                self._job = job if reason == TURN_SPENT else None
                return reason
            job.parts, job.sentence = job.parts[1:], ""

    async def _get_ready(self, job: _OngoingSkill, state: WorldState) -> str:
        """Approach, and set the sentence. It also names a destination in reach of the pick."""
        layout, part = self._vla.layout, job.parts[0]
        was_gripping = (await self._robot.play()).gripping
        reason = await self._approach(
            lambda snapshot: approach_poses(layout, part, state, snapshot.base, self._stand_off)
        )
        if reason == FINISHED:
            reason = await self._unfold()
        now, verb = await self._robot.play(), part.verb
        if reason == FINISHED and verb == "place" and was_gripping and not now.gripping:
            return DROPPED
        if job.parts[1:] and is_within_reach(layout, job.parts[1], now.base, self._stand_off):
            job.parts, verb = job.parts[1:], "pick_and_place"
        item, receptacle = state.object_named.get(part.item), job.targets.receptacle
        job.sentence = sentence_for(self._settings.policy, verb, item, receptacle)
        self._vla.policy.reset()
        return reason

    async def _unfold(self) -> str:
        """Move the arm to `start_joints` from the carrying pose, on which no policy trained."""
        if not (goal := self._settings.policy.start_joints):
            return FINISHED
        now = await self._robot.play()
        way = np.subtract(goal, now.arm)
        count = max(1, math.ceil(np.abs(way).max() / _UNFOLDING / self._period_s))
        times = np.arange(1, count + math.ceil(_SETTLING_S / self._period_s) + 1) / count
        arm = now.arm + np.outer((1 - np.cos(np.pi * times.clip(max=1))) / 2, way)
        actions = np.column_stack([arm, np.full(len(arm), float(now.gripping))])
        return await play_motion(self._robot, actions, self._settings)

    async def _take_turn(self, job: _OngoingSkill) -> str:
        source = _PolicySource(self._vla, job.sentence, self._period_s)
        stream = await self._stream(source, stops_on_drop=job.parts[0].verb not in DOORS)
        reason = await stream.run(min(self._settings.policy.steps_per_turn, self._left))
        self._left -= stream.played
        self.tally.policy_steps += stream.played
        self.tally.refused_chunks += stream.refused
        return TURN_SPENT if reason == OUT_OF_STEPS else reason
