"""Further stationery, toys and tools, in centimetres. A drawing's first solid is its grip."""

from ._body_model import SHADE, TINT, BodyModel
from ._shapes import (
    arc,
    ball,
    box,
    decal,
    disc,
    dot,
    hull,
    lathe,
    mirrored,
    patch,
    ring,
    slab,
    tube,
)


def scissors(s: BodyModel) -> None:
    for side in (-1, 1):
        s.draw(TINT, ring(2, 0.8, 10).scaled(x=1.3).at(-7, side * 2.6))
        s.draw(TINT, tube([(-4.8, side * 1.9, 0), (-1.5, side * 0.6, 0)], 0.8, 6))
        blade = [(-2.3, 1.4), (-2.3, 0), (2, -1.9), (10.5, -3.4), (2, 0.3)]
        s.draw("silver", slab(blade, (0, 0.4)).scaled(y=side, z=side))
    s.draw("charcoal", disc(0.5, (-0.6, 0.6), 6).at(0.2))
    s.solid((-4, 10.5), (-2.2, 2.2), (-0.8, 0.8))
    s.solid((-10.6, -4), (-5.4, 5.4), (-0.8, 0.8))


def envelope(s: BodyModel) -> None:
    """Its back, with the flap sealed."""
    s.draw(TINT, box((-10, 10), (-6.5, 6.5), (0, 0.9)))
    s.draw(SHADE, decal([(-10, 6.5), (-10, 5.6), (0, -2.2), (10, 5.6), (10, 6.5)], 0.95))
    seam = decal([(2.6, -0.6), (9.4, -6.5), (10, -6.3), (3, -0.2)], 0.95)
    s.draw(SHADE, seam, seam.scaled(x=-1))
    s.draw(TINT, slab([(-10, 6.5), (0, -1.3), (10, 6.5)], (0.9, 1.15)))
    s.draw("red", disc(1.3, (0.9, 1.4), 8).at(y=-0.8))
    s.solid((-8, 8), (-2, 2), (0.3, 1.4))
    s.solid((-10, 10), (-6.5, 6.5), (0, 0.3))


def eraser(s: BodyModel) -> None:
    """A slanted block in a paper sleeve."""
    s.draw(TINT, slab([(-5, 0), (3.2, 0), (5, 2.3), (-3.2, 2.3)], (-2.2, 2.2)).turned(x=90))
    s.draw("white", box((-1.6, 1.6), (-2.25, 2.25), (0, 2.35)))
    s.draw("charcoal", *(patch((x, x + 0.5), (-1.5, 1.5), 2.4) for x in (-0.8, 0.3)))


def tape_dispenser(s: BodyModel) -> None:
    side = [(-8, 0), (8, 0), (7.5, 6), (6, 6), (4, 3), (1, 3), (-2, 5.2), (-6, 5.2), (-7.6, 4)]
    s.draw(TINT, slab(side, (-3, 3)).turned(x=90))
    roll = lathe([(2, -1.4), (4, -1.4), (4, 1.4), (2, 1.4), (2, -1.4)], 14)
    s.draw("cream", roll.turned(x=90).at(-3.2, 0, 6))
    s.draw("cream", slab([(-2.4, 9.7), (7, 6), (7, 6.2), (-2.4, 9.9)], (-1.4, 1.4)).turned(x=90))
    s.draw("steel", box((6.6, 8), (-2, 2), (5.8, 6.5)))


def spinning_top(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0.7, 1.6), (3.4, 5.4), (6.5, 8), (6.5, 8.8), (5.2, 9.5)], 14))
    s.draw("white", lathe([(5.2, 9.5), (3.9, 9.9)], 14))
    s.draw(TINT, lathe([(3.9, 9.9), (0, 10.4)], 14))
    s.draw("oak", lathe([(0, 0), (0.8, 1.8), (0.6, 12), (1.3, 12.6), (1.2, 13.6), (0, 14)], 8))
    s.solid((-1.3, 1.3), (-1.3, 1.3), (10, 14))
    s.solid((-5.5, 5.5), (-5.5, 5.5), (0, 10))


