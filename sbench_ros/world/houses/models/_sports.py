"""Sports gear, in centimetres. A drawing's first solid is its grip."""

import numpy as np

from ._body_model import SHADE, TINT, BodyModel
from ._shapes import arc, ball, box, disc, lathe, mirrored, slab, tube


def tennis_ball(s: BodyModel) -> None:
    s.draw(TINT, ball(3.8, sides=14))
    t = np.linspace(0, 2 * np.pi, 25)
    x, y = 0.72 * np.cos(t) + 0.28 * np.cos(3 * t), 0.72 * np.sin(t) - 0.28 * np.sin(3 * t)
    seam = 3.65 * np.column_stack([x, y, 0.9 * np.sin(2 * t)])
    s.draw("white", tube(seam.tolist(), 0.27, 4).turned(x=20, z=30))


def ping_pong_paddle(s: BodyModel) -> None:
    s.draw("oak", disc(7.5, (0.7, 1.5), 16).at(5), box((-12.5, -2), (-1.5, 1.5), (0, 2.4), 0.5))
    s.draw("oak", slab(mirrored([(-4.5, 1.4), (-1, 4.4)]), (0.7, 1.5)))
    s.draw(TINT, slab(arc(7.3, -140, 140, 14), (0.4, 1.8)).at(5))
    s.solid((-12.5, -2), (-1.5, 1.5), (0, 2.4))
    s.solid((-2, 12), (-7, 7), (0, 1.8))


def dumbbell(s: BodyModel) -> None:
    weight = lathe([(0, 5), (3.7, 5), (4.5, 5.8), (4.5, 10.2), (3.7, 11), (0, 11)], 6).turned(z=30)
    s.draw(TINT, weight.turned(y=90), weight.turned(y=-90))
    s.draw("silver", disc(1.3, (-5, 5), 8).turned(y=90))
    s.solid((-5, 5), (-1.3, 1.3), (-1.3, 1.3))
    s.solid((-11, -5), (-4, 4), (-3.9, 3.9))
    s.solid((5, 11), (-4, 4), (-3.9, 3.9))


def shuttlecock(s: BodyModel) -> None:
    """It stands on its feathers."""
    feather = slab(mirrored([(0, 0.35), (5.5, 0.75), (8.3, 1.25), (10, 0)]), (-0.1, 0.1))
    s.draw(TINT, *(feather.turned(y=70).at(1.6, 0, 9.4).turned(z=36 * i) for i in range(10)))
    s.draw("charcoal", lathe([(2, 9), (2, 10)], 10))
    s.draw("cream", lathe([(2, 10), (2, 11.3), (1.3, 12.5), (0, 13)], 10))
    s.solid((-2.3, 2.3), (-2.3, 2.3), (6, 13))
    s.solid((-4.5, 4.5), (-4.5, 4.5), (0, 6))


def rugby_ball(s: BodyModel) -> None:
    """Held by the ridge along its laces."""
    middle = lathe([(6.4, 0), (6, 3), (5.1, 5.6)])
    for side in (-90, 90):
        s.draw(TINT, middle.turned(y=side), lathe([(4.3, 7), (2.2, 9.8), (0, 11)]).turned(y=side))
        s.draw("white", lathe([(5.1, 5.6), (4.3, 7)]).turned(y=side))
    s.draw("white", tube([(-3.6, 0, 5.9), (0, 0, 6.4), (3.6, 0, 5.9)], 0.3, 4))
    s.draw(
        "white",
        *(
            box((x - 0.3, x + 0.3), (-1.4, 1.4), (5, 6.6 - abs(x) / 8))
            for x in (-2.4, -0.8, 0.8, 2.4)
        ),
    )
    s.solid((-10, 10), (-3, 3), (0, 6.7))
    s.solid((-9, 9), (-5.5, 5.5), (-6.4, 1))


def bowling_pin(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (2, 0), (3.4, 3.5), (3.8, 7), (3.1, 10.5), (1.8, 13.8)]))
    s.draw("red", lathe([(1.8, 13.8), (1.5, 14.8)]), lathe([(1.4, 15.7), (1.45, 16.7)]))
    s.draw("white", lathe([(1.5, 14.8), (1.4, 15.7)]))
    s.draw(TINT, lathe([(1.45, 16.7), (2.1, 19.5), (1.9, 21.4), (1, 22.4), (0, 22.6)]))
    s.solid((-2, 2), (-2, 2), (12, 22.6))
    s.solid((-3.6, 3.6), (-3.6, 3.6), (0, 12))


def flying_disc(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (9.8, 0), (10, 0.9), (9.3, 1.9), (7.6, 2.4)], 20))
    s.draw(SHADE, lathe([(7.6, 2.4), (6.8, 2.5)], 20))
    s.draw(TINT, lathe([(6.8, 2.5), (0, 2.55)], 20))
    star = [arc(2 + 2.8 * (i % 2), 36 * i + 54, 0, 1)[0] for i in range(10)]
    s.draw("white", slab(star, (2.4, 2.6)))
    s.solid((-9, 9), (-2.5, 2.5), (0.7, 2.6))
    s.solid((-9, 9), (-9, 9), (0, 0.7))


DRAWINGS = (
    tennis_ball,
    ping_pong_paddle,
    dumbbell,
    shuttlecock,
    rugby_ball,
    bowling_pin,
    flying_disc,
)
