"""The `scripted` executor: stands and motions from inverse kinematics."""

from functools import partial

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.skills import DOORS
from sbench_ros.skills.chunk_stream import FINISHED, OUT_OF_STEPS, Trajectory
from sbench_ros.skills.executors.physical import PhysicalExecutor, manipulations, tuck
from sbench_ros.skills.manipulation import Manipulation
from sbench_ros.skills.motion import BLOCKED, CANCELED, DEADLINE, DROPPED, NO_GRASP
from sbench_ros.skills.targets import Targets
from sbench_ros.world.state import WorldState


class ScriptedExecutor(PhysicalExecutor):
    _left: int

    async def run(self, skill: Skill, targets: Targets, state: WorldState) -> str:
        self._left = round(self._settings.deadline_s / self._period_s)
        reason = FINISHED
        for manipulation in manipulations(skill, targets, state):
            reason = await self._handle(manipulation)
            if reason != FINISHED:
                break
        if reason not in (FINISHED, CANCELED, BLOCKED):
            await tuck(self._robot, self._planner, self._settings)
        return CANCELED if self._robot.is_canceled else reason

    async def _handle(self, manipulation: Manipulation) -> str:
        robot = self._robot
        was_gripping = (await robot.play()).gripping
        stands = partial(self._planner.stands, manipulation, stand_off=self._stand_off)
        if (reason := await self._approach(stands)) != FINISHED:
            return reason
        if manipulation.verb == "place" and was_gripping and not (await robot.play()).gripping:
            return DROPPED
        return await self._manipulate(manipulation)

    async def _manipulate(self, manipulation: Manipulation) -> str:
        """Play a manipulation from where the robot stands. Returns why it ended."""
        robot, sequence = self._robot, self._planner.script(manipulation, self._period_s)
        while True:
            actions = await robot.run_in_thread(partial(sequence.next, await robot.snapshot()))
            if actions is None:
                has_missed = manipulation.verb == "pick" and not (await robot.play()).gripping
                return NO_GRASP if has_missed else FINISHED
            source = Trajectory(actions, self._settings.chunks.length)
            stream = await self._stream(source, stops_on_drop=manipulation.verb not in DOORS)
            reason = await stream.run(self._left)
            self._left -= stream.played
            if reason != FINISHED:
                return DEADLINE if reason == OUT_OF_STEPS else reason
