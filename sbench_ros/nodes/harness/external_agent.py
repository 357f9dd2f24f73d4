"""The director's dealings with an external agent, which may be late, silent, wrong or gone."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from sbench_ros.core.dialogue import Outcome
from sbench_ros.episodes.unit import Timeouts
from sbench_ros.msg import Tick
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.node import GraphNode, agent_nodes
from sbench_ros.nodes.common.sender_check import AGENT_SIDE
from sbench_ros.protocol.failures import ABSENT, LOST

# A node's endpoints are discovered one by one, and it has yet to discover ours.
_SETTLING_S = 0.3
_POLL_S = 0.2
_LEASE_S = 25  # DDS keeps the endpoints of a killed process for 20 s.


class AgentError(Exception):
    """The agent failed, with an outcome and a message. The graph can end the unit in order."""


class ExternalAgentMonitor:
    """Serves one graph. It waits for the agent on the wall clock, and never for ever."""

    def __init__(self, node: GraphNode, patience: Timeouts) -> None:
        self._node = node
        self._patience = patience
        self._agent = ("", "")
        self._ears: set[bytes] = set()
        self._deadline = 0.0
        self._agent_ticks = False
        self._heartbeat: Any = None
        # While the robot moves, the agent is only waiting for its skill.
        for topic in (names.SKILL, names.ACTION_CHUNK):
            node.subscribe(topic, lambda _: self._be_patient())

    async def meet(self) -> None:
        """Wait until one node has all that is required of an agent, and no other acts as one."""
        node, deadline = self._node, time.monotonic() + self._patience.to_appear_s
        await node.discovered(
            lambda: self._stray() or not self._lack() or time.monotonic() > deadline, _POLL_S
        )
        if node.senders.stray:
            await self._outlast_stray()
            await node.discovered(lambda: not self._lack() or time.monotonic() > deadline, _POLL_S)
        if lack := self._lack():
            waited = f"After {self._patience.to_appear_s:g} s (external_wait_s)"
            domain = f"on ROS_DOMAIN_ID={node.context.get_domain_id()}"
            raise AgentError(ABSENT, f"{waited} there is no external agent {domain}: {lack}.")
        self._agent = next(iter(agent_nodes(node)), self._agent)
        if (ears := self._listening()) != self._ears:
            self._ears, settled = ears, time.monotonic() + _SETTLING_S
            await node.discovered(lambda: time.monotonic() > settled)
        self._heartbeat = None
        self._agent_ticks = bool(self._readers(names.HEARTBEAT) and self._writers(names.TICK))

    def on_heartbeat(self, heartbeat: Any) -> None:
        """An agent need not know of heartbeats, so they are acknowledged for it."""
        self._heartbeat = heartbeat
        if not self._agent_ticks:
            tick = Tick(epoch=heartbeat.epoch, step=heartbeat.step, trigger="heartbeat")
            tick.outcome, tick.reason = "suppressed", "external"
            self._node.publish(names.TICK, tick)

    def dismiss(self) -> None:
        """Let a skill that is still running end without the agent."""
        was_ticking, self._agent_ticks = self._agent_ticks, False
        if was_ticking and self._heartbeat:
            self.on_heartbeat(self._heartbeat)

    async def until(self, condition: Callable[[], object], what: str) -> None:
        """Wait for the agent to do `what`. Raises `AgentError` if it leaves or stays silent."""
        self._be_patient()
        await self._node.discovered(
            lambda: condition() or self._has_left() or time.monotonic() > self._deadline, _POLL_S
        )
        if condition():
            return
        agent = f"the external agent {self._name}"
        if self._has_left():
            raise AgentError(LOST, f"{agent} died or left the graph, and did not {what}")
        silence = f"{self._patience.to_act_s:g} s (external_silence_s)"
        raise AgentError(Outcome.UNREACHABLE, f"{agent} did not {what} in {silence}")

    async def call(self, client: Any, **fields: Any) -> Any:
        what = f"reply to {client.srv_name}"
        await self.until(client.service_is_ready, what)
        future = client.call_async(client.srv_type.Request(epoch=self._node.epoch, **fields))
        future.add_done_callback(lambda _: self._node.recheck())
        await self.until(future.done, what)
        return future.result()

    async def _outlast_stray(self) -> None:
        """It may be what is left of a killed agent. Raises `AgentError` if it stays."""
        node, deadline = self._node, time.monotonic() + _LEASE_S
        await node.discovered(lambda: not self._stray() or time.monotonic() > deadline, _POLL_S)
        if stray := self._stray():
            raise AgentError(Outcome.MISCONFIGURED, stray)

    def _stray(self) -> str:
        self._node.senders.reset()
        return self._node.senders.check(AGENT_SIDE)

    @property
    def _name(self) -> str:
        return f"{self._agent[1].rstrip('/')}/{self._agent[0]}"

    def _be_patient(self) -> None:
        self._deadline = time.monotonic() + self._patience.to_act_s

    def _has_left(self) -> bool:
        """By endpoint, since a restarted node has its old name and none of its state."""
        infos = self._node.get_subscriptions_info_by_topic(names.PROMPT.name)
        return not self._ears <= {bytes(info.endpoint_gid) for info in infos}

    def _listening(self) -> set[bytes]:
        return {bytes(info.endpoint_gid) for info in self._readers(names.PROMPT)}

    def _readers(self, topic: names.Topic) -> list[Any]:
        return self._own(self._node.get_subscriptions_info_by_topic(topic.name), topic)

    def _writers(self, topic: names.Topic) -> list[Any]:
        return self._own(self._node.get_publishers_info_by_topic(topic.name), topic)

    def _own(self, infos: list[Any], topic: names.Topic) -> list[Any]:
        return [
            info
            for info in infos
            if (info.node_name, info.node_namespace) == self._agent
            and info.topic_type == f"sbench_ros/msg/{topic.type.__name__}"
        ]

    def _lack(self) -> str:
        node, found = self._node, agent_nodes(self._node)
        if not found:
            return f"no node serves {names.RESET_AGENT.name}"
        self._agent = found[0]
        if node.count_services(names.RESET_AGENT.name) > 1:
            return f"more than one node serves {names.RESET_AGENT.name}"
        if self._agent[0] in names.WORLD_SIDE:
            return f"{self._name} has the name of one of the graph's own nodes"
        if not node.count_services(names.SAVE_MEMORY.name):
            return f"{self._name} does not serve {names.SAVE_MEMORY.name}"
        for topic in (names.PROMPT, names.OBSERVATION):
            if not any(_hears_all(info.qos_profile) for info in self._readers(topic)):
                kind = f"reliable, volatile {topic.type.__name__} subscription"
                return f"{self._name} has no {kind} to {topic.name}"
        if not any(_is_reliable(info.qos_profile) for info in self._writers(names.ANSWER)):
            return f"{self._name} has no reliable Answer publisher on {names.ANSWER.name}"
        return ""


def _is_reliable(qos: Any) -> bool:
    return bool(qos.reliability == ReliabilityPolicy.RELIABLE)


def _hears_all(qos: Any) -> bool:
    return _is_reliable(qos) and qos.durability == DurabilityPolicy.VOLATILE
