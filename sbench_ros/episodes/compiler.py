"""Compiles one episode into a `ResolvedEpisode`. suite.py then settles what twins share."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from sbench_ros.core.catalogue import BASIC_KINDS, RECEPTACLE_KINDS, object_kind
from sbench_ros.core.document import Place, Problem
from sbench_ros.core.name_matching import fold, mentioned, unknown
from sbench_ros.episodes._expectation import resolve_expectation
from sbench_ros.episodes.chance import chance_of
from sbench_ros.episodes.context_compiler import ContextCompiler
from sbench_ros.episodes.family import Knowledge, all_families, family_of
from sbench_ros.episodes.history import GroupHomes, History
from sbench_ros.episodes.houses import adopt_natives, find_asset, find_house, house_name
from sbench_ros.episodes.resolved import (
    LIFE,
    Context,
    ContextStep,
    EpisodeMeta,
    Expectation,
    QueryEvidence,
    ResolvedEpisode,
    ResolvedQuery,
    ResolvedRequest,
)
from sbench_ros.episodes.scene_naming import naming_of, with_kinds_of_unknowns
from sbench_ros.episodes.schema import MOST_BUDGET, MOST_OBJECTS, Episode, Evidence, Query
from sbench_ros.episodes.shortest_solution import shortest_solution
from sbench_ros.episodes.symbolic_world import SymbolicWorld, history_of
from sbench_ros.world.layout import NAMING, UNKNOWN_KIND, Layout, SceneSpec
from sbench_ros.world.settings import MOUNTS

_SKILLS_A_REQUEST = 3
_SPARE_SKILLS = 4  # To wait, look again, shut a door and drive back.


@dataclass(frozen=True)
class CompiledEpisode:
    """A resolved episode whose budgets and objects are not yet shared with its twin."""

    episode: ResolvedEpisode
    stated_budgets: dict[str, int]


def compile_episode(
    episode: Episode, folder: Path, world: str, twins_naming: int | None = None
) -> CompiledEpisode:
    """Check every name and move in an episode, or raise `Problem`."""
    _check_furniture(episode)
    naming = episode.house.naming or twins_naming or naming_of(episode, folder)
    layout = adopt_natives(episode, find_house(episode.house, folder, naming))
    layout = with_kinds_of_unknowns(episode, layout, folder).for_mount(MOUNTS[world])
    meta = _meta(episode, layout)
    house = ContextCompiler(
        layout,
        episode.stand_ins,
        lambda n, item, at: find_asset(n, item, episode.house, folder, at),
    )
    removed = {house.find_object(name, ("remove", i)) for i, name in enumerate(episode.remove)}
    start = [house.remove(name) for name in sorted(removed)]
    for name, item in episode.objects.items():
        start += house.declare(name, item, ("objects", name)) if item.at else []
    rules = {
        group: tuple(piece.name for piece in house.find_all(reference, ("rules", group)))
        for group, reference in episode.rules.items()
    }
    played = [house.play(step, ("context", i)) for i, step in enumerate(episode.context)]
    steps = [step for resolved in played for step in resolved]
    stamps = _stamps(played, is_life=meta.family == LIFE)

    queries: dict[str, ResolvedQuery] = {}
    for index, query in enumerate(episode.queries):
        if fold(query.id) in queries:
            first = list(queries).index(fold(query.id))
            raise Problem(("queries", index, "id"), f"duplicate id: queries[{first}] has it too")
        place = ("queries", index, "evidence")
        evidence = _evidence(query.evidence, stamps, place) if query.evidence else None
        resolved = _query(query, meta, house.fork(), ("queries", index))
        if episode.house.naming == NAMING or not _needs_no_kind(query, resolved, meta):
            _require_kinds([*resolved.expect.targets, query.present], layout, ("queries", index))
        queries[fold(query.id)] = replace(resolved, evidence=evidence, context_steps=len(played))

    assets = tuple(house.assets[spec] for spec in sorted(house.assets))
    further = {prop.kind for prop in house.modelled} - {*BASIC_KINDS, *episode.stand_ins}
    scene_spec = SceneSpec(layout, tuple(sorted(house.modelled)), assets, tuple(sorted(further)))
    _check_objects(scene_spec)
    context = Context(tuple(start), tuple(steps))
    budgets = {query.id: query.budget for query in episode.queries if query.budget}
    # A scene is known by its content, so that its files can move.
    written = episode.model_dump_json(exclude_defaults=True, exclude={"house": {"molmospaces"}})
    digest = hashlib.sha256((written + layout.scene_hash).encode()).hexdigest()
    knowledge = None if meta.family == LIFE else family_of(meta).knowledge
    if not rules and knowledge in (Knowledge.HOME, Knowledge.ORDER):
        rules = _implied_rules(queries.values(), scene_spec)
    # A query is scored without its context, so each carries what happened there.
    past = history_of(context, layout, rules)
    with_past = tuple(_with_past(query, past, scene_spec) for query in queries.values())
    return CompiledEpisode(ResolvedEpisode(meta, scene_spec, context, with_past, digest), budgets)


def _stamps(played: list[list[ContextStep]], *, is_life: bool) -> list[tuple[int, ...]]:
    """For each step of the file, the stamps of its prompts. The first look has stamp 1.

    In a life, the drives within a move are left out, since no answer needs them to be recalled.
    """
    stamps = count(2)

    def of(steps: list[ContextStep]) -> tuple[int, ...]:
        stamped = [(next(stamps), step) for step in steps if step.is_prompted]
        is_trimmed = is_life and len(steps) > 1
        return tuple(n for n, step in stamped if not (is_trimmed and step.skill.name == "navigate"))

    return [*map(of, played)]


def _evidence(evidence: Evidence, stamps: list[tuple[int, ...]], place: Place) -> QueryEvidence:
    def stamps_of(key: str, numbers: list[int]) -> tuple[int, ...]:
        if beyond := [number for number in numbers if number >= len(stamps)]:
            cause = f"the context has no step {beyond[0]}; its {len(stamps)} steps count from 0"
            raise Problem((*place, key), cause)
        return tuple(stamp for number in sorted(set(numbers)) for stamp in stamps[number])

    return QueryEvidence(
        channels=tuple(evidence.channel),
        stamps=stamps_of("steps", evidence.steps),
        steps=tuple(sorted(set(evidence.steps))),
        age=len(stamps) - 1 - max(evidence.steps) if evidence.steps else None,
        rivals=None if evidence.rivals is None else len(set(evidence.rivals)),
        rival_stamps=stamps_of("rivals", evidence.rivals or []),
    )


def _with_past(query: ResolvedQuery, past: History, scene_spec: SceneSpec) -> ResolvedQuery:
    """In a life, rules change, so each query has the one that it implies."""
    if query.family and not past.rules and query.subfamily:
        past = replace(past, rules=_implied_rules([query], scene_spec))
    return replace(query, past=past)


def _implied_rules(queries: Iterable[ResolvedQuery], scene_spec: SceneSpec) -> GroupHomes:
    """The rules that the queries imply for catalogue groups, if the episode states none."""
    rules: GroupHomes = {}
    for query in queries:
        kinds = {edit.item: edit.kind for edit in query.start if edit.op == "add"}
        for name, right in query.expect.placed.items():
            if group := object_kind(kinds.get(name, ""), scene_spec.kinds).group:
                rules.setdefault(group, right)
    return rules


def _subfamily(family: str, given: str | None, place: Place) -> str | None:
    members = {f.name: f for f in all_families() if f.parent == family}
    if given and given not in members:
        raise Problem((*place, "subfamily"), f"the family {family!r} has no such subfamily")
    return given or next((name for name, each in members.items() if each.is_default), None)


def _own_family(query: Query, meta: EpisodeMeta, place: Place) -> tuple[str | None, str | None]:
    """The family and subfamily of a life's query."""
    if meta.family == LIFE and not query.family:
        raise Problem(place, "in a life, each query needs a 'family' of its own")
    if meta.family != LIFE and (query.family or query.subfamily):
        cause = f"a query has a family of its own only where the episode's is {LIFE!r}"
        raise Problem((*place, "family" if query.family else "subfamily"), cause)
    return query.family, query.family and _subfamily(query.family, query.subfamily, place)


