"""Monitors an external agent for the director, since it may be late, silent, wrong or gone."""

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
    """Waits for one graph's external agent, on the wall clock and always with a timeout."""

    def __init__(self, node: GraphNode, timeouts: Timeouts) -> None:
        self._node = node
        self._timeouts = timeouts
        self._agent = ("", "")
        self._prompt_endpoints: set[bytes] = set()
        self._deadline = 0.0
        self._agent_ticks = False
        self._heartbeat: Any = None
        # While the robot moves, the agent is only waiting for its skill.
        for topic in (names.SKILL, names.ACTION_CHUNK):
            node.subscribe(topic, lambda _: self._extend_deadline())

    async def wait_for_agent(self) -> None:
        """Wait until one node offers all that an agent must, and no other acts as one."""
        node, deadline = self._node, time.monotonic() + self._timeouts.to_appear_s
        await self._poll(lambda: self._stray() or not self._missing(), deadline)
        if node.senders.stray:
            await self._wait_out_stray()
            await self._poll(lambda: not self._missing(), deadline)
        if missing := self._missing():
            waited = f"After {self._timeouts.to_appear_s:g} s (external_wait_s)"
            domain = f"on ROS_DOMAIN_ID={node.context.get_domain_id()}"
            raise AgentError(ABSENT, f"{waited} there is no external agent {domain}: {missing}.")
        self._agent = next(iter(agent_nodes(node)), self._agent)
        endpoints = {bytes(info.endpoint_gid) for info in self._readers(names.PROMPT)}
        if endpoints != self._prompt_endpoints:
            self._prompt_endpoints, settled = endpoints, time.monotonic() + _SETTLING_S
            await node.discovered(lambda: time.monotonic() > settled)
        self._heartbeat = None
        self._agent_ticks = bool(self._readers(names.HEARTBEAT) and self._writers(names.TICK))

    def on_heartbeat(self, heartbeat: Any) -> None:
        """Acknowledge a heartbeat for an agent that does not do so itself."""
        self._heartbeat = heartbeat
        if not self._agent_ticks:
            tick = Tick(epoch=heartbeat.epoch, step=heartbeat.step, trigger="heartbeat")
            tick.outcome, tick.reason = "suppressed", "external"
            self._node.publish(names.TICK, tick)

    def stop_awaiting_ticks(self) -> None:
        """Let a skill that is still running end without the agent."""
        was_ticking, self._agent_ticks = self._agent_ticks, False
        if was_ticking and self._heartbeat:
            self.on_heartbeat(self._heartbeat)

    async def until(self, condition: Callable[[], object], what: str) -> None:
        """Wait for the agent to do `what`. Raises `AgentError` if it leaves or stays silent."""
        self._extend_deadline()
        await self._node.discovered(
            lambda: condition() or self._has_left() or time.monotonic() > self._deadline, _POLL_S
        )
        if condition():
            return
        agent = f"the external agent {self._name}"
        if self._has_left():
            raise AgentError(LOST, f"{agent} died or left the graph, and did not {what}")
        silence = f"{self._timeouts.to_act_s:g} s (external_silence_s)"
        raise AgentError(Outcome.UNREACHABLE, f"{agent} did not {what} in {silence}")

    async def call(self, client: Any, **fields: Any) -> Any:
        what = f"reply to {client.srv_name}"
        await self.until(client.service_is_ready, what)
        future = client.call_async(client.srv_type.Request(epoch=self._node.epoch, **fields))
        future.add_done_callback(lambda _: self._node.recheck())
        await self.until(future.done, what)
        return future.result()

    async def _poll(self, condition: Callable[[], object], deadline: float) -> None:
        await self._node.discovered(lambda: condition() or time.monotonic() > deadline, _POLL_S)

    async def _wait_out_stray(self) -> None:
        """Wait for a stray, which may be a killed agent, to go. Raises `AgentError` if not."""
        await self._poll(lambda: not self._stray(), time.monotonic() + _LEASE_S)
        if stray := self._stray():
            raise AgentError(Outcome.MISCONFIGURED, stray)

    def _stray(self) -> str:
        self._node.senders.reset()
        return self._node.senders.check(AGENT_SIDE)

    @property
    def _name(self) -> str:
        name, namespace = self._agent
        return f"{namespace.rstrip('/')}/{name}"

    def _extend_deadline(self) -> None:
        self._deadline = time.monotonic() + self._timeouts.to_act_s

    def _has_left(self) -> bool:
        """Whether its endpoints are gone. A restarted node has the name, but not the state."""
        infos = self._node.get_subscriptions_info_by_topic(names.PROMPT.name)
        return not self._prompt_endpoints <= {bytes(info.endpoint_gid) for info in infos}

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

    def _missing(self) -> str:
        """Say which required interface the agent lacks. Empty if it has all."""
        node, found = self._node, agent_nodes(self._node)
        if not found:
            return f"no node serves {names.RESET_AGENT.name}"
        self._agent = name, _ = found[0]
        if node.count_services(names.RESET_AGENT.name) > 1:
            return f"more than one node serves {names.RESET_AGENT.name}"
        if name in names.WORLD_SIDE:
            return f"{self._name} has the name of one of the graph's own nodes"
        if not node.count_services(names.SAVE_MEMORY.name):
            return f"{self._name} does not serve {names.SAVE_MEMORY.name}"
        for topic in (names.PROMPT, names.OBSERVATION):
            if not any(
                _is_reliable_and_volatile(info.qos_profile) for info in self._readers(topic)
            ):
                kind = f"reliable, volatile {topic.type.__name__} subscription"
                return f"{self._name} has no {kind} to {topic.name}"
        if not any(_is_reliable(info.qos_profile) for info in self._writers(names.ANSWER)):
            return f"{self._name} has no reliable Answer publisher on {names.ANSWER.name}"
        return ""


def _is_reliable(qos: Any) -> bool:
    return bool(qos.reliability == ReliabilityPolicy.RELIABLE)


def _is_reliable_and_volatile(qos: Any) -> bool:
    return _is_reliable(qos) and qos.durability == DurabilityPolicy.VOLATILE
