"""Compiles one episode into a `ResolvedEpisode`. suite.py then settles what twins share."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from sbench_ros.core.catalogue import BASIC_KINDS, RECEPTACLE_KINDS, object_kind
from sbench_ros.core.document import Place, Problem
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.episodes._expectation import resolve_expectation
from sbench_ros.episodes.chance import chance_of
from sbench_ros.episodes.context_compiler import ContextCompiler
from sbench_ros.episodes.family import Knowledge, all_families, family_of
from sbench_ros.episodes.history import GroupHomes
from sbench_ros.episodes.houses import adopt_natives, find_asset, find_house, house_name
from sbench_ros.episodes.resolved import (
    Context,
    ContextStep,
    EpisodeMeta,
    Expectation,
    QueryEvidence,
    ResolvedEpisode,
    ResolvedQuery,
    ResolvedRequest,
)
from sbench_ros.episodes.schema import MOST_BUDGET, MOST_OBJECTS, Episode, Evidence, Query
from sbench_ros.episodes.shortest_solution import shortest_solution
from sbench_ros.episodes.symbolic_world import SymbolicWorld, history_of
from sbench_ros.world.layout import Layout, SceneSpec
from sbench_ros.world.settings import MOUNTS

_SKILLS_A_REQUEST = 3
_SPARE_SKILLS = 4  # To wait, look again, shut a door and drive back.


@dataclass(frozen=True)
class CompiledEpisode:
    """A resolved episode whose budgets and objects are not yet shared with its twin."""

    episode: ResolvedEpisode
    stated_budgets: dict[str, int]


def compile_episode(episode: Episode, folder: Path, world: str) -> CompiledEpisode:
    """Check every name and move in an episode, or raise `Problem`."""
    _check_furniture(episode)
    layout = adopt_natives(episode, find_house(episode.house, folder)).for_mount(MOUNTS[world])
    meta = _meta(episode, layout)
    house = ContextCompiler(
        layout,
        episode.stand_ins,
        lambda n, item, at: find_asset(n, item, episode.house, folder, at),
    )
    removed = {house.find_object(name, ("remove", i)) for i, name in enumerate(episode.remove)}
    start = [house.remove(name) for name in sorted(removed)]
    start += [
        house.relocate(house.find_object(name, ("objects", name)), item.at, ("objects", name, "at"))
        if item.scene
        else house.add(name, item, ("objects", name))
        for name, item in episode.objects.items()
        if item.at
    ]
    rules = {
        group: tuple(piece.name for piece in house.find_all(reference, ("rules", group)))
        for group, reference in episode.rules.items()
    }
    played = [list(house.play(step, ("context", i))) for i, step in enumerate(episode.context)]
    steps = [step for resolved in played for step in resolved]

    queries: dict[str, ResolvedQuery] = {}
    for index, query in enumerate(episode.queries):
        if fold(query.id) in queries:
            first = list(queries).index(fold(query.id))
            raise Problem(("queries", index, "id"), f"duplicate id: queries[{first}] has it too")
        place = ("queries", index, "evidence")
        evidence = _evidence(query.evidence, played, place) if query.evidence else None
        resolved = _query(query, meta, house.fork(), ("queries", index))
        queries[fold(query.id)] = replace(resolved, evidence=evidence)

    assets = tuple(house.assets[spec] for spec in sorted(house.assets))
    further = {prop.kind for prop in house.modelled} - {*BASIC_KINDS, *episode.stand_ins}
    scene_spec = SceneSpec(layout, tuple(sorted(house.modelled)), assets, tuple(sorted(further)))
    _check_objects(scene_spec)
    context = Context(tuple(start), tuple(steps))
    budgets = {query.id: query.budget for query in episode.queries if query.budget}
    # A scene is known by its content, so that its files can move.
    written = episode.model_dump_json(exclude_defaults=True, exclude={"house": {"molmospaces"}})
    digest = hashlib.sha256((written + layout.scene_hash).encode()).hexdigest()
    if not rules and family_of(meta).knowledge in (Knowledge.HOME, Knowledge.ORDER):
        rules = _implied_rules(queries.values(), scene_spec)
    # A query is scored without its context, so each carries what happened there.
    past = history_of(context, layout, rules)
    with_past = tuple(replace(query, past=past) for query in queries.values())
    return CompiledEpisode(ResolvedEpisode(meta, scene_spec, context, with_past, digest), budgets)


def _evidence(evidence: Evidence, played: list[list[ContextStep]], place: Place) -> QueryEvidence:
    """`played` has the resolved steps of each step of the file."""
    if beyond := [number for number in evidence.steps if number >= len(played)]:
        cause = f"the context has no step {beyond[0]}; its {len(played)} steps count from 0"
        raise Problem((*place, "steps"), cause)
    prompted = [number for number, steps in enumerate(played) for step in steps if step.is_prompted]
    # The first look has stamp 1.
    stamps = (stamp for stamp, number in enumerate(prompted, 2) if number in evidence.steps)
    return QueryEvidence(tuple(evidence.channel), tuple(stamps))


def _implied_rules(queries: Iterable[ResolvedQuery], scene_spec: SceneSpec) -> GroupHomes:
    """The rules that the queries imply for catalogue groups, if the episode states none."""
    rules: GroupHomes = {}
    for query in queries:
        kinds = {edit.item: edit.kind for edit in query.start if edit.op == "add"}
        for name, right in query.expect.placed.items():
            if group := object_kind(kinds.get(name, ""), scene_spec.kinds).group:
                rules.setdefault(group, right)
    return rules


def _meta(episode: Episode, layout: Layout) -> EpisodeMeta:
    members = {f.name: f for f in all_families() if f.parent == episode.family}
    if episode.subfamily and episode.subfamily not in members:
        raise Problem(("subfamily",), f"the family {episode.family!r} has no such subfamily")
    if episode.twin and fold(episode.twin) == fold(episode.id):
        raise Problem(("twin",), "an episode cannot be its own twin")
    subfamily = episode.subfamily or next((n for n, f in members.items() if f.is_default), None)
    suite = (episode.suite.name, episode.suite.version) if episode.suite else (None, None)
    house = house_name(episode.house, layout)
    text_only = bool(episode.stand_ins)
    return EpisodeMeta(
        episode.id, episode.twin, house, episode.family, subfamily, text_only, *suite
    )


def _check_furniture(episode: Episode) -> None:
    for room, kinds in episode.house.rooms.items():
        for index, kind in enumerate(kinds):
            if kind not in (*RECEPTACLE_KINDS, *episode.stand_ins):
                cause = unknown("receptacle kind", kind, RECEPTACLE_KINDS)
                raise Problem(("house", "rooms", room, index), cause)


def _check_objects(scene_spec: SceneSpec) -> None:
    layout = scene_spec.layout
    if (added := len(scene_spec.props) + len(scene_spec.assets)) > MOST_OBJECTS:
        cause = f"{added} objects, with those that queries add; the limit is {MOST_OBJECTS}"
        raise Problem(("objects",), cause)
    named: dict[str, str] = {}
    ids = [(layout.object_id(spec.name), spec.name) for spec in scene_spec.shapes]
    for opaque, name in ids + [(layout.receptacle_id(n), n) for n in layout.receptacle_named]:
        if named.setdefault(opaque, name) != name:
            cause = f"{name!r} and {named[opaque]!r} get the same opaque id; change the seed"
            raise Problem(("house", "seed"), cause)


def _query(query: Query, meta: EpisodeMeta, house: ContextCompiler, place: Place) -> ResolvedQuery:
    knowledge = family_of(meta).knowledge
    room = house.find_room(query.start_in or house.layout.rooms[0].name, (*place, "start_in"))
    cleared = {house.find_object(n, (*place, "clear", i)) for i, n in enumerate(query.clear)}
    start = [house.remove(name) for name in sorted(cleared)]
    if cleared and knowledge.is_rule:
        # A door that the context left open would show where things went.
        start += house.shut_doors()
    start.append(house.drive_to(room))
    # By name, so that twins which list them in another order still look the same.
    start += [house.add(n, query.add[n], (*place, "add", n)) for n in sorted(query.add)]
    presented = query.present and house.find_object(query.present, (*place, "present"))
    if presented and not house.world.in_view(presented):
        cause = f"{query.present!r} is not in the open in the {room}, where the query starts"
        raise Problem((*place, "present"), cause)

    expect = resolve_expectation(query.expect, house, (*place, "expect"))
    # An agent that looked in one room and then gave up would win both twins without any memory.
    expect = replace(expect, stay=expect.abstain and knowledge is Knowledge.PLACE)
    return ResolvedQuery(
        id=query.id,
        mode=query.mode,
        variant=query.variant,
        cleared=bool(cleared),
        start=tuple(start),
        requests=tuple(_requests(query, house.fork(), place)),
        budget=query.budget or _default_budget(query, house.world, expect, place),
        chance=chance_of(house.world, expect, query.mode) if query.chance is None else query.chance,
        expect=expect,
        match=query.match,
    )


def _requests(query: Query, house: ContextCompiler, place: Place) -> Iterator[ResolvedRequest]:
    for index, request in enumerate(query.say):
        is_last, at = index + 1 == len(query.say), (*place, "say", index)
        if request.interrupted_after and is_last:
            raise Problem((*at, "interrupted_after"), "only a later request can interrupt one")
        if request.clear and not index:
            raise Problem((*at, "clear"), "before the first request, use the query's 'clear'")
        edits = [house.remove(house.find_object(name, (*at, "clear"))) for name in request.clear]
        indicated = query.present if is_last else None
        if indicated:
            house.find_object(indicated, (*place, "present"))
        if index and (edits or indicated):
            # The user calls the robot back, or where it stood would show where things had gone.
            edits += house.shut_doors() if edits else []
            edits.append(house.drive_to(house.world.room))
        pointed = house.layout.object_id(indicated) if indicated else ""
        means = house.meaning(request.means, (*at, "means"))
        yield ResolvedRequest(request.say, pointed, tuple(edits), request.interrupted_after, means)


def _default_budget(query: Query, start: SymbolicWorld, expect: Expectation, place: Place) -> int:
    shortest = shortest_solution(start, expect)
    if shortest is None:
        raise Problem(place, "too many moves to work out a budget; give 'budget'")
    # A later request may undo an earlier one, which the expected end does not show.
    least = 1 if len(query.say) == 1 else _SKILLS_A_REQUEST * len(query.say)
    return min(2 * max(shortest, least) + _SPARE_SKILLS, MOST_BUDGET)
