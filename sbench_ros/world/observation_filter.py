"""The filter between truth and the agent: what of a state the robot perceives."""

from collections.abc import Collection

from sbench_ros.core.perception import FLOOR, HELD, Item, Perception
from sbench_ros.world.state import GRIPPER, ObjectState, ReceptacleState, WorldState

Thing = ObjectState | ReceptacleState


def in_the_open(state: WorldState) -> list[Thing]:
    """What stands in the robot's room outside closed containers, in the order of opaque ids."""
    things: list[Thing] = [*state.receptacles, *(o for o in state.objects if not o.hidden)]
    return sorted((thing for thing in things if thing.room == state.room), key=lambda t: t.id)


def inventory(
    state: WorldState, things: Collection[Thing], perception: Perception, *, passing: bool
) -> tuple[Item, ...]:
    """What the agent is told of the things in view."""
    if perception == "detector":
        return tuple(_detected(state, thing) for thing in things)
    return () if passing else tuple(_listed(thing) for thing in things)


def _listed(thing: Thing, **detected: str) -> Item:
    is_receptacle = isinstance(thing, ReceptacleState)
    return Item(thing.id, thing.kind, thing.color, is_receptacle, thing.position, **detected)


def _detected(state: WorldState, thing: Thing) -> Item:
    if isinstance(thing, ReceptacleState):
        return _listed(thing, door=thing.door)
    if under := state.receptacle_named.get(thing.support):
        return _listed(thing, relation=under.relation, support=under.id, support_kind=under.kind)
    if thing.support == GRIPPER:
        return _listed(thing, relation=HELD)
    if thing.support == FLOOR:
        return _listed(thing, relation="on", support_kind=FLOOR)
    return _listed(thing)
