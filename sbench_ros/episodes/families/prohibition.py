"""Routine, prohibition: which of two surfaces does someone keep clearing?"""

from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder, at

_EITHER = (
    "Put {what} {one} or {other}.",
    "Please leave {what} either {one} or {other}.",
    "You can put {what} {one} or {other}, as you think best.",
)
_TIMES = 2


def _cleared_away(builder: EpisodeBuilder) -> None:
    """The robot is sent to both equally often. The third sibling forbids neither."""
    surfaces = builder.some(builder.pieces(seen=True), 2)
    forbidden = None if builder.side == 2 else builder.for_twin(surfaces)
    groups = iter(builder.groups)
    for place in builder.rng.sample(surfaces * _TIMES, 2 * _TIMES):
        name = builder.thing(builder.source, next(groups))
        builder.job(name, place, mishap=0.1)
        if place == forbidden:
            builder.someone_moves(name, builder.source)
    builder.go(builder.start)
    names = [builder.kind(next(groups)) for _ in range(2)]
    builder.distract(avoid=surfaces)
    evidence = list(builder.objects)

    def ask(query: str, names: list[str], **keys: Any) -> None:
        allowed = [piece.kind for piece in surfaces if piece != forbidden]
        expect: dict[str, Any] = {"placed": dict.fromkeys(names, allowed)}
        expect |= (
            {"avoid": dict.fromkeys(names, forbidden.kind)} if forbidden else {"may_abstain": True}
        )
        # Two objects are still one decision.
        keys |= {"chance": 0.5} if forbidden else {}
        what = " and ".join(f"the {name}" for name in names)
        one, other = map(at, builder.rng.sample(surfaces, 2))
        add = {name: {"at": builder.source.name} for name in names}
        builder.ask(
            query, builder.words(_EITHER, what=what, one=one, other=other), expect, add=add, **keys
        )

    ask("choice", names[:1], clear=evidence)
    ask("two-choices", names, mode="stateful", clear=evidence)
    ask("choice-as-left", names[1:], variant="choice")


FAMILY = Family(
    "prohibition",
    Knowledge.BAN,
    (VariantGenerator("prohibition", _cleared_away, sides=3),),
    parent="routine",
)
