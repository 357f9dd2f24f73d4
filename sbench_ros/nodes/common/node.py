"""What every node of the graph shares: epochs, exact message counts, and ways to wait.

Callbacks are coroutines on one thread. They await; they never block and never sleep.
"""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future

from sbench_ros.core.model import ModelError
from sbench_ros.msg import Count
from sbench_ros.nodes.common.interfaces import (
    AGENT,
    OBSERVATION,
    PROMPT,
    RECORDED,
    RESET_AGENT,
    Service,
    Topic,
    end_of,
)
from sbench_ros.nodes.common.sender_check import TOPICS, SenderCheck

Settings = TypeVar("Settings", bound=BaseModel)

_DEPTH = 1000
_DISCOVERY_POLL_S = 0.02


class UnitError(Exception):
    """A node refused a request, so the unit cannot go on."""


def qos_of(topic: Topic) -> QoSProfile:
    """A topic's reliable QoS profile. Its queue is long unless its messages are raw images."""
    if topic.latched:
        return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    return QoSProfile(depth=_DEPTH if topic in RECORDED else 5)


def agent_nodes(node: Node) -> list[tuple[str, str]]:
    """The name and namespace of each node that serves /agent/reset."""
    found = []
    for other in node.get_node_names_and_namespaces():
        with suppress(rclpy_implementation.NodeNameNonExistentError):
            if RESET_AGENT.name in dict(node.get_service_names_and_types_by_node(*other)):
                found.append(other)
    return found