def toy_plane(s: BodyModel) -> None:
    body = [(-10, 0, 4.8), (-3, 0, 4), (4, 0, 4), (8, 0, 4), (9.2, 0, 4)]
    s.draw(TINT, tube(body, (0.6, 1.8, 2.3, 2, 1)))
    s.draw(TINT, slab(mirrored([(0, 1), (1, 10.5), (3.6, 10.5), (5.5, 1)]), (3, 3.8)))
    s.draw(TINT, slab(mirrored([(-9.8, 4.2), (-8.2, 4.2), (-6.5, 0.5)]), (4.5, 5.1)))
    s.draw(TINT, slab([(-9.8, 5), (-5.8, 5), (-8.3, 9), (-10, 9)], (-0.3, 0.3)).turned(x=90))
    s.draw(
        "white",
        ball(2.4, 1.4, 1.4, 8).at(3, 0, 6),
        *(dot(1.3).at(2.6, y, 3.85) for y in (-7.5, 7.5)),
    )
    s.draw("charcoal", box((9.3, 9.9), (-4.2, 4.2), (-0.5, 0.5)).turned(x=35).at(z=4))
    s.draw("charcoal", *(disc(1.5, (-0.5, 0.5), 8).turned(x=90).at(4, y, 1.5) for y in (-2.8, 2.8)))
    s.solid((-7, 9), (-2.3, 2.3), (1, 6.4))
    s.solid((-9, 9), (-9, 9), (0, 1))


def toy_boat(s: BodyModel) -> None:
    """A sailing boat."""
    deck = mirrored([(-9.5, 2.8), (-3, 3.8), (4, 3.2), (9.5, 0)])
    s.draw(TINT, hull([*((x, y, 5) for x, y in deck), *((0.72 * x, 0.6 * y, 0) for x, y in deck)]))
    s.draw("oak", tube([(0.5, 0, 5), (0.5, 0, 20)], 0.4, 6))
    s.draw("white", slab([(-8, 6.5), (0, 6.5), (0, 19)], (-0.2, 0.2)).turned(x=90, z=12))
    s.draw(TINT, slab([(1.1, 6.2), (8, 6.2), (1.1, 17)], (-0.2, 0.2)).turned(x=90, z=12))
    s.solid((-4, 4), (-1, 1), (5, 20))
    s.solid((-9, 9), (-3.3, 3.3), (0, 5))


def paintbrush(s: BodyModel) -> None:
    handle = [(-11.5, 0.5), (-10, 1.3), (-7, 1.4), (-2.5, 0.9), (-1, 1.5), (0, 3.1), (2, 3.1)]
    s.draw(TINT, slab(mirrored(handle), (0.2, 2.2)))
    s.draw("silver", box((2, 5), (-3.2, 3.2), (0, 2.4)))
    tips = [(11.5 - 0.6 * (i % 2), 3.5 - 0.7 * i) for i in range(6)]
    s.draw("walnut", slab(mirrored([(5, 3), *tips[:-1], (11, 0)]), (0.3, 2.1)))


def tape_measure(s: BodyModel) -> None:
    """Upright, with some of its tape pulled out."""
    case = [(4.2, 0), *((a, 4.25 + b) for a, b in arc(4.25, 0, 270, 10))]
    s.draw(TINT, slab(case, (-2.1, 2.1)).turned(x=90))
    s.draw("black", disc(2.3, (-2.25, 2.25), 10).turned(x=90).at(z=4.25))
    s.draw("black", box((2.3, 4), (-0.9, 0.9), (6, 7.9)), box((12.3, 12.7), (-1.6, 1.6), (0, 1.6)))
    s.draw("cream", box((4, 12.4), (-1.5, 1.5), (0.6, 0.9)))
    s.draw("black", *(patch((x, x + 0.3), (-1.5, x % 2), 0.95) for x in range(5, 12)))
    s.solid((-4.25, 4.25), (-2.25, 2.25), (0, 8.5))
    s.solid((4.25, 12.7), (-1.6, 1.6), (0, 1))


def trowel(s: BodyModel) -> None:
    """A garden trowel with a dished blade."""
    s.draw(
        TINT,
        tube([(-12.5, 0, 2.4), (-11.5, 0, 2.4), (-6, 0, 2.4), (-3, 0, 2.4)], (1, 1.6, 1.6, 1.2)),
    )
    s.draw("charcoal", tube([(-3, 0, 2.4), (-1, 0, 2.4), (0.5, 0, 1), (3, 0, 0.7)], 0.5, 6))
    edge = [(0, 0, 0), (12.5, 0, 0.6), (0.5, 3.4, 1.5), (4.5, 3.7, 1.5), (9, 2.4, 1.3)]
    half = hull([*edge, *((x, y, z + 0.3) for x, y, z in edge)])
    s.draw("silver", half, half.scaled(y=-1))
    s.solid((-12.5, -1), (-1.6, 1.6), (0, 4))
    s.solid((-1, 12.5), (-3.7, 3.7), (0, 1.8))


DRAWINGS = (
    scissors,
    envelope,
    eraser,
    tape_dispenser,
    spinning_top,
    toy_plane,
    toy_boat,
    paintbrush,
    tape_measure,
    trowel,
)
