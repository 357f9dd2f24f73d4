"""Ornaments, in centimetres. A drawing's first solid is its grip."""

from ._body_model import SHADE, TINT, BodyModel
from ._shapes import arc, ball, box, decal, disc, dot, hull, lathe, merge, patch, tube


def vase(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (3.2, 0), (2.8, 1), (4.8, 5), (5.5, 8.5)], 14))
    s.draw("white", lathe([(5.5, 8.5), (5.3, 10)], 14))
    s.draw(TINT, lathe([(5.3, 10), (4.2, 12.5), (2, 15), (1.9, 18), (3.5, 21), (2.9, 21)], 14))
    s.draw(SHADE, lathe([(2.9, 21), (0, 16)], 14))
    s.solid((-2.5, 2.5), (-2.5, 2.5), (14, 21))
    s.solid((-5, 5), (-5, 5), (0, 14))


def candle(s: BodyModel) -> None:
    """Lit, on a saucer."""
    s.draw("silver", lathe([(0, 0), (3.6, 0), (4.5, 1.3), (2.3, 0.7)]))
    s.draw(TINT, lathe([(2.4, 0.7), (2.4, 12.5), (1.8, 12.5), (0, 12)]))
    s.draw("orange", lathe([(0, 12), (0.2, 13.2), (1.1, 14.4)], 8))
    s.draw("yellow", lathe([(1.1, 14.4), (0.9, 15.7), (0, 18)], 8))
    s.solid((-2.4, 2.4), (-2.4, 2.4), (1.3, 15))
    s.solid((-4.2, 4.2), (-4.2, 4.2), (0, 1.3))


def picture_frame(s: BodyModel) -> None:
    """A landscape, leaning on its strut."""
    rails = [box((x, x + 2.2), (0, 19), (0, 1.3)) for x in (-7.5, 5.3)]
    rails += [box((-5.3, 5.3), (y, y + 2.2), (0, 1.3)) for y in (0, 16.8)]
    hills = [
        [(-5.3, 2.2), (5.3, 2.2), (-1.5, 10.5), (-5.3, 6.5)],
        [(0, 2.2), (5.3, 2.2), (5.3, 8.5)],
    ]
    parts = (
        (TINT, [*rails, box((-7, 7), (0.5, 18.5), (-0.2, 0.4))]),
        ("glass", [patch((-5.3, 5.3), (2.2, 16.8), 0.5)]),
        ("leaf", [decal(hill, 0.6) for hill in hills]),
        ("yellow", [dot(1.6).at(2.3, 13.4, 0.6)]),
    )
    for paint, shapes in parts:
        s.draw(paint, merge(shapes).turned(x=77).at(y=-2.4))
    s.draw(TINT, hull([(x, y, z) for x in (-1.5, 1.5) for y, z in ((3.2, 0), (3.8, 0), (0.4, 12))]))
    s.solid((-7.5, 7.5), (-2.5, 2), (4, 19))
    s.solid((-7.5, 7.5), (-3.7, 3.8), (0, 4))


def snow_globe(s: BodyModel) -> None:
    """Only the far side of the glass is drawn, so that the tree in it shows."""
    s.draw(TINT, lathe([(0, 0), (5.4, 0), (5.4, 1), (4.3, 4.2), (3.8, 4.2)]))
    s.draw("glass", lathe([(a, 8.5 + b) for a, b in arc(5.5, 90, -50, 7)]))
    s.draw("white", lathe([(4, 4.2), (3.9, 5), (0, 5.6)]))
    s.draw(
        "leaf", *(lathe([(r, z), (0, z + 3.4)], 6) for r, z in ((2.7, 5.6), (2.1, 7.4), (1.5, 9)))
    )
    flake = ball(0.45, sides=4)
    s.draw("white", *(flake.at(3.6, 0, 7 + 0.55 * i).turned(z=137 * i) for i in range(9)))
    s.solid((-3, 3), (-3, 3), (8, 14))
    s.solid((-5, 5), (-5, 5), (0, 8))


def trophy(s: BodyModel) -> None:
    s.draw("walnut", box((-4, 4), (-4, 4), (0, 3.5)))
    s.draw(
        TINT, lathe([(3, 3.5), (0.9, 5.3), (0.9, 8.5), (3.4, 11), (4.5, 15), (5, 20), (4.4, 20)])
    )
    s.draw(SHADE, lathe([(4.4, 20), (3.6, 14), (0, 11)]))
    handle = tube(
        [(x, 0, z) for x, z in ((4.6, 18), (7.4, 18.4), (8, 16), (6.5, 13.3), (3.5, 12))], 0.55, 5
    )
    s.draw(TINT, handle, handle.scaled(x=-1))
    s.solid((-8.5, 8.5), (-2.5, 2.5), (12, 20))
    s.solid((-4, 4), (-4, 4), (0, 12))


def hourglass(s: BodyModel) -> None:
    s.draw(TINT, disc(5, (0, 1.6), 10), disc(5, (16.4, 18), 10))
    s.draw(TINT, *(lathe([(0.5, 1.6), (0.5, 16.4)], 5).at(*spot) for spot in arc(4.2, 30, 270, 3)))
    s.draw("cream", lathe([(3.1, 1.6), (3.4, 4.5)], 10), lathe([(0.4, 9), (2.3, 11.2)], 10))
    s.draw("glass", lathe([(3.4, 4.5), (2.3, 6.8), (0.4, 9)], 10))
    s.draw("glass", lathe([(2.3, 11.2), (3.4, 13.5), (3.1, 16.4)], 10))
    s.solid((-4.5, 4.5), (-3, 3), (1.6, 18))
    s.solid((-4.7, 4.7), (-4.7, 4.7), (0, 1.6))


def figurine(s: BodyModel) -> None:
    """A dancer on a pedestal."""
    s.draw("charcoal", disc(3.75, (0, 2), 10))
    s.draw(
        TINT,
        lathe([(0, 6.5), (3.6, 6), (2.6, 9), (1, 11.5), (1.7, 14.3), (0.5, 15.3), (0.5, 16)], 10),
    )
    s.draw(TINT, ball(1.6, sides=8).at(z=17.2), ball(0.8, sides=4).at(0, 0.6, 19))
    s.draw(TINT, *(tube([(x / 2, 0, 2), (x, 0, 7)], (0.5, 0.8), 5) for x in (-1.1, 1.1)))
    s.draw(TINT, tube([(1.3, 0, 14.2), (3.8, 0, 16), (3.3, 0, 20)], 0.5, 5))
    s.draw(TINT, tube([(-1.3, 0, 14.2), (-3.5, 0, 13), (-5.8, 0, 13.6)], 0.5, 5))
    s.solid((-2.5, 2.5), (-2, 2), (9, 19))
    s.solid((-3.6, 3.6), (-3.6, 3.6), (0, 9))


DRAWINGS = (vase, candle, picture_frame, snow_globe, trophy, hourglass, figurine)
