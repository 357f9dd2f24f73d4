"""Resolves one episode into a script. What twins share is settled afterwards, by the suite."""

from dataclasses import dataclass
from pathlib import Path

from sbench_ros.contract._document import Place, Problem
from sbench_ros.contract._names import fold
from sbench_ros.episodes._chance import placement_chance
from sbench_ros.episodes._episode import MOST_BUDGET, MOST_OBJECTS, Episode, Query
from sbench_ros.episodes._expectation import resolve_expectation
from sbench_ros.episodes._houses import adopt_natives, find_asset, find_house, house_name
from sbench_ros.episodes._rehearsal import Rehearsal
from sbench_ros.episodes._script import Context, Expectation, Heading, Script, Task
from sbench_ros.episodes._shortest import shortest_solution
from sbench_ros.world._layout import Layout, Stage
from sbench_ros.world._settings import MOUNTS
from sbench_ros.world._state import Edit

_SKILLS_A_REQUEST = 3


@dataclass(frozen=True)
class Draft:
    """A script whose budgets and props are those of its own file alone."""

    script: Script
    stated_budgets: dict[str, int]


def draft(episode: Episode, folder: Path, world: str) -> Draft:
    """Check every name and move in an episode, or raise `Problem`."""
    layout = adopt_natives(episode, find_house(episode.house, folder)).for_mount(MOUNTS[world])
    heading = _heading(episode, layout)
    house = Rehearsal(layout, lambda n, item, at: find_asset(n, item, episode.house, folder, at))
    start = [
        house.relocate(name, item.at, ("objects", name, "at"))
        if item.scene
        else house.add(name, item, ("objects", name))
        for name, item in episode.objects.items()
        if item.at
    ]
    for group, reference in episode.rules.items():
        house.find_all(reference, ("rules", group))
    cues = [c for i, step in enumerate(episode.context) for c in house.play(step, ("context", i))]

    tasks: dict[str, Task] = {}
    for index, query in enumerate(episode.queries):
        if fold(query.id) in tasks:
            first = list(tasks).index(fold(query.id))
            raise Problem(("queries", index, "id"), f"duplicate id: queries[{first}] has it too")
        tasks[fold(query.id)] = _task(query, heading, house.fork(), ("queries", index))

    assets = tuple(house.assets[prop] for prop in sorted(house.assets))
    stage = Stage(layout, tuple(sorted(house.modelled)), assets)
    _check_props(stage)
    context = Context(tuple(start), tuple(cues))
    budgets = {query.id: query.budget for query in episode.queries if query.budget}
    return Draft(Script(heading, stage, context, tuple(tasks.values())), budgets)


def _heading(episode: Episode, layout: Layout) -> Heading:
    if episode.subfamily and episode.family != "routine":
        raise Problem(("subfamily",), "only the family 'routine' has subfamilies")
    if episode.twin and fold(episode.twin) == fold(episode.id):
        raise Problem(("twin",), "an episode cannot be its own twin")
    subfamily = (episode.subfamily or "placement") if episode.family == "routine" else None
    house = house_name(episode.house, layout)
    return Heading(episode.id, episode.twin, house, episode.family, subfamily)


def _check_props(stage: Stage) -> None:
    layout, props = stage.layout, stage.shapes
    if (added := len(stage.props) + len(stage.assets)) > MOST_OBJECTS:
        cause = f"{added} objects, with those that queries add; the limit is {MOST_OBJECTS}"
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
    if cleared and heading.family == "routine":
        # A door that the context left open would show where things went.
        start += house.shut_doors()
    start.append(Edit("drive", pose=house.layout.room_named[house.room].pose))
    # By name, so that twins which list them in another order still look the same.
    start += [house.add(n, query.add[n], (*place, "add", n)) for n in sorted(query.add)]
    if query.present and not house.in_view(house.find_object(query.present, (*place, "present"))):
        cause = f"{query.present!r} is not in the open in the {house.room}, where the query starts"
        raise Problem((*place, "present"), cause)

    expect = resolve_expectation(query.expect, house, (*place, "expect"))
    guessable = heading.subfamily in ("placement", "procedure") or heading.family == "restoring"
    return Task(
        id=query.id,
        mode=query.mode,
        variant=query.variant,
        cleared=bool(cleared),
        start=tuple(start),
        requests=tuple(query.say),
        indicated=house.layout.object_id(query.present) if query.present else "",
        budget=query.budget or _default_budget(query, house, expect, heading.family, place),
        chance=placement_chance(house, expect) if guessable else None,
        expect=expect,
    )


def _default_budget(
    query: Query, house: Rehearsal, expect: Expectation, family: str, place: Place
) -> int:
    shortest = shortest_solution(house, expect)
    if shortest is None:
        raise Problem(place, "too many moves to work out a budget; give 'budget'")
    # A later request may undo an earlier one, which the expected end does not show.
    least = 1 if len(query.say) == 1 else _SKILLS_A_REQUEST * len(query.say)
    return min(max(shortest, least) * (1 if family == "finding" else 2), MOST_BUDGET)
