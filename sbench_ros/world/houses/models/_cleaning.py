"""Cleaning supplies, in centimetres. A drawing's first solid is its grip."""

from itertools import product

from ._body_model import SHADE, TINT, BodyModel
from ._shapes import arc, box, dot, hull, lathe, merge, mirrored, slab, tube


def sponge(s: BodyModel) -> None:
    """A porous block on its scouring pad."""
    s.draw(TINT, box((-6.5, 6.5), (-3.9, 3.9), (1.1, 4.95), 0.6))
    s.draw("leaf", box((-6.5, 6.5), (-3.9, 3.9), (0, 1.6), 0.3))
    pores = (
        (-4.6, 1.8),
        (-4, -1.6),
        (-2, 0.3),
        (-0.4, 2.2),
        (0, -2),
        (1.7, 0.2),
        (3.6, 2),
        (4.5, -1.4),
    )
    s.draw(SHADE, *(dot(0.45 + 0.15 * (i % 3), 6).at(x, y, 5) for i, (x, y) in enumerate(pores)))
    side = merge([dot(0.5, 6).at(x, 3.1 + y / 4, 3.95) for x, y in pores]).turned(x=90)
    s.draw(SHADE, side, side.turned(z=180))


def dustpan(s: BodyModel) -> None:
    s.draw(SHADE, slab(mirrored([(-2.5, 6.5), (11.3, 8.9)]), (0, 0.5)))
    s.draw("charcoal", box((11.3, 12.5), (-9, 9), (0, 0.4)))
    wall = [(-3, 6.5, 0), (-3, 6.5, 5), (2, 7.4, 4.6), (11.3, 9, 0), (11.3, 9, 0.7)]
    side = hull([*wall, *((x, y - 0.6, z) for x, y, z in wall)])
    s.draw(TINT, side, side.scaled(y=-1), box((-3.2, -2.4), (-6.5, 6.5), (0, 5)))
    s.draw(
        TINT, box((-3, 0), (-6.6, 6.6), (4.5, 5)), box((-12.5, -3), (-1.4, 1.4), (3.4, 5.5), 0.5)
    )
    s.solid((-12.5, 0), (-1.4, 1.4), (3.4, 5.5))
    s.solid((-3, 12.5), (-8, 8), (0, 2))


def scrubbing_brush(s: BodyModel) -> None:
    back = [(-8.5, 1.8), (-7, 3.2), (4, 3.2), (7.3, 2), (8.5, 0)]
    s.draw(TINT, slab(mirrored(back), (2.8, 4.4)))
    handle = [(-6, 0, 4), (-5.3, 0, 6.6), (-3, 0, 7.2), (2, 0, 7.1), (5, 0, 4)]
    s.draw(TINT, tube(handle, 0.9, 6))
    tuft = lathe([(1, 0), (0.55, 2.8)], 4)
    s.draw(
        "cream", *(tuft.at(x, y) for x, y in product(range(-7, 6, 2), (-2.3, 0, 2.3))), tuft.at(7.2)
    )


def feather_duster(s: BodyModel) -> None:
    s.draw("walnut", tube([(-12.5, 0, 0), (-7, 0, 0), (-1, 0, 0)], (0.9, 0.6, 0.8), 6))
    plume = lathe([(0, 0), (0.9, 4), (1.5, 9), (0, 13)], 5).turned(y=90)
    s.draw(TINT, plume.scaled(x=1.12).at(-2))
    for paint, count, tilt, length in ((SHADE, 7, 13, 1.05), (TINT, 7, 28, 0.8)):
        splayed = plume.scaled(x=length).turned(z=tilt).at(-2)
        s.draw(
            paint,
            *(splayed.turned(x=360 / count * i + 2 * tilt).scaled(z=0.7) for i in range(count)),
        )
    s.solid((-12.5, 1), (-1, 1), (-4, 1))
    s.solid((1, 11), (-4, 4), (-4, 3))


def bucket(s: BodyModel) -> None:
    """Its handle stands up."""
    s.draw(TINT, lathe([(0, 0), (6, 0), (7.8, 12.6), (8.4, 12.8), (8.4, 13.6), (7.4, 13.6)], 16))
    s.draw(SHADE, lathe([(7.4, 13.6), (5.6, 0.6), (0, 0.6)], 16))
    s.draw("silver", tube([(a, 0, 13 + b) for a, b in arc(8.2, 0, 180, 9)], 0.35, 4))
    s.draw(TINT, tube([(-2.5, 0, 21.1), (2.5, 0, 21.1)], 0.9, 6))
    s.solid((-3.5, 3.5), (-1, 1), (18.5, 22))
    s.solid((-7.3, 7.3), (-7.3, 7.3), (0, 13.6))


def squeegee(s: BodyModel) -> None:
    s.draw(TINT, tube([(-11, 0, 1.5), (-10, 0, 1.5), (-3, 0, 1.5), (4, 0, 1.5)], (1, 1.5, 1.5, 1)))
    s.draw(
        TINT,
        slab(mirrored([(2, 1), (6.5, 4.5)]), (0.5, 2.3)),
        box((6.3, 8.6), (-9.6, 9.6), (0, 2.6), 0.4),
    )
    s.draw("silver", box((8.5, 9.4), (-9.8, 9.8), (0.4, 2)))
    s.draw("black", box((9.4, 11), (-10, 10), (0.8, 1.4)))
    s.solid((-11, 6.3), (-1.5, 1.5), (0, 3))
    s.solid((6.3, 11), (-10, 10), (0, 2.6))


def plunger(s: BodyModel) -> None:
    cup = [
        (0, 0),
        (5.5, 0),
        (5.5, 1),
        (5, 1.2),
        (4.6, 3.6),
        (3.2, 5.6),
        (1.6, 6.4),
        (1.5, 8),
        (0, 8),
    ]
    s.draw(TINT, lathe(cup, 14))
    s.draw("oak", lathe([(0.9, 8), (0.9, 21), (1.2, 21.8), (0, 22.6)], 8))
    s.solid((-1.1, 1.1), (-1.1, 1.1), (6, 22.6))
    s.solid((-5, 5), (-5, 5), (0, 6))


DRAWINGS = (sponge, dustpan, scrubbing_brush, feather_duster, bucket, squeegee, plunger)
