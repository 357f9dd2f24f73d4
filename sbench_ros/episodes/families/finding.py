"""Finding: where did it end up? The budget allows only the direct way."""

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder, at

_FETCH = (
    "Pick up the {it}.",
    "Please fetch the {it}.",
    "Go and get the {it}.",
    "Find the {it} and pick it up.",
)
_THE_ONE = ("Pick up the {it} that you moved.", "Fetch the {it}, the one you carried earlier.")
_BRING = ("Put the {it} {there}.", "I need the {it} {there}.")


def _handled(builder: EpisodeBuilder) -> None:
    """What the robot has put down, moved again, or shut away."""
    away = builder.pieces(away=True)
    ends = builder.in_two_rooms(away)
    twice = builder.any_thing(builder.source)
    builder.job(twice, builder.for_twin(ends[::-1]), mishap=0.3)

    if len({piece.room for piece in builder.pieces(away=True, doors=True)}) > 1:
        container = builder.for_twin(builder.in_two_rooms(builder.pieces(away=True, doors=True)))
        shut = builder.any_thing(builder.source)
        builder.job(shut, container)
        builder.context.append({"close": container.name})
        builder.ask("contained", builder.words(_FETCH, it=shut), {"held": shut})

    # The house ends up the same in both twins. Only who moved which differs.
    places = builder.in_two_rooms(away)
    one = builder.any_thing(builder.source)
    builder.objects[f"{one} 2"] = {"kind": one, "at": builder.source.name}
    alike = list(zip((one, f"{one} 2"), places, strict=True))
    builder.move(*builder.for_twin(alike))
    builder.go(builder.start)
    builder.someone_moves(*builder.for_twin(alike[::-1]))
    builder.go(builder.for_twin(places[::-1]).room)
    builder.ask("which-one", builder.words(_THE_ONE, it=one), {"held": builder.for_twin(alike)[0]})

    builder.job(twice, builder.for_twin(ends))
    builder.ask("moved-again", builder.words(_FETCH, it=twice), {"held": twice})
    builder.distract()


def _seen(builder: EpisodeBuilder) -> None:
    """What the robot has only had in view; and what it never has."""
    surfaces = builder.pieces(away=True, seen=True)
    places, first = builder.in_two_rooms(surfaces), builder.in_two_rooms(surfaces)
    passed = builder.any_thing(builder.for_twin(places))
    builder.ask("passed", builder.words(_FETCH, it=passed), {"held": passed})

    hiding, showing = builder.pieces(away=True, doors=True), builder.rng.choice(surfaces)
    if hiding:
        unknown = builder.any_thing(builder.for_twin((showing, builder.rng.choice(hiding))))
        expect = builder.for_twin(({"held": unknown}, {"abstain": True}))
        builder.ask(
            "unanswerable",
            builder.words(_FETCH, it=unknown),
            expect,
            chance=1 / len(builder.site.rooms),
        )

    # Unseen, the second is moved to where the robot will find the first.
    here, elsewhere = builder.for_twin(first), builder.for_twin(first[::-1])
    wanted, stray = builder.any_thing(here), builder.any_thing(elsewhere)
    builder.tour([*places, *first, showing])
    builder.distract()
    builder.go(builder.start)
    builder.someone_moves(stray, here)
    say = [
        builder.words(_BRING, it=wanted, there=at(builder.source)),
        builder.words(_FETCH, it=stray),
    ]
    expect = {"placed": {wanted: builder.source.name}, "held": stray}
    builder.ask("several", say, expect, mode="stateful", chance=1 / (len(builder.site.rooms) - 1))


FAMILY = Family(
    "finding",
    Knowledge.PLACE,
    (
        VariantGenerator("finding-handled", _handled),
        VariantGenerator("finding-seen", _seen),
    ),
)
