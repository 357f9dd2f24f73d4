"""How a restarted reasoner learns what it has missed."""

from dataclasses import dataclass
from typing import Any

from sbench_ros.agent.runtime.checkpoint import Checkpoint, CheckpointError
from sbench_ros.agent.runtime.inbox import Inbox
from sbench_ros.core.dialogue import Event, Prompt
from sbench_ros.core.perception import LogEntry, Observation
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.convert import from_msg
from sbench_ros.nodes.common.node import GraphNode, UnitError


@dataclass(frozen=True)
class MissedMessages:
    unanswered: Prompt
    events: list[Event]
    heartbeats: list[int]
    published: dict[str, int]


async def catch_up(node: GraphNode, checkpoint: Checkpoint, inbox: Inbox) -> MissedMessages:
    """Fetch what a restarted reasoner has missed, and put the observations in its inbox.

    The node must have all its other endpoints, and have published nothing. A process discovers
    endpoints in the order of their making, so once it has answered here, its later messages arrive.
    """

    async def ask(service: names.Service) -> Any:
        client = node.client(service)
        try:
            return await node.call(client, after=checkpoint.perceived, since_ns=checkpoint.time_ns)
        except UnitError as error:
            raise CheckpointError(f"the snapshot is not of the running unit: {error}") from None
        finally:
            node.destroy_client(client)

    world = await ask(names.CATCH_UP_WORLD)
    for observation in world.observations:
        inbox.observe(from_msg(observation, Observation))
    if inbox.privileged:
        for entry in (await ask(names.CATCH_UP_LOG)).log:
            inbox.log(from_msg(entry, LogEntry))
    dialogue = await ask(names.CATCH_UP_DIALOGUE)
    if not dialogue.unanswered:
        # The director may then be waiting for a service that died with the last reasoner.
        raise CheckpointError("it was killed while no request was open")
    return MissedMessages(
        from_msg(dialogue.unanswered[0], Prompt),
        [from_msg(event, Event) for event in dialogue.events],
        list(world.heartbeats),
        {count.topic: count.count for count in dialogue.published},
    )
