"""Resolves what a query expects into the names of objects and receptacles."""

from sbench_ros.core.document import Place, Problem
from sbench_ros.episodes.context_compiler import ContextCompiler
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.episodes.schema import Expect
from sbench_ros.world.state import Edit


def resolve_expectation(expect: Expect, house: ContextCompiler, place: Place) -> Expectation:
    def receptacles(key: str, name: str, references: list[str]) -> tuple[str, ...]:
        found = [house.find_all(words, (*place, key, name)) for words in references]
        return tuple(sorted({piece.name for pieces in found for piece in pieces}))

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
        for item in (
            house.world.objects if name == "*" else [house.find_object(name, (*place, "avoid"))]
        )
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
        may_abstain=expect.may_abstain,
    )
    if both := set(resolved.open) & set(resolved.closed):
        raise Problem(place, f"the {min(both)} cannot be both open and closed")
    return resolved


def _check_space(
    placed: dict[str, tuple[str, ...]],
    avoid: dict[str, tuple[str, ...]],
    house: ContextCompiler,
    place: Place,
) -> None:
    """Raise `Problem` unless every object fits at its destination and need not avoid it."""
    house.world.apply(Edit("hold", name) for name in placed)
    for name, destinations in placed.items():
        if both := set(destinations) & set(avoid.get(name, ())):
            raise Problem((*place, name), f"the {min(both)} is also to be avoided")
        if len(destinations) == 1:
            piece = house.layout.receptacle_named[destinations[0]]
            house.require_room(name, piece, (*place, name))
            house.world.apply([Edit("put", name, piece.name)])
