"""The executor: the ExecuteRskill server for the agent, and the player of the context's skills."""

from typing import Any

from rclpy.action import ActionServer, CancelResponse, GoalResponse

from sbench_ros.action import ExecuteRskill
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.skills import PLACING
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg, to_msg
from sbench_ros.nodes.common.node import UnitError
from sbench_ros.nodes.common.sender_check import CANCELS, GOALS
from sbench_ros.nodes.world.motion_node import MotionNode
from sbench_ros.nodes.world.navigator_client import NavigatorClient
from sbench_ros.nodes.world.skill_dispatcher import SkillDispatcher
from sbench_ros.protocol.skill_budget import SkillBudget
from sbench_ros.skills import skill_record
from sbench_ros.skills.motion import BLOCKED, CANCELED
from sbench_ros.skills.policy import PolicyError
from sbench_ros.skills.targets import resolve

_Result = ExecuteRskill.Result
# In real time a restarted reasoner may send its goal again, which must still be known by its id.
_REMEMBERED_S = {"lockstep": 10, "realtime": 7200}
_BLOCKED = "Approach blocked: there is no way to the target."


class Executor(MotionNode):
    def __init__(self) -> None:
        super().__init__("executor")
        self._fault = ""
        self._budget = SkillBudget()
        self._navigation = NavigatorClient(self)
        self._dispatcher = SkillDispatcher(self, self._navigation, self._report)
        self.advertise_service(names.PLAY_SKILL, self._play)
        self.advertise_service(names.INTERRUPT, self._interrupt)
        self.advertise_end(self._end_unit)
        self._server = ActionServer(
            self,
            names.EXECUTE_RSKILL.type,
            names.EXECUTE_RSKILL.name,
            self._execute,
            callback_group=self.group,
            goal_callback=self._on_goal,
            cancel_callback=self._cancel,
            result_timeout=_REMEMBERED_S[self.world_settings.clock],
        )

    def destroy_node(self) -> None:
        self._dispatcher.close()
        super().destroy_node()

    async def begin_unit(self, request: Any, response: Any) -> None:
        self._fault = ""
        self._dispatcher.begin_unit()
        await super().begin_unit(request, response)
        self._budget = SkillBudget(self.unit.query.budget if self.unit.query else 0)

    def _end_unit(self) -> None:
        self._dispatcher.close()  # A policy server may take only one client at a time.
        # The reasoner reports a fault. An external agent may carry on, and must not be scored.
        if self._fault and self.unit.external:
            raise UnitError(self._fault)

    async def _interrupt(self, request: Any, response: Any) -> None:
        self.require_epoch(request.epoch)
        self._budget.begin_request(request.placements)
        self._dispatcher.forget()

    def _on_goal(self, goal: Any) -> Any:
        self.senders.check([GOALS])
        if self.is_busy or not self.epoch or goal.epoch != self.epoch or not self.unit.query:
            return GoalResponse.REJECT
        skill = from_msg(goal.skill, Skill)
        is_new = not self._dispatcher.continues(skill)
        if (is_new and self._budget.is_interrupted) or self._dispatcher.is_spent_for(skill):
            return GoalResponse.REJECT
        if is_new and not self._budget.spend():
            record = skill_record.SkillRecord(skill, skill_record.OVER_BUDGET)
            self._publish_record(record)
            return GoalResponse.REJECT
        self.is_busy = True
        return GoalResponse.ACCEPT

    async def _cancel(self, goal: Any) -> Any:
        """Accept a cancel, telling the navigator first so that it lands on the same heartbeat."""
        self.senders.check([CANCELS])
        await self._navigation.cancel()
        self.recheck_soon()
        return CancelResponse.ACCEPT

    async def _execute(self, goal: Any) -> Any:
        self.take_goal(goal)
        try:
            result = await self._run(from_msg(goal.request.skill, Skill))
        except (UnitError, PolicyError) as error:
            self._fault = str(error)
            result = _Result(error_code=_Result.FAULT, error_msg=str(error))
        except Exception as error:
            # rclpy logs it and aborts the goal. Its text may name things, so the agent gets none.
            self._fault = f"the executor failed: {error!r}"
            raise
        finally:
            self.goal, self.is_busy = None, False
        endings = {_Result.NONE: goal.succeed, _Result.CANCELED: goal.canceled}
        endings.get(result.error_code, goal.abort)()
        return result

    async def _play(self, request: Any, response: Any) -> None:
        self.require_epoch(request.epoch)
        result = await self._run(from_msg(request.skill, Skill), request.mishap)
        response.error, response.observation = result.error_msg, result.observation

    async def _run(self, skill: Skill, mishap: str = "") -> Any:
        layout, before = self.unit.scene_spec.layout, await self.state()
        continued = self._dispatcher.continues(skill)
        targets = continued or resolve(skill, before, layout)
        self._report(0.0)
        if targets.refusal:
            status, code, message = skill_record.REFUSED, _Result.REFUSED, targets.refusal
        else:
            reason = await self._dispatcher.run(skill, targets, before, mishap)
            # What stands in the way is no fault of the agent's choice, so it is scored as run.
            status = skill_record.CANCELED if reason == CANCELED else skill_record.FINISHED
            code = {CANCELED: _Result.CANCELED, BLOCKED: _Result.REFUSED}.get(reason, _Result.NONE)
            message = _BLOCKED if reason == BLOCKED else ""
        after = await self.state()
        if code == _Result.NONE and skill.name in PLACING:
            is_unfinished = bool(self._dispatcher.continues(skill) and after.held)
            self._budget.count_placement(is_new=not continued, is_over=not is_unfinished)
        recorded_status = skill_record.CONTINUED if continued else status
        record = skill_record.record(skill, recorded_status, targets, before, mishap)
        self._publish_record(record)
        index = await self.observe(skill_record.events(skill, status, targets, before, after))
        return _Result(error_code=code, error_msg=message, observation=index)

    def _publish_record(self, record: skill_record.SkillRecord) -> None:
        """Publish through the bridge, whose log must hold all that happens in a context."""
        self.local_node("bridge").publish(names.SKILL, to_msg(record, epoch=self.epoch))

    def _report(self, progress: float) -> None:
        if self.goal:
            self.goal.publish_feedback(ExecuteRskill.Feedback(progress=progress))
