"""Further clothes and toiletries, in centimetres. A drawing's first solid is its grip."""

from itertools import product

from ._body_model import PALE, SHADE, TINT, BodyModel
from ._shapes import (
    arc,
    ball,
    box,
    decal,
    disc,
    dot,
    hull,
    lathe,
    merge,
    mirrored,
    patch,
    ring,
    slab,
    tube,
)


def scarf(s: BodyModel) -> None:
    """Laid in a loop, its striped and fringed ends crossed."""
    loop = [*arc(7, 55, 305, 9), *arc(2.8, 305, 55, 9)]
    s.draw(TINT, slab(loop, (0, 2.4)).at(-5))
    for side, top in ((1, 2.5), (-1, 1.5)):
        stripes = [patch((x, x + 1), (-2.1, 2.1), top + 0.05) for x in (9, 11.2)]
        fringe = [box((13.5, 16), (y - 0.35, y + 0.35), (0, top)) for y in (-1.7, -0.6, 0.6, 1.7)]
        for paint, parts in (
            (TINT, [box((-1, 13.5), (-2.1, 2.1), (0, top))]),
            ("white", stripes),
            (PALE, fringe),
        ):
            s.draw(paint, merge(parts).turned(z=-42).at(-2.3, 4).scaled(y=side))
    s.solid((-3, 2), (-5, 5), (0.8, 2.6))
    s.solid((-12, 10), (-7.5, 7.5), (0, 0.8))


def tie(s: BodyModel) -> None:
    blade = [(-4.5, 0.9), (9, 3.2), (12.5, 0)]
    s.draw(TINT, slab(mirrored(blade), (0, 1.4)))
    s.draw(SHADE, slab(mirrored([(-7.3, 1.9), (-4.3, 1)]), (0, 2.2)))
    s.draw(TINT, ring(3, 0.7, 10).scaled(x=0.8).at(-9.6, 0, 0.7))
    for x in (-2, 1, 4, 7):
        near, far = (0.9 + 0.17 * (x + 4.5 + shift) for shift in (0, 1.2))
        s.draw("white", decal([(x, -near), (x + 0.7, -near), (x + 1.9, far), (x + 1.2, far)], 1.45))
    s.solid((-12.5, 12.5), (-2.8, 2.8), (0, 2.2))


def boot(s: BodyModel) -> None:
    """A wellington."""
    leg = lathe([(3.6, 1.5), (3.2, 7), (3.7, 18)], 10).scaled(x=1.2).at(-5)
    foot = [(x, y, 1.5) for x, y in mirrored([(-5, 3.5), (5, 3.6), (8.3, 2.5), (9.3, 0)])]
    upper = [(-2, 2, 8.5), (3, 2.6, 5.4), (7.3, 1.8, 4.8), (8.9, 0.8, 3.4)]
    s.draw(TINT, leg, hull([*foot, *((x, y * side, z) for x, y, z in upper for side in (-1, 1))]))
    s.draw(PALE, lathe([(3.7, 18), (3.8, 20), (3.3, 20)], 10).scaled(x=1.2).at(-5))
    s.draw("charcoal", lathe([(3.3, 20), (3, 16), (0, 16)], 10).scaled(x=1.2).at(-5))
    s.draw("charcoal", slab(mirrored([(-9.5, 1.5), (-8, 3.6), (-3.5, 3.7)]), (0, 1.6)))
    s.draw("charcoal", slab(mirrored([(-0.5, 3.7), (5, 3.8), (8.4, 2.6), (9.5, 0)]), (0, 1.6)))
    s.solid((-9, -1), (-3.3, 3.3), (5, 20))
    s.solid((-9.5, 9.5), (-3.8, 3.8), (0, 5))


def hairbrush(s: BodyModel) -> None:
    s.draw(TINT, tube([(-11.5, 0, 1), (-9, 0, 1), (1, 0, 1)], (1, 1.4, 0.9), 6).scaled(y=1.2))
    s.draw(TINT, disc(3.8, (-0.2, 1.8)).scaled(x=1.6).at(5.4))
    s.draw("charcoal", dot(2.9, 12).scaled(x=1.7).at(5.4, 0, 1.85))
    spots = [(x, y) for x, y in product(range(-4, 5, 2), (-2, -0.7, 0.7, 2)) if abs(x * y) < 8]
    bristle = lathe([(0.35, 1.8), (0.3, 4), (0, 4.2)], 4)
    s.draw("white", *(bristle.at(5.4 + x, y) for x, y in spots))
    s.solid((-11.5, 0), (-1.6, 1.6), (-0.2, 2.3))
    s.solid((0, 11.5), (-3.8, 3.8), (-0.2, 4.2))


def razor(s: BodyModel) -> None:
    spine = [(-8.5, 0, 1), (-7, 0, 1), (-1, 0, 1.2), (5.5, 0, 1.8)]
    s.draw(TINT, tube(spine, (0.7, 1.1, 0.95, 0.6)), box((5, 8.5), (-3.2, 3.2), (0, 2.9), 0.4))
    s.draw("charcoal", patch((5.5, 8), (-2.7, 2.7), 2.95))
    s.draw("silver", *(patch((x, x + 0.55), (-2.6, 2.6), 3) for x in (5.6, 6.45, 7.3)))
    s.draw("charcoal", *(tube([(x, 0, 1.1), (x + 0.4, 0, 1.1)], 1.15, 6) for x in (-6, -4.8, -3.6)))


def towel(s: BodyModel) -> None:
    """A thick towel with a woven border, half rolled up."""
    s.draw(TINT, box((-11, 11), (-8, 4), (0, 1.5), 0.5))
    s.draw(TINT, disc(3.7, (-11, 11)).turned(y=90).at(0, 4.3, 3.7))
    coil = [(0, *arc(0.5 + 0.19 * i, 50 * i, 0, 1)[0]) for i in range(15)]
    for side in (-1, 1):
        s.draw(SHADE, tube(coil, 0.3, 3).at(side * 11, 4.3, 3.7))
        for x in (side * 6.5, side * 8.3):
            s.draw("white", patch((x - 0.45, x + 0.45), (-7.5, 2), 1.55))
            s.draw(
                "white", lathe([(3.76, x - 0.45), (3.76, x + 0.45)]).turned(y=90).at(0, 4.3, 3.7)
            )
    s.solid((-11, 11), (1.1, 7.5), (0, 7.4))
    s.solid((-11, 11), (-8, 1.1), (0, 1.5))


def perfume_bottle(s: BodyModel) -> None:
    """A cut flask with a bulb to squeeze."""
    s.draw(TINT, box((-4.2, 4.2), (-2.75, 2.75), (0, 9), 1.4))
    label = patch((-1.9, 1.9), (3, 6), 2.8).turned(x=90)
    s.draw("cream", label, label.turned(z=180))
    s.draw("yellow", lathe([(1.1, 9), (1.1, 10.4), (1.7, 10.6), (1.7, 12.3), (0, 13)], 8))
    s.draw("yellow", tube([(-2.6, 0, 11.5), (5, 0, 11.3)], 0.4, 5))
    s.draw(TINT, ball(2.4, 1.8, 1.8, 8).turned(y=25).at(6.4, 0, 10.6))
    s.solid((-4.2, 4.2), (-2.75, 2.75), (0, 13))


DRAWINGS = (scarf, tie, boot, hairbrush, razor, towel, perfume_bottle)
