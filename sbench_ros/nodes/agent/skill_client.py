"""The reasoner's client of the executor."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from action_msgs.msg import GoalStatus

from sbench_ros.agent.runtime.graph_interface import GoalResult, SkillGoal
from sbench_ros.core.dialogue import Answer, Outcome
from sbench_ros.nodes.common.convert import to_msg
from sbench_ros.nodes.common.goal_client import GoalClient
from sbench_ros.nodes.common.interfaces import EXECUTE_RSKILL
from sbench_ros.nodes.common.node import GraphNode


@dataclass
class _ActiveGoal:
    id: bytes
    sending: Any
    is_canceled: bool = False
    is_settled: bool = True


class SkillClient:
    def __init__(self, node: GraphNode, on_end: Callable[[GoalResult], Awaitable[None]]) -> None:
        self._node = node
        self._on_end = on_end
        self._client = GoalClient(node, EXECUTE_RSKILL)
        self._active: _ActiveGoal | None = None
        self.inherited = ""  # The id of a goal that a reasoner before this one may have sent.

    async def ready(self) -> None:
        await self._node.discovered(self._client.is_ready)

    def start(self, goal: SkillGoal) -> None:
        message = EXECUTE_RSKILL.type.Goal(epoch=self._node.epoch, skill=to_msg(goal.skill))
        goal_id = bytes.fromhex(goal.id)
        self._active = _ActiveGoal(goal_id, self._client.send(goal_id, message))
        self._node.executor.create_task(self._follow, self._active, goal.id == self.inherited)

    def cancel(self) -> None:
        if (active := self._active) and not active.is_canceled:
            active.is_canceled, active.is_settled = True, False
            self._node.executor.create_task(self._cancel, active)

    async def settled(self) -> None:
        if active := self._active:
            await self._node.until(lambda: active.is_settled)

    async def _cancel(self, active: _ActiveGoal) -> None:
        await active.sending
        await self._client.cancel(active.id)
        active.is_settled = True
        self._node.recheck()

    async def _follow(self, active: _ActiveGoal, is_inherited: bool) -> None:
        is_accepted = (await active.sending).accepted
        # The executor rejects an id that it already has, but still gives its result.
        reply = await self._client.result(active.id) if is_accepted or is_inherited else None
        self._active = None
        await self._on_end(_result_of(reply))


def _result_of(reply: Any) -> GoalResult:
    if reply is None or reply.status == GoalStatus.STATUS_UNKNOWN:
        return GoalResult(answer=Answer(Outcome.STOPPED))
    result = reply.result
    if reply.status == GoalStatus.STATUS_ABORTED and result.error_code != result.REFUSED:
        cause = result.error_msg or "see logs/world.log"
        return GoalResult(answer=Answer(Outcome.ERROR, f"the executor failed: {cause}"))
    return GoalResult(result.observation, result.error_msg, result.error_code == result.CANCELED)
