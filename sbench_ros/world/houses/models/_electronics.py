"""Electronics, in centimetres. A drawing's first solid is its grip."""

from itertools import product

from ._body_model import TINT, BodyModel
from ._shapes import arc, box, disc, dot, lathe, merge, patch, tube


def phone(s: BodyModel) -> None:
    """A smartphone in a case, its screen lit."""
    s.draw(TINT, box((-8, 8), (-3.9, 3.9), (0, 1.3), 0.4))
    s.draw("charcoal", patch((-5.6, 6.2), (-2.55, 2.55), 1.35))
    icon = patch((-0.55, 0.55), (-0.55, 0.55), 1.4)
    s.draw("glass", *(icon.at(x, y) for x, y in product((-4.5, 1.4, 3.2, 5), (-1.6, 0, 1.6))))
    s.draw("glass", dot(0.4).at(-6.6, 0, 1.35))
    s.solid((-8, 8), (-3.4, 3.4), (0, 1.4))


def remote_control(s: BodyModel) -> None:
    s.draw(TINT, box((-10, 10), (-2.8, 2.8), (0, 2.3), 0.6))
    s.draw("red", dot(0.8).at(8.2, 1, 2.35))
    s.draw("white", lathe([(1.9, 2.35), (0.9, 2.35)], 10).at(3.8), dot(0.5).at(3.8, 0, 2.35))
    s.draw(
        "white",
        *(dot(0.55, 6).at(x, y, 2.35) for x, y in product((-7.5, -5, -2.5, 0), (-1.5, 0, 1.5))),
    )


def laptop(s: BodyModel) -> None:
    """Open, and held by its lid."""
    s.draw(TINT, box((-12, 12), (-9.5, 6), (0, 1.3), 0.3))
    key = patch((-0.85, 0.85), (-0.7, 0.7), 1.35)
    s.draw(
        "charcoal",
        *(key.at(2.1 * x - 9.45, y) for x, y in product(range(10), (-2, -0.1, 1.8, 3.7))),
    )
    s.draw("charcoal", patch((-3, 3), (-8.3, -4.3), 1.35))
    lid = (
        (TINT, box((-12, 12), (0, 15.3), (-0.9, 0), 0.3)),
        ("charcoal", patch((-10.7, 10.7), (1.3, 14), 0.05)),
        ("glass", patch((-9, 3), (5, 12.5), 0.1)),
        ("glass", dot(1.7).scaled(z=-1).at(0, 7.6, -0.95)),
    )
    for paint, shape in lid:
        s.draw(paint, shape.turned(x=78).at(0, 5.4, 1))
    s.solid((-12, 12), (5.5, 8.5), (1.3, 16))
    s.solid((-12, 12), (-9.5, 8.5), (0, 1.3))


def camera(s: BodyModel) -> None:
    s.draw(TINT, box((-7, 7), (0, 5), (0, 8), 0.7), box((-2.2, 2.2), (0.3, 4.5), (7, 10), 0.8))
    s.draw("silver", lathe([(3.4, 0), (3.4, 1.2), (3, 1.2)]).turned(x=90).at(z=4))
    s.draw("charcoal", lathe([(3, 1.2), (3.1, 5), (2.1, 5)]).turned(x=90).at(z=4))
    s.draw("glass", lathe([(2.1, 5), (0, 4.8)]).turned(x=90).at(z=4))
    s.draw("glass", box((-4.8, 3), (4.5, 5.05), (1.5, 6.3)), box((4, 6), (-0.05, 1), (5.6, 6.9)))
    s.draw("silver", *(disc(1, (8, 8.9), 8).at(x, 2.5) for x in (-4.7, 4.7)))
    s.solid((-7, 7), (0, 5), (0, 10))
    s.solid((-3, 3), (-5, 0), (0, 7))


