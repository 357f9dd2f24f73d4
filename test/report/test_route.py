"""The map on a query's page."""

from types import SimpleNamespace

from sbench_ros.episodes.resolved import Expectation
from sbench_ros.report.route import route
from sbench_ros.world.houses.scene_reader.reader import read_scene
from world.scenes import ITHOR, needs_ithor


def overlap(one, other):
    return all(
        min(one[i] + one[i + 2], other[i] + other[i + 2]) - max(one[i], other[i]) > 1
        for i in (0, 1)
    )


@needs_ithor
def test_an_l_shaped_counter_covers_neither_the_island_nor_its_own_cabinets():
    expect = Expectation(placed={"mug": ("countertop in kitchen",)})
    drawn = route(read_scene(ITHOR, {}), expect, (), SimpleNamespace(of=lambda _: []))
    outlines = {piece.name: piece.outline for piece in drawn.pieces}
    counter, (island,) = outlines["countertop in kitchen"], outlines["countertop 2 in kitchen"]
    assert not any(overlap(part, island) for part in counter)
    (cabinet,) = outlines["cabinet in kitchen"]
    assert any(overlap(part, cabinet) for part in counter)
    assert [*outlines].index("countertop in kitchen") < [*outlines].index("cabinet in kitchen")
