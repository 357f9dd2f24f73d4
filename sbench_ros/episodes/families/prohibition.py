"""Routine, prohibition: which of two surfaces does someone keep clearing?"""

from typing import Any

from sbench_ros.episodes.generation.builder import Design, Plot, at

_EITHER = (
    "Put {what} {one} or {other}.",
    "Please leave {what} either {one} or {other}.",
    "You can put {what} {one} or {other}, as you think best.",
)
_TIMES = 2


def _cleared_away(plot: Plot) -> None:
    """The robot is sent to both equally often. The third sibling forbids neither."""
    surfaces = plot.some(plot.pieces(seen=True), 2)
    forbidden = None if plot.side == 2 else plot.mine(surfaces)
    groups = iter(plot.groups)
    for place in plot.dice.sample(surfaces * _TIMES, 2 * _TIMES):
        name = plot.thing(plot.source, next(groups))
        plot.errand(name, place, mishap=0.1)
        if place == forbidden:
            plot.someone_moves(name, plot.source)
    plot.go(plot.start)
    names = [plot.kind(next(groups)) for _ in range(2)]
    plot.distract(avoid=surfaces)
    evidence = list(plot.objects)

    def ask(query: str, names: list[str], **keys: Any) -> None:
        allowed = [piece.kind for piece in surfaces if piece != forbidden]
        expect: dict[str, Any] = {"placed": dict.fromkeys(names, allowed)}
        expect |= (
            {"avoid": dict.fromkeys(names, forbidden.kind)} if forbidden else {"may_abstain": True}
        )
        # Two objects are still one decision.
        keys |= {"chance": 0.5} if forbidden else {}
        what = " and ".join(f"the {name}" for name in names)
        one, other = map(at, plot.dice.sample(surfaces, 2))
        add = {name: {"at": plot.source.name} for name in names}
        plot.ask(
            query, plot.words(_EITHER, what=what, one=one, other=other), expect, add=add, **keys
        )

    ask("choice", names[:1], clear=evidence)
    ask("two-choices", names, mode="stateful", clear=evidence)
    ask("choice-as-left", names[1:], variant="choice")


DESIGNS = (Design("prohibition", "routine", "prohibition", _cleared_away, sides=3),)