def headphones(s: BodyModel) -> None:
    band = [(8, -4), *arc(8.4, 0, 180, 9), (-8, -4)]
    s.draw(TINT, tube([(x, 1.1 * y, 0) for x, y in band], 0.9, 5).scaled(z=1.9))
    for side in (-1, 1):
        s.draw(
            TINT,
            lathe([(3.4, 5.6), (3.2, 7.8), (0, 8.8)], 10)
            .turned(y=side * 90)
            .scaled(y=1.2)
            .at(y=-5),
        )
        pad = lathe([(0, 4.4), (1.8, 4.4), (2.6, 3.4), (3.5, 4.2), (3.4, 5.6)], 10)
        s.draw("charcoal", pad.turned(y=side * 90).scaled(y=1.2).at(y=-5))
    s.solid((-6, 6), (6.5, 10.2), (-3.5, 1.8))
    s.solid((-9, -3.4), (-9, 6.5), (-3.5, 3.5))
    s.solid((3.4, 9), (-9, 6.5), (-3.5, 3.5))


def radio(s: BodyModel) -> None:
    s.draw(TINT, box((-10, 10), (-3.1, 3.1), (0, 11.5), 0.8))
    slats = [
        patch((-4.3 - w, -4.3 + w), (z - 0.2, z + 0.2), 3.2)
        for z, w in ((3.7, 3), (5.7, 3.7), (7.7, 3))
    ]
    dark = merge([dot(4, 12).at(-4.3, 5.7, 3.15), patch((5.4, 5.9), (7, 9.7), 3.2)]).turned(x=90)
    knobs = [disc(1.2, (3.1, 3.5), 8).at(x, 3.6) for x in (3, 7)]
    light = merge([*slats, *knobs, patch((1.3, 8.6), (7, 9.7), 3.15)]).turned(x=90)
    s.draw("charcoal", dark, dark.scaled(y=-1))
    s.draw("silver", light, light.scaled(y=-1), tube([(8, 1.8, 11), (2, 1.8, 21)], 0.3, 5))
    s.draw("charcoal", tube([(-6, 0, 11), (-5.4, 0, 14), (5.4, 0, 14), (6, 0, 11)], 0.6, 5))
    s.solid((-10, 10), (-3.1, 3.1), (0, 14.5))


def game_controller(s: BodyModel) -> None:
    s.draw(TINT, box((-7, 7), (-1.7, 5.5), (0, 3.4), 0.9))
    for side in (-1, 1):
        horn = [(side * x, y, 1.7) for x, y in ((5, 4), (6.2, -1), (6.9, -4.8), (7, -5.8))]
        s.draw(TINT, tube(horn, (1.6, 2.1, 1.7, 0.9)).scaled(z=0.85).at(z=0.25))
        s.draw("charcoal", lathe([(0.6, 3.4), (1.2, 4.6), (0, 4.6)], 8).at(side * 1.9, 0.2))
    s.draw("charcoal", box((-6, -2.8), (2.1, 3.1), (3, 3.7)), box((-4.9, -3.9), (1, 4.2), (3, 3.7)))
    s.draw("red", *(disc(0.6, (3.3, 3.7), 6).at(4.4 + a, 2.6 + b) for a, b in arc(1.25, 0, 270, 4)))
    s.solid((-4, 4), (-1.5, 4.5), (2, 4.6))
    s.solid((-8.5, 8.5), (-5.8, 5.5), (0, 2))


def computer_mouse(s: BodyModel) -> None:
    shell = lathe([(0, 0), (3.4, 0), (3.5, 1), (3, 2.5), (1.7, 3.5), (0, 3.8)])
    s.draw(TINT, shell.scaled(x=1.6))
    s.draw("charcoal", tube([(0.6, 0, 3.7), (2.7, 0, 3.5), (4.8, 0, 2.5), (5.6, 0, 1)], 0.17, 4))
    across = ((-3.3, 1), (-2.9, 2.5), (-1.6, 3.5), (0, 3.75), (1.6, 3.5), (2.9, 2.5), (3.3, 1))
    s.draw("charcoal", tube([(0.6, y, z) for y, z in across], 0.17, 4))
    s.draw("white", disc(1, (-0.4, 0.4), 8).turned(x=90).at(3, 0, 3))
    cable = ((5.3, 0), (7.5, 0), (9, 1.8), (10.5, 1.8), (11.3, -1), (12.3, -2.5))
    s.draw("charcoal", tube([(x, y, 0.4) for x, y in cable], 0.3, 4))
    s.solid((-5.6, 5.6), (-3.3, 3.3), (0, 4))


DRAWINGS = (
    phone,
    remote_control,
    laptop,
    camera,
    headphones,
    radio,
    game_controller,
    computer_mouse,
)
