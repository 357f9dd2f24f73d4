"""The reference agent's next tool call. Like a model, it keeps nothing between turns."""

from typing import Any

from sbench_ros.agent.baselines.reference._aims import MovePlan, aim_of, is_meant
from sbench_ros.agent.baselines.reference._situation import Situation
from sbench_ros.agent.baselines.reference.habits import Habit
from sbench_ros.agent.baselines.reference.language import Destination
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact, ParsedPrompt
from sbench_ros.agent.planners.stepwise import Decision
from sbench_ros.agent.tools import Abort, Done, ExecuteRskill

_NOTHING_KNOWN = Abort(reason="I remember nothing on this.")


def plan(prompt: ParsedPrompt, rng: str, habit: Habit) -> Decision:
    now = Situation(prompt, rng)
    if now.request.intent == "hold":
        return _hold(now)
    aim = aim_of(now, habit)
    if now.here.holding:
        return _carry(now, aim)
    dropped = any(thing.under == "floor" and thing.room == now.here.room for thing, _ in aim.moves)
    last = prompt.skill
    is_undone = last.name == "pick_and_place" and any(
        thing.id == last.target and thing.at not in ("", last.destination)
        for thing in now.here.objects
    )
    if aim.is_single and now.just_placed and not (dropped or is_undone):
        return Done()
    for thing, place in aim.moves:
        if place and not place.holds(thing):
            return _fetch(now, thing, place)
    return _conclude(now, aim)


def _skill(name: Any, target: str, destination: str = "") -> ExecuteRskill:
    return ExecuteRskill(skill=name, target=target, destination=destination)


def _hold(now: Situation) -> Decision:
    if now.here.holding:
        return Done()
    things = [thing for thing in now.beliefs if is_meant(now, now.request.orders[0], thing)]
    if now.request.is_of_own_deed:
        own = {fact.id for fact in now.memory.facts if fact.verb == "put"}
        things = [thing for thing in things if thing.id in own or now.memory.is_empty]
    if things:
        return _fetch(now, things[0])
    return _search(now) if now.memory.is_empty else _NOTHING_KNOWN


def _conclude(now: Situation, aim: MovePlan) -> Decision:
    """The decision once no known object is left to move: doors, a search, or the end."""
    for place, door in aim.doors:
        piece = now.nearby(place)
        if piece is None:
            return _go_to(now, place)
        if piece.door != door:
            return _skill("open" if door == "open" else "close", piece.id)
    if aim.source and not now.nearby(aim.source):
        return _go_to(now, aim.source)
    if aim.is_unfound:
        return _search(now) if now.memory.is_empty else _where_things_came_from(now)
    return _NOTHING_KNOWN if aim.is_groundless else Done()


def _carry(now: Situation, aim: MovePlan) -> Decision:
    # Without a detector, nothing says which object is in the gripper.
    held = [(thing, place) for thing, place in aim.moves if thing.is_held]
    place = next((place for _, place in held or aim.moves), None)
    if place is None:
        return Abort(reason="I do not know where to put what I hold.")
    piece = now.nearby(place)
    if piece is None:
        return _go_to(now, place)
    return _skill("open" if piece.door == "closed" else "place", piece.id)


def _fetch(now: Situation, thing: ObjectFact, place: Destination | None = None) -> Decision:
    if thing.room != now.here.room:
        return _skill("navigate", thing.room)
    if thing not in now.here.objects:
        return _skill("open", thing.at)
    piece = now.nearby(place) if place else None
    if piece is None:
        return _skill("pick", thing.id)
    if piece.door == "closed":
        return _skill("open", piece.id)
    return _skill("pick_and_place", thing.id, piece.id)


def _go_to(now: Situation, place: Destination) -> Decision:
    room = now.room_of(place)
    return _skill("navigate", room) if room else _next_room(now)


def _where_things_came_from(now: Situation) -> Decision:
    """For an object that it has no note of: go to where it last picked one up, or else give up."""
    rooms = [fact.room for fact in now.memory.facts if fact.verb == "picked up"]
    return _skill("navigate", rooms[-1]) if rooms and rooms[-1] != now.here.room else _NOTHING_KNOWN


def _search(now: Situation) -> Decision:
    """The next step of a search: room by room, and after the first, behind every door.

    It searches and guesses only with an empty memory, so that `blind` shows what luck wins.
    """
    shut = [piece for piece in now.here.furniture if piece.door == "closed"]
    return _skill("open", shut[0].id) if shut and now.has_acted else _next_room(now)


def _next_room(now: Situation) -> Decision:
    rooms = now.prompt.rooms
    place = rooms.index(now.here.room) if now.here.room in rooms else -1
    return _skill("navigate", rooms[(place + 1) % len(rooms)])