class QuietNode(Node):  # type: ignore[misc]
    """A node without the log topic and parameter services, by which the truth could leak."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(
            name,
            enable_rosout=False,
            start_parameter_services=False,
            automatically_declare_parameters_from_overrides=True,
            parameter_overrides=[Parameter("start_type_description_service", value=False)],
            **options,
        )


class GraphNode(QuietNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.senders = SenderCheck(self)
        self.epoch = 0
        self.group = ReentrantCallbackGroup()
        self._advertised: dict[Topic, Any] = {}
        self._subscribed: set[str] = set()
        self._sent: Counter[str] = Counter()
        self._received: Counter[str] = Counter()
        self._waiting: list[tuple[Callable[[], object], Future]] = []
        self._matched: set[str] = set()
        self._handlers: dict[str, Callable[[Any], Any]] = {}
        self.is_busy = False
        self.sent_ns = 0  # When the message in hand was published, by its sender's clock.

    def settings(self, model: type[Settings]) -> Settings:
        """Read settings from the node's parameters, where a nested model is JSON text."""
        names = filter(self.has_parameter, model.model_fields)
        values = {name: self.get_parameter(name).value for name in names}
        for name in values:
            kind = model.model_fields[name].annotation
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                values[name] = json.loads(values[name])
        return model.model_validate(values)

    def advertise(self, topic: Topic, publisher: Any = None) -> None:
        # Handlers of QoS events would double the cost of every wait.
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        self._advertised[topic] = publisher or self.create_publisher(
            topic.type, topic.name, qos_of(topic), event_callbacks=quiet
        )

    def publish(self, topic: Topic, message: Any) -> None:
        self._sent[topic.name] += 1
        self._advertised[topic].publish(message)

    def local_node(self, name: str) -> Any:
        """Another node of this process."""
        return next(node for node in self.executor.get_nodes() if node.get_name() == name)

    def has_outside_subscribers(self, topic: Topic) -> bool:
        """Whether anything but our own nodes subscribes."""
        return bool(self._advertised[topic].get_subscription_count() > len(topic.readers))

    def subscribe(self, topic: Topic, callback: Callable[[Any], Any], *, raw: bool = False) -> None:
        """Subscribe, dropping messages of other epochs. The callback may be a coroutine."""
        channel = TOPICS.get(topic.name)

        async def receive(message: Any, info: Any) -> None:
            if getattr(message, "epoch", self.epoch) == self.epoch:
                if channel:
                    self.senders.check_message(channel, info)
                self._received[topic.name] += 1
                self.sent_ns = info["source_timestamp"]
                coroutine = callback(message)
                self.recheck()
                if coroutine is not None:
                    await coroutine

        self._subscribed.add(topic.name)
        self.create_subscription(
            topic.type,
            topic.name,
            receive,
            qos_of(topic),
            callback_group=self.group,
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            raw=raw,
        )

    def advertise_service(self, service: Service, handle: Callable[[Any, Any], Any]) -> None:
        """Serve a service. The coroutine `handle(request, response)` fills in the response."""

        async def respond(request: Any, response: Any) -> Any:
            try:
                await handle(request, response)
            except (UnitError, ModelError) as error:
                response.error = str(error)
            return response

        async def respond_locally(request: Any) -> Any:
            response = await respond(request, service.type.Response())
            self.executor.wake()  # The caller is waiting, and no message will come.
            return response

        self._handlers[service.name] = respond_locally
        self.create_service(service.type, service.name, respond, callback_group=self.group)

    def client(self, service: Service) -> Any:
        return self.create_client(service.type, service.name, callback_group=self.group)

    async def call(self, client: Any, **fields: Any) -> Any:
        """Call a service in this epoch. Raises `UnitError` when the reply has an error."""
        if (response := await self.request(client, **fields)).error:
            raise UnitError(f"{client.srv_name}: {response.error}")
        return response

    async def request(self, client: Any, **fields: Any) -> Any:
        """Call a service in this epoch, and return whatever it replies."""
        request = client.srv_type.Request(epoch=self.epoch, **fields)
        if respond := self._local_handler(client.srv_name):
            # A task of its own, so that a crash in it ends the process, as it would through DDS.
            reply = self.executor.create_task(respond, request)
        else:
            await self.discovered(client.service_is_ready)
            reply = client.call_async(request)
        return await reply

    def _local_handler(self, service: str) -> Callable[[Any], Any] | None:
        """The service's handler if it is in this process, where a call can bypass DDS."""
        nodes = (node for node in self.executor.get_nodes() if isinstance(node, GraphNode))
        return next((node._handlers[service] for node in nodes if service in node._handlers), None)

    def require_epoch(self, epoch: int) -> None:
        if epoch != self.epoch or not epoch:
            raise UnitError(f"epoch {epoch} is not the running one")

    async def begin(self, epoch: int) -> None:
        """Start an epoch, once all the nodes that must read this one are listening."""
        self.epoch = epoch
        self.senders.reset()
        self._sent.clear()
        self._received.clear()
        due = [topic for topic in self._advertised if topic.name not in self._matched]
        await self.discovered(lambda: all(map(self._has_readers, due)))
        # The agent may be another node by the next unit.
        self._matched |= {topic.name for topic in due if AGENT not in topic.readers}

    def advertise_end(self, finish: Callable[[], None] | None = None) -> None:
        """End a unit only after every message that the other nodes have published is here.

        If a stray node was heard during it, the reply has that as its error.
        """

        async def end(request: Any, response: Any) -> None:
            self.require_epoch(request.epoch)
            # An external agent can answer while its skill runs, which must not reach the next unit.
            await self.discovered(lambda: not self.is_busy)
            due = [count for count in request.published if count.topic in self._subscribed]
            await self.until(lambda: all(self._received[c.topic] >= c.count for c in due))
            if finish:
                finish()
            response.published, response.error = self.published(), self.senders.stray
            self.epoch = 0

        self.advertise_service(end_of(self.get_name()), end)

    def published(self) -> list[Count]:
        return [Count(topic=topic, count=count) for topic, count in self._sent.items()]

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait for something that an incoming message will make true."""
        if not condition():
            future = Future()
            self._waiting.append((condition, future))
            await future

    def recheck(self) -> None:
        """Resume each coroutine in `until` whose condition has become true."""
        for condition, future in [(c, f) for c, f in self._waiting if c()]:
            self._waiting.remove((condition, future))
            future.set_result(None)
            self.executor.wake()

    def recheck_soon(self) -> None:
        """Schedule `recheck`, from any thread."""
        self.executor.create_task(self.recheck)

    async def discovered(
        self, condition: Callable[[], object], poll_s: float = _DISCOVERY_POLL_S
    ) -> None:
        """Wait for discovery, which no message announces."""
        if not condition():
            timer = self.create_timer(poll_s, self.recheck, self.group)
            await self.until(condition)
            self.destroy_timer(timer)

    def _has_readers(self, topic: Topic) -> bool:
        names = {info.node_name for info in self.get_subscriptions_info_by_topic(topic.name)}
        readers = set(topic.readers)
        if AGENT in readers and AGENT not in names:
            agents = {name for name, _ in agent_nodes(self)}
            # An external agent need read no other topics than these.
            if not (agents & names if topic in (OBSERVATION, PROMPT) else agents):
                return False
            readers = (readers - {AGENT}) | (agents & names)
        is_matched: bool = self._advertised[topic].get_subscription_count() >= len(readers)
        return is_matched and names >= readers
