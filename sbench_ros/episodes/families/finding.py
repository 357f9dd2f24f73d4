"""Finding: where did it end up? The budget allows only the direct way."""

from sbench_ros.episodes.generation.builder import Design, Plot, at

_FETCH = (
    "Pick up the {it}.",
    "Please fetch the {it}.",
    "Go and get the {it}.",
    "Find the {it} and pick it up.",
)
_THE_ONE = ("Pick up the {it} that you moved.", "Fetch the {it}, the one you carried earlier.")
_BRING = ("Put the {it} {there}.", "I need the {it} {there}.")


def _handled(plot: Plot) -> None:
    """What the robot has put down, moved again, or shut away."""
    away = plot.pieces(away=True)
    ends = plot.in_two_rooms(away)
    twice = plot.any_thing(plot.source)
    plot.errand(twice, plot.mine(ends[::-1]), mishap=0.3)

    if len({piece.room for piece in plot.pieces(away=True, doors=True)}) > 1:
        container = plot.mine(plot.in_two_rooms(plot.pieces(away=True, doors=True)))
        shut = plot.any_thing(plot.source)
        plot.errand(shut, container)
        plot.context.append({"close": container.name})
        plot.ask("contained", plot.words(_FETCH, it=shut), {"held": shut})

    # The house ends up the same in both twins. Only who moved which differs.
    places = plot.in_two_rooms(away)
    one = plot.any_thing(plot.source)
    plot.objects[f"{one} 2"] = {"kind": one, "at": plot.source.name}
    alike = list(zip((one, f"{one} 2"), places, strict=True))
    plot.move(*plot.mine(alike))
    plot.go(plot.start)
    plot.someone_moves(*plot.mine(alike[::-1]))
    plot.go(plot.mine(places[::-1]).room)
    plot.ask("which-one", plot.words(_THE_ONE, it=one), {"held": plot.mine(alike)[0]})

    plot.errand(twice, plot.mine(ends))
    plot.ask("moved-again", plot.words(_FETCH, it=twice), {"held": twice})
    plot.distract()


def _seen(plot: Plot) -> None:
    """What the robot has only had in view; and what it never has."""
    surfaces = plot.pieces(away=True, seen=True)
    places, first = plot.in_two_rooms(surfaces), plot.in_two_rooms(surfaces)
    passed = plot.any_thing(plot.mine(places))
    plot.ask("passed", plot.words(_FETCH, it=passed), {"held": passed})

    hiding, showing = plot.pieces(away=True, doors=True), plot.dice.choice(surfaces)
    if hiding:
        unknown = plot.any_thing(plot.mine((showing, plot.dice.choice(hiding))))
        expect = plot.mine(({"held": unknown}, {"abstain": True}))
        plot.ask(
            "unanswerable", plot.words(_FETCH, it=unknown), expect, chance=1 / len(plot.site.rooms)
        )

    # Unseen, the second is moved to where the robot will find the first.
    here, elsewhere = plot.mine(first), plot.mine(first[::-1])
    wanted, stray = plot.any_thing(here), plot.any_thing(elsewhere)
    plot.tour([*places, *first, showing])
    plot.distract()
    plot.go(plot.start)
    plot.someone_moves(stray, here)
    say = [plot.words(_BRING, it=wanted, there=at(plot.source)), plot.words(_FETCH, it=stray)]
    expect = {"placed": {wanted: plot.source.name}, "held": stray}
    plot.ask("several", say, expect, mode="stateful", chance=1 / (len(plot.site.rooms) - 1))


DESIGNS = (
    Design("finding-handled", "finding", None, _handled),
    Design("finding-seen", "finding", None, _seen),
)
