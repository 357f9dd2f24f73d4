"""The sentences of the harness's log, which only privileged arms read."""

from sbench_ros.world.observation_filter import Thing
from sbench_ros.world.state import GRIPPER, ObjectState, ReceptacleState, WorldState


def mention(thing: Thing) -> str:
    """Name a thing as an inventory would show it: `the red apple (o1f2e3d)`."""
    if isinstance(thing, ReceptacleState):
        return f"the {thing.kind} ({thing.id})"
    return f"the {thing.color} {thing.kind} ({thing.id})"


def whereabouts(state: WorldState, item: ObjectState) -> str:
    """Say where an object is: `on the desk (r4c5b6a) in the bedroom`."""
    if under := state.receptacle_named.get(item.support):
        return f"{under.relation} {mention(under)} in the {item.room}"
    if item.support == GRIPPER:
        return "in my gripper"
    return f"on the floor in the {item.room}" if item.support else f"in the {item.room}"


def sighting(state: WorldState, thing: Thing) -> str:
    if isinstance(thing, ObjectState):
        return f"I saw {mention(thing)} {whereabouts(state, thing)}."
    door = f", {thing.door}," if thing.door else ""
    return f"I saw {mention(thing)}{door} in the {thing.room}."
