"""Musical instruments, in centimetres. A drawing's first solid is its grip."""

import numpy as np

from ._body_model import PALE, SHADE, TINT, BodyModel
from ._shapes import arc, ball, box, disc, dot, lathe, merge, mirrored, patch, slab, tube


def drum(s: BodyModel) -> None:
    """A laced drum with its sticks on top."""
    s.draw(TINT, lathe([(8, 1.2), (8, 9.6)]), lathe([(8.5, 9.6), (8.5, 11), (7.6, 11)]))
    s.draw(TINT, lathe([(8.5, 0), (8.5, 1.2), (8, 1.2)]))
    s.draw("cream", dot(7.7, 12).at(z=10.9))
    cord = tube([(8.2, 0, 1.2), (7.1, 4.1, 9.6)], 0.3, 3)
    s.draw("cream", *(cord.scaled(y=side).turned(z=60 * i) for i in range(6) for side in (-1, 1)))
    for side, z in ((-1, 11.5), (1, 12.1)):
        s.draw("walnut", tube([(-7.5, side * 3.5, z), (4.5, side * -2.4, z)], 0.45, 4))
        s.draw("walnut", ball(1, sides=6).at(4.5, side * -2.4, z))
    s.solid((-7, 6), (-2, 2), (9, 13))
    s.solid((-8, 8), (-8, 8), (0, 9))


def flute(s: BodyModel) -> None:
    s.draw(TINT, disc(1.35, (-12.5, 12.5), 8).turned(z=22.5).turned(y=90))
    s.draw(SHADE, *(disc(1.6, (x, x + 0.7), 8).turned(y=90) for x in (-12.5, -6, 11.8)))
    s.draw(PALE, disc(1.1, (0.8, 1.5), 8).scaled(x=1.5).at(-9.2))
    s.draw("black", dot(0.6).scaled(x=1.4).at(-9.2, 0, 1.55))
    s.draw("black", *(disc(0.6, (1, 1.4), 6).at(x) for x in (-3, -0.7, 1.6, 4.6, 6.9, 9.2)))


def trumpet(s: BodyModel) -> None:
    bell = [(0.7, -1), (1, 6), (2, 10), (4.5, 12.5)]
    s.draw(TINT, lathe(bell).turned(y=90).at(z=6.5), tube([(-11, 0, 6.5), (0, 0, 6.5)], 0.65, 6))
    s.draw(SHADE, lathe([(4.5, 12.5), (1.6, 10), (0, 8)]).turned(y=90).at(z=6.5))
    bend = arc(2.3, -90, 90, 4)
    loop = [*((4 + a, 3 + b) for a, b in bend), *((-6 - a, 3 - b) for a, b in bend), (4, 0.7)]
    s.draw(TINT, tube([(x, 0, z) for x, z in loop], 0.65, 4))
    for x in (-3.5, -1.2, 1.1):
        s.draw(TINT, lathe([(0.8, 1), (0.8, 8.2), (0, 8.2)], 5).at(x))
        s.draw("silver", lathe([(0.25, 8.2), (0.85, 10), (0, 10)], 5).at(x))
    s.draw("silver", lathe([(0, -12.5), (1.3, -12.5), (0.6, -10.8)], 6).turned(y=90).at(z=6.5))
    s.solid((-12.5, 7), (-1.5, 1.5), (0, 10))
    s.solid((7, 12.5), (-4, 4), (0, 10.5))


def tambourine(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (8.2, 0), (8.2, 4.5), (6.9, 4.5), (6.9, 1)], 14))
    s.draw("cream", dot(7, 14).at(z=1))
    jingle = lathe([(0, -0.4), (1.9, 0), (0, 0.5)], 6)
    s.draw(
        "silver", *(jingle.at(7.7, 0, z).turned(z=30 + 60 * i) for i in range(6) for z in (2, 3.4))
    )
    s.solid((-8.2, -6.7), (-2.5, 2.5), (1, 4.5))
    s.solid((6.7, 8.2), (-2.5, 2.5), (1, 4.5))
    s.solid((-8, 8), (-8, 8), (0, 1))


