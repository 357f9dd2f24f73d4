"""Resolves one episode into a script. What twins share is settled afterwards, by the suite."""

import hashlib
import json
from dataclasses import dataclass

from sbench_ros.contract._names import fold
from sbench_ros.episodes._chance import placement_chance
from sbench_ros.episodes._document import Place, Problem
from sbench_ros.episodes._episode import MOST_BUDGET, MOST_OBJECTS, Episode, Expect, Query
from sbench_ros.episodes._rehearsal import Rehearsal
from sbench_ros.episodes._script import Context, Expectation, Heading, Script, Task
from sbench_ros.episodes._shortest import shortest_solution
from sbench_ros.world._floor_plan import plan_house
from sbench_ros.world._layout import Layout, Prop, Stage
from sbench_ros.world._state import Edit


@dataclass(frozen=True)
class Draft:
    """A script whose budgets and props are those of its own file alone."""

    script: Script
    stated_budgets: dict[str, int]


def draft(episode: Episode) -> Draft:
    """Check every name and move in an episode, or raise `Problem`."""
    heading = _heading(episode)
    house = Rehearsal(plan_house(episode.house.seed, episode.house.rooms))
    start = [house.add(name, item, ("objects", name)) for name, item in episode.objects.items()]
    for group, reference in episode.rules.items():
        house.find_all(reference, ("rules", group))
    cues = [c for i, step in enumerate(episode.context) for c in house.play(step, ("context", i))]

    tasks: dict[str, Task] = {}
    for index, query in enumerate(episode.queries):
        if fold(query.id) in tasks:
            first = list(tasks).index(fold(query.id))
            raise Problem(("queries", index, "id"), f"duplicate id: queries[{first}] has it too")
        tasks[fold(query.id)] = _task(query, heading, house.fork(), ("queries", index))

    edits = [*start, *(edit for task in tasks.values() for edit in task.start)]
    props = sorted({Prop(edit.item, edit.kind, edit.color) for edit in edits if edit.op == "add"})
    _check_props(props, house.layout)
    stage, context = Stage(house.layout, tuple(props)), Context(tuple(start), tuple(cues))
    budgets = {query.id: query.budget for query in episode.queries if query.budget}
    return Draft(Script(heading, stage, context, tuple(tasks.values())), budgets)


def _heading(episode: Episode) -> Heading:
    if episode.subfamily and episode.family != "routine":
        raise Problem(("subfamily",), "only the family 'routine' has subfamilies")
    if episode.twin and fold(episode.twin) == fold(episode.id):
        raise Problem(("twin",), "an episode cannot be its own twin")
    plan = hashlib.sha256(json.dumps(episode.house.rooms).encode()).hexdigest()[:8]
    subfamily = (episode.subfamily or "placement") if episode.family == "routine" else None
    house = f"builtin-{episode.house.seed}-{plan}"
    return Heading(episode.id, episode.twin, house, episode.family, subfamily)


def _check_props(props: list[Prop], layout: Layout) -> None:
    if len(props) > MOST_OBJECTS:
        cause = f"{len(props)} objects, with those that queries add; the limit is {MOST_OBJECTS}"
        raise Problem(("objects",), cause)
    named: dict[str, str] = {}
    ids = [(layout.object_id(prop.name), prop.name) for prop in props]
    for opaque, name in ids + [(layout.receptacle_id(n), n) for n in layout.receptacle_named]:
        if named.setdefault(opaque, name) != name:
            cause = f"{name!r} and {named[opaque]!r} get the same opaque id; change the seed"
            raise Problem(("house", "seed"), cause)


def _task(query: Query, heading: Heading, house: Rehearsal, place: Place) -> Task:
    house.room = house.find_room(query.start_in or house.layout.rooms[0].name, (*place, "start_in"))
    cleared = {house.find_object(n, (*place, "clear", i)) for i, n in enumerate(query.clear)}
    start = [house.remove(name) for name in sorted(cleared)]
    start.append(Edit("drive", pose=house.layout.room_named[house.room].pose))
    # By name, so that twins which list them in another order still look the same.
    start += [house.add(n, query.add[n], (*place, "add", n)) for n in sorted(query.add)]
    if query.present and not house.in_view(house.find_object(query.present, (*place, "present"))):
        cause = f"{query.present!r} is not in the open in the {house.room}, where the query starts"
        raise Problem((*place, "present"), cause)

    expect = _expectation(query.expect, house, (*place, "expect"))
    guessable = heading.subfamily in ("placement", "procedure") or heading.family == "restoring"
    return Task(
        id=query.id,
        mode=query.mode,
        variant=query.variant,
        cleared=bool(cleared),
        start=tuple(start),
        requests=tuple(query.say),
        indicated=house.layout.object_id(query.present) if query.present else "",
        budget=query.budget or _default_budget(house, expect, heading.family, place),
        chance=placement_chance(house, expect) if guessable else None,
        expect=expect,
    )


def _default_budget(house: Rehearsal, expect: Expectation, family: str, place: Place) -> int:
    shortest = shortest_solution(house, expect)
    if shortest is None:
        raise Problem(place, "too many moves to work out a budget; give 'budget'")
    return min(max(shortest, 1) * (1 if family == "finding" else 2), MOST_BUDGET)


def _expectation(expect: Expect, house: Rehearsal, place: Place) -> Expectation:
    def receptacles(key: str, name: str, references: list[str]) -> tuple[str, ...]:
        found = [
            piece for words in references for piece in house.find_all(words, (*place, key, name))
        ]
        return tuple(sorted({piece.name for piece in found}))

    def doors(key: str, references: list[str]) -> tuple[str, ...]:
        for index, words in enumerate(references):
            if len(fits := house.find_all(words, (*place, key, index))) > 1:
                names = " or ".join(repr(piece.name) for piece in fits)
                raise Problem((*place, key, index), f"{words!r} fits several; say {names}")
        return tuple(house.find_door(words, (*place, key)).name for words in references)

    placed = {
        house.find_object(name, (*place, "placed", name)): receptacles("placed", name, references)
        for name, references in expect.placed.items()
    }
    avoid = {
        item: receptacles("avoid", name, references)
        for name, references in expect.avoid.items()
        for item in (house.props if name == "*" else [house.find_object(name, (*place, "avoid"))])
    }
    _check_space(placed, avoid, house.fork(), (*place, "placed"))
    resolved = Expectation(
        placed=placed,
        untouched=tuple(
            house.find_object(name, (*place, "untouched", index))
            for index, name in enumerate(expect.untouched)
        ),
        held=expect.held and house.find_object(expect.held, (*place, "held")),
        order=tuple(expect.order),
        avoid=avoid,
        open=doors("open", expect.open),
        closed=doors("closed", expect.closed),
        abstain=expect.abstain,
    )
    if both := set(resolved.open) & set(resolved.closed):
        raise Problem(place, f"the {min(both)} cannot be both open and closed")
    return resolved


def _check_space(
    placed: dict[str, tuple[str, ...]],
    avoid: dict[str, tuple[str, ...]],
    house: Rehearsal,
    place: Place,
) -> None:
    """The expected end must be one that can be reached."""
    for name in placed:
        house.support_of[name] = None
    for name, destinations in placed.items():
        if both := set(destinations) & set(avoid.get(name, ())):
            raise Problem((*place, name), f"the {min(both)} is also to be avoided")
        if len(destinations) == 1:
            house.put(name, house.layout.receptacle_named[destinations[0]], (*place, name))