def _meta(episode: Episode, layout: Layout) -> EpisodeMeta:
    subfamily = _subfamily(episode.family, episode.subfamily, ())
    if episode.twin and fold(episode.twin) == fold(episode.id):
        raise Problem(("twin",), "an episode cannot be its own twin")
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
    family, subfamily = _own_family(query, meta, place)
    asked_in = replace(meta, family=family, subfamily=subfamily) if family else meta
    knowledge = family_of(asked_in).knowledge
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
        family=family,
        subfamily=subfamily,
        ability=query.ability,
        anchor=query.anchor,
        time=str(house.now.then(query.day, query.time, place)),
    )


def _needs_no_kind(query: Query, resolved: ResolvedQuery, meta: EpisodeMeta) -> bool:
    """Whether the request calls its target an object or points at it, and applies no rule to it."""
    if resolved.family:
        meta = replace(meta, family=resolved.family, subfamily=resolved.subfamily)
    is_pointed_at = set(resolved.expect.targets) <= {query.present}
    is_called_so = any(mentioned([UNKNOWN_KIND], request.say) for request in query.say)
    return (is_pointed_at or is_called_so) and not family_of(meta).knowledge.is_rule


def _require_kinds(names: Collection[str | None], layout: Layout, place: Place) -> None:
    """Raise `Problem` if a query is about an object that the agent is told only to be an object."""
    for native in layout.natives:
        if native.prop.name in names and native.prop.kind == UNKNOWN_KIND:
            raise Problem(
                place,
                f"the scene's files do not say what {native.prop.name!r} is, so no query can ask "
                f"about it. Put its kind under 'objects', as in "
                f"{native.prop.name}: {{scene: {native.body}, kind: lighter}}",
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