def xylophone(s: BodyModel) -> None:
    for side in (-1, 1):
        s.draw("oak", slab([(-12, 3.5), (12, 1), (12, 2.4), (-12, 4.9)], (0, 2)).scaled(y=side))
    for i in range(7):
        x, reach = 3.3 * i - 9.9, 7.5 - 0.6 * i
        s.draw(TINT, box((x - 1.3, x + 1.3), (-reach, reach), (2, 3)))
        s.draw("white", *(dot(0.4, 6).at(x, side * (4 - 0.35 * i), 3.05) for side in (-1, 1)))
    s.draw("oak", tube([(10, -6.5, 3.4), (-1, 1, 3.6)], 0.4, 5))
    s.draw("white", ball(1.2, sides=8).at(-1, 1, 3.8))
    s.solid((-12, 12), (-2.5, 2.5), (1.5, 4.6))
    s.solid((-12, 12), (-6, 6), (0, 1.5))


def ukulele(s: BodyModel) -> None:
    body = [
        (-12.5, 1.8),
        (-11.3, 4.5),
        (-8.8, 5.75),
        (-6.3, 5.2),
        (-4.3, 3.5),
        (-2, 4.4),
        (0.2, 3.7),
        (1.3, 1.2),
    ]
    s.draw(TINT, slab(mirrored(body), (0, 3.4)))
    s.draw("walnut", box((-1, 9.5), (-1, 1), (2.3, 3.7)), box((9, 12.5), (-1.5, 1.5), (2.2, 3.6)))
    s.draw("walnut", dot(1.8, 10).at(-4, 0, 3.45), box((-9.8, -8.8), (-2.2, 2.2), (3.3, 3.9)))
    s.draw(
        "cream", *(patch((-9, 10.5), (y - 0.08, y + 0.08), 4) for y in (-0.72, -0.24, 0.24, 0.72))
    )
    s.draw("cream", *(box((x, x + 0.8), (-2.5, 2.5), (2.6, 3.2)) for x in (9.6, 11.2)))
    s.solid((1, 12.5), (-1.2, 1.2), (0, 4))
    s.solid((-12.5, 1), (-5.3, 5.3), (0, 3.6))


def harmonica(s: BodyModel) -> None:
    s.draw("silver", box((-7.5, 7.5), (-2.25, 2.25), (0.5, 2.4)))
    s.draw(
        TINT,
        box((-6.6, 6.6), (-2.3, 2.3), (2.1, 2.95), 0.3),
        box((-6.6, 6.6), (-2.3, 2.3), (0, 0.7)),
    )
    holes = merge([patch((x - 0.4, x + 0.4), (0.9, 1.9), 2.3) for x in np.linspace(-5.8, 5.8, 10)])
    s.draw("black", holes.turned(x=90), holes.turned(x=90, z=180))
    s.draw("black", *(dot(0.3, 6).at(x, 0, 2.45) for x in (-7.05, 7.05)))
    s.draw("silver", patch((-3.5, 3.5), (-0.4, 0.4), 3))


def maraca(s: BodyModel) -> None:
    s.draw("oak", lathe([(0, -11), (1.2, -10.7), (1.2, -7), (0.8, -1), (1.3, 1)], 8).turned(y=90))
    bands = (
        (TINT, [(1.2, 0.8), (2.9, 2.5), (3.7, 4.5)]),
        ("white", [(3.7, 4.5), (3.85, 5.3)]),
        (TINT, [(3.85, 5.3), (3.9, 6.7)]),
        ("white", [(3.9, 6.7), (3.75, 7.5)]),
        (TINT, [(3.75, 7.5), (3, 9.3), (1.7, 10.5), (0, 11)]),
    )
    for paint, profile in bands:
        s.draw(paint, lathe(profile).turned(y=90))
    s.solid((-11, 1), (-1.2, 1.2), (-3.9, 1.2))
    s.solid((1, 11), (-3.4, 3.4), (-3.9, 3.9))


DRAWINGS = (drum, flute, trumpet, tambourine, xylophone, ukulele, harmonica, maraca)
