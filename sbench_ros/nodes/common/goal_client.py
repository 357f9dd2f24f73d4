"""A client of an action that leaves out its status topic.

Each status lists every goal of the last seconds, and rclpy's client decodes all of them three times
a goal. At the speed of `instant`, that would cost more than the goal itself.
"""

from collections.abc import Callable
from typing import Any

from action_msgs.msg import GoalInfo
from rclpy.event_handler import SubscriptionEventCallbacks
from unique_identifier_msgs.msg import UUID

from sbench_ros.nodes.common.interfaces import Service
from sbench_ros.nodes.common.node import GraphNode

_FEEDBACK_DEPTH = 10


class GoalClient:
    """An action client that names goals by their 16 bytes. Each request returns a future."""

    def __init__(
        self,
        node: GraphNode,
        action: Service,
        on_feedback: Callable[[bytes, Any], None] | None = None,
    ) -> None:
        prefix, types = f"{action.name}/_action", action.type.Impl
        self._send = node.client(Service(f"{prefix}/send_goal", types.SendGoalService))
        self._result = node.client(Service(f"{prefix}/get_result", types.GetResultService))
        self._cancel = node.client(Service(f"{prefix}/cancel_goal", types.CancelGoalService))

        def receive(message: Any) -> None:
            if on_feedback:
                on_feedback(bytes(message.goal_id.uuid), message.feedback)

        # Even where nobody wants feedback, since tools know an action's clients by this.
        node.create_subscription(
            types.FeedbackMessage,
            f"{prefix}/feedback",
            receive,
            _FEEDBACK_DEPTH,
            callback_group=node.group,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            raw=on_feedback is None,
        )

    def is_ready(self) -> bool:
        return all(each.service_is_ready() for each in (self._send, self._result, self._cancel))

    def send(self, goal_id: bytes, goal: Any) -> Any:
        return _call(self._send, goal_id=_uuid(goal_id), goal=goal)

    def result(self, goal_id: bytes) -> Any:
        return _call(self._result, goal_id=_uuid(goal_id))

    def cancel(self, goal_id: bytes) -> Any:
        return _call(self._cancel, goal_info=GoalInfo(goal_id=_uuid(goal_id)))


def _call(client: Any, **fields: Any) -> Any:
    return client.call_async(client.srv_type.Request(**fields))


def _uuid(goal_id: bytes) -> UUID:
    return UUID(uuid=list(goal_id))
