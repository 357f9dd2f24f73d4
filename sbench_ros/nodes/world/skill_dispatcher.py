"""Carries out one skill with the run's executor. A context is always played by `instant`."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.skills import HANDLING
from sbench_ros.msg import SkillEnd
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.chunk_messages import inference_to_msg
from sbench_ros.nodes.common.convert import to_msg
from sbench_ros.nodes.world.motion_node import MotionNode
from sbench_ros.nodes.world.navigator_client import NavigatorClient
from sbench_ros.skills.chunk_stream import FINISHED
from sbench_ros.skills.executors.instant import Motion, motions
from sbench_ros.skills.executors.physical import PhysicalExecutor, SkillCounts
from sbench_ros.skills.executors.scripted import ScriptedExecutor
from sbench_ros.skills.executors.vla import VlaContext, VlaExecutor
from sbench_ros.skills.motion import CANCELED
from sbench_ros.skills.policies import open_policy
from sbench_ros.skills.policy import Inference, PolicyInput
from sbench_ros.skills.targets import Targets
from sbench_ros.world.state import WorldState

Progress = Callable[[float], None]


class SkillDispatcher:
    def __init__(self, node: MotionNode, navigator: NavigatorClient, report: Progress) -> None:
        self._node, self._go, self._report = node, navigator.go, report
        self._physical: PhysicalExecutor | None = None
        self._recorder = ThreadPoolExecutor(max_workers=1)
        self._recordings: list[Future[None]] = []
        settings = node.skill_settings
        self._policy = open_policy(settings.policy) if settings.executor == "vla" else None
        if node.world_settings.physical:
            node.advertise(names.SKILL_END)
        if self._policy:
            node.advertise(names.POLICY_CALL)

    def begin_unit(self) -> None:
        self._physical = None

    def close(self) -> None:
        if self._policy:
            self._policy.close()

    def continues(self, skill: Skill) -> Targets | None:
        return self._physical.continues(skill) if self._physical else None

    def forget(self) -> None:
        if self._physical:
            self._physical.forget()

    def is_spent_for(self, skill: Skill) -> bool:
        return bool(self._physical and self._physical.is_spent and skill.name in HANDLING)

    async def run(self, skill: Skill, targets: Targets, before: WorldState, mishap: str) -> str:
        """Carry out a skill, and return why it ended."""
        node = self._node
        if not node.is_embodied:
            return await self._without_arm(skill, targets, before, mishap)
        physical = self._physical = self._physical or await self._new_executor(before)
        physical.tally, waited = SkillCounts(), (await node.play()).waited_steps
        if targets.item or targets.receptacle:
            try:
                reason = await physical.run(skill, targets, before)
            finally:
                await self._finish_recording()
        else:
            if targets.room:
                physical.forget()
            reason = await self._without_arm(skill, targets, before, mishap)
        waited = (await node.play(rest=True)).waited_steps - waited
        end = SkillEnd(
            epoch=node.epoch,
            goal=node.goals,
            skill=to_msg(skill),
            reason=reason,
            waited_steps=waited,
            **vars(physical.tally),
        )
        node.publish(names.SKILL_END, end)
        return reason

    async def _without_arm(
        self, skill: Skill, targets: Targets, before: WorldState, mishap: str
    ) -> str:
        layout = self._node.unit.scene_spec.layout
        if targets.room:
            return await self._go(layout.room_named[targets.room].pose, self._report)
        return await self._play_motions(motions(skill, targets, before, layout, mishap))

    async def _play_motions(self, planned: list[Motion]) -> str:
        total, end = sum(motion.steps for motion in planned), 0
        for motion in planned:
            end += motion.steps

            def should_continue(left: int, end: int = end) -> bool:
                self._report((end - left) / total)
                return not self._node.is_canceled

            if not await self._node.move(motion.steps, motion.edits, should_continue):
                return CANCELED
        return FINISHED

    async def _new_executor(self, start: WorldState) -> PhysicalExecutor:
        node = self._node
        shared = (node, self._go, await node.manipulation_planner(), node.skill_settings)
        if not self._policy:
            return ScriptedExecutor(*shared)
        assert node.unit.query
        count = node.unit.query.expect.changes_from(start)
        context = VlaContext(self._policy, self._record, node.unit.scene_spec.layout, count)
        return VlaExecutor(*shared, context)

    async def _finish_recording(self) -> None:
        due, self._recordings = self._recordings, []
        if due:
            await self._node.run_in_thread(lambda: [recording.result() for recording in due])

    def _record(self, step: int, given: PolicyInput, inference: Inference, seconds: float) -> None:
        node = self._node
        about = {"epoch": node.epoch, "goal": node.goals, "step": step, "seconds": seconds}

        def publish() -> None:
            message = inference_to_msg(inference, sentence=given.sentence, **about)
            node.publish(names.POLICY_CALL, message)

        # Encoding the images must not hold up the chunk.
        self._recordings.append(self._recorder.submit(publish))
