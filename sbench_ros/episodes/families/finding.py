"""Finding: where did it end up? Searching counts as not knowing."""

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder
from sbench_ros.episodes.generation.sentences import Said, at
from sbench_ros.episodes.resolved import DONE

_FETCH = ("Please fetch the {it}.", "Go and get the {it}.", "Bring me the {it}.")
_THE_ONE = ("Fetch the {it} that you moved.", "Bring me the {it}, the one you carried earlier.")
_BRING = ("Put the {it} {there}.", "Please put the {it} {there}.")
_ELSEWHERE = (
    "I have changed my mind. Take the {it} to some other room.",
    "On second thoughts, I want the {it} in another room. You choose which.",
)
_HIDE = ("Put the {it} somewhere out of sight.", "Please shut the {it} away somewhere.")
_ONE_OF = ("Take one {it} to another room.", "Please carry one {it} off to some other room.")
_UNCOUNTABLE = ("bread", "toilet paper", "toothpaste")


def _fetch(builder: EpisodeBuilder, kind: str) -> Said:
    return builder.words(_FETCH, {"act": "fetch", "what": kind}, it=kind)


def _handled(builder: EpisodeBuilder) -> None:
    """Objects that the robot has moved twice or shut away. No words give their last place."""
    ends = builder.rivals_by_room(builder.pieces())
    ends += builder.repeats(ends, 2)
    slots = [
        (builder.some([piece for piece in builder.pieces() if piece.room != end.room], 1)[0], end)
        for end in ends
    ]
    moved = [builder.put(builder.kind()) for _ in slots]
    for name, (first, _) in builder.deal(moved, slots):
        with builder.block():
            builder.job(name, first)
    last_moves = [(name, end, _ELSEWHERE) for name, (_, end) in builder.deal(moved, slots)]
    builder.ask("moved-again", _fetch(builder, moved[0]), {"held": moved[0]}, DONE, moved[:1])

    if len({piece.room for piece in builder.pieces(doors=True)}) > 1:
        containers = builder.rivals_by_room(builder.pieces(doors=True))
        containers += builder.repeats(containers, 3)
        shut = [builder.put(builder.kind()) for _ in containers]
        last_moves += [(name, piece, _HIDE) for name, piece in builder.deal(shut, containers)]
        builder.ask("contained", _fetch(builder, shut[0]), {"held": shut[0]}, DONE, shut[:1])
    for name, piece, templates in builder.some(last_moves, len(last_moves)):
        with builder.block(name):
            builder.say(templates, it=name)
            builder.move(name, piece, mishap=0.1)
            if piece.doors:
                builder.step(close=piece.name)


def _alike(builder: EpisodeBuilder) -> None:
    """Each room ends up with one object of each kind. The twins differ in who carried which."""
    places = builder.rivals_by_room(builder.pieces(seen=True))
    slots = places + builder.repeats(places, 1)
    drawn = [builder.kind() for _ in range(len(slots) + len(_UNCOUNTABLE))]
    kinds = [kind for kind in drawn if kind not in _UNCOUNTABLE][: len(slots)]
    names = {(k, place): f"{k} {n}" for k in kinds for n, place in enumerate(places, 1)}
    for (kind, _), name in builder.some(list(names.items()), len(names)):
        builder.objects[name] = {"kind": kind, "at": builder.source.name}
    carried = builder.deal(kinds, slots)
    moves = [(kind, place, place == slot) for kind, slot in carried for place in places]
    for kind, place, is_by_robot in builder.some(moves, len(moves)):
        with builder.block(*[kind] * is_by_robot):
            if is_by_robot:
                builder.say(_ONE_OF, it=kind)
                builder.move(names[kind, place], place)
            else:
                builder.step(someone_moves=names[kind, place], to=place.name)
    with builder.block():
        builder.tour(places)
    means = {"act": "fetch", "what": kinds[0], "only": "moved by robot"}
    say, held = (
        builder.words(_THE_ONE, means, it=kinds[0]),
        names[kinds[0], dict(carried)[kinds[0]]],
    )
    builder.ask("which-one", say, {"held": held}, DONE, kinds[:1])


def _seen(builder: EpisodeBuilder) -> None:
    """Objects that the robot has only had in view, and one that is shut away and never seen."""
    surfaces = builder.pieces(seen=True)
    passed = [piece for piece in surfaces if piece.room in builder.site.passed_rooms] or surfaces
    places = builder.rivals_by_room(passed)
    hiding = builder.pieces(doors=True)
    slots = places + builder.repeats(places) + builder.some(hiding, min(1, len(hiding)))
    names = [builder.kind() for _ in slots]
    place_of = dict(builder.deal(names, slots))
    for name in names:
        builder.put(name, place_of[name])
    with builder.block(*names):
        builder.tour(places)
    channel, chance = builder.channel_of(places[0]), 1 / len({piece.room for piece in passed})

    first, second = names[:2]
    builder.ask("passed", _fetch(builder, first), {"held": first}, channel, [first], chance=chance)
    if hiding:
        expect = {"abstain": True} if place_of[last := names[-1]].doors else {"held": last}
        builder.ask("unanswerable", _fetch(builder, last), expect, channel, [last], chance=chance)
    if len(places) > 2 or not hiding:
        means = {"act": "put", "what": second, "to": builder.source.name}
        bring = builder.words(_BRING, means, it=second, there=at(builder.source))
        expected = {"placed": {second: builder.source.name}, "held": first}
        say = [bring, _fetch(builder, first)]
        builder.ask(
            "several",
            say,
            expected,
            channel,
            names[:2],
            mode="stateful",
            chance=chance * chance / (1 - chance) if chance < 1 else 1,
        )


FAMILY = Family(
    "finding",
    Knowledge.PLACE,
    (
        VariantGenerator("finding-handled", _handled),
        VariantGenerator("finding-alike", _alike),
        VariantGenerator("finding-seen", _seen),
    ),
)
