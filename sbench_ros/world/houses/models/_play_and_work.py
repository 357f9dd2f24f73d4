"""Toys and tools, in centimetres. A drawing's first solid is its grip."""

from itertools import product

from ._body_model import PALE, SHADE, TINT, BodyModel
from ._shapes import arc, ball, box, disc, lathe, mirrored, slab, tube


def teddy_bear(s: BodyModel) -> None:
    s.draw(TINT, ball(4.6, 4, 5.6, 10).at(z=5.6), ball(3.9, 3.7, 3.6).at(z=13.8))
    s.draw(PALE, ball(2.9, 1.6, 3.4, 8).at(0, -2.7, 5.4), ball(1.8, 1.5, 1.4, 8).at(0, -3.1, 13))
    s.draw("black", ball(0.65, sides=6).at(0, -4.4, 13.5))
    for side in (-1, 1):
        s.draw(TINT, ball(1.7, 0.9, 1.7, 8).at(side * 3.1, 0, 17))
        s.draw(TINT, ball(3.4, 1.6, 1.6, 8).turned(y=side * 35).at(side * 5, -0.8, 8))
        s.draw(TINT, ball(2, 3.8, 2, 8).turned(z=side * 25).at(side * 3.8, -3.4, 2))
        s.draw(PALE, ball(1.4, 0.6, 1.5, 6).at(side * 5.1, -6.4, 2.1))
        s.draw("black", ball(0.5, sides=6).at(side * 1.5, -3.1, 15))
    s.solid((-3.8, 3.8), (-3.5, 3.5), (10, 18))
    s.solid((-6.5, 6.5), (-6.5, 4), (0, 10))


def toy_car(s: BodyModel) -> None:
    s.draw(TINT, box((-8, 8), (-3.3, 3.3), (1.2, 4.4), 0.7))
    s.draw("glass", slab([(-6, 4.3), (4, 4.3), (1.8, 7), (-4.5, 7)], (-2.7, 2.7)).turned(x=90))
    s.draw(TINT, box((-4.7, 2), (-2.9, 2.9), (6.9, 7.5)), box((-1.7, -0.9), (-2.8, 2.8), (4.3, 7)))
    s.draw("yellow", *(ball(0.7, sides=6).at(7.6, y, 3.2) for y in (-2, 2)))
    _wheels(s, "black", (-4.7, 4.7), 1.9)


def rubber_duck(s: BodyModel) -> None:
    s.draw(TINT, ball(5.3, 3.7, 3.3).at(z=3.3), ball(2.8).at(2.5, 0, 8.2))
    s.draw(TINT, tube([(-3, 0, 3.8), (-5.3, 0, 5.2), (-6.3, 0, 7.2)], (2.4, 1.5, 0.3)))
    s.draw("orange", ball(1.8, 1.5, 0.6, 8).at(5.4, 0, 7.6))
    for side in (-1, 1):
        s.draw("black", ball(0.5, sides=6).at(3.9, side * 1.9, 9.1))
        s.draw(SHADE, ball(2.8, 0.8, 1.5, 8).at(-0.5, side * 3.1, 3.9))


def toy_brick(s: BodyModel) -> None:
    s.draw(TINT, box((-6, 6), (-3, 3), (0, 4)))
    for x, y in product((-4.5, -1.5, 1.5, 4.5), (-1.5, 1.5)):
        s.draw(SHADE, lathe([(1, 4), (1, 5)], 8).at(x, y))
        s.draw(PALE, lathe([(1, 5), (0, 5)], 8).at(x, y))


def toy_rocket(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 2.5), (2.2, 2.5), (3.2, 7), (3.3, 11), (2.6, 15.5)]))
    s.draw("red", lathe([(2.6, 15.5), (1.5, 18.5), (0, 21)]))
    s.draw("charcoal", lathe([(0, 1), (2, 1), (1.3, 2.5)], 8))
    fin = slab([(2, 3), (5.5, 0), (5.5, 4.5), (3, 8.5)], (-0.35, 0.35)).turned(x=90)
    s.draw("red", *(fin.turned(z=90 * i) for i in range(4)))
    s.draw("blue", disc(1.4, (-3.35, 3.35), 10).turned(x=90).at(z=11.5))
    s.solid((-3, 3), (-3, 3), (5, 21))
    s.solid((-5.5, 5.5), (-5.5, 5.5), (0, 5))


def toy_train(s: BodyModel) -> None:
    s.draw("charcoal", box((-8.5, 8.5), (-3.1, 3.1), (1.6, 3)))
    s.draw(TINT, disc(2.6, (-3, 7.5)).turned(y=90).at(z=5.4), box((-8, -2.5), (-3, 3), (3, 10)))
    s.draw("glass", box((-6.8, -3.7), (-3.05, 3.05), (6.5, 9)))
    s.draw("red", box((-8.6, -1.9), (-3.5, 3.5), (10, 10.9), 0.3))
    s.draw("black", lathe([(0.9, 7.5), (0.9, 9.3), (1.7, 11), (0, 11)], 8).at(5))
    s.draw("yellow", ball(1.1, sides=8).at(1, 0, 8), ball(0.9, sides=6).at(7.5, 0, 5.4))
    _wheels(s, "red", (-5.3, 0.5, 5.3), 2)


def hammer(s: BodyModel) -> None:
    s.draw(TINT, tube([(-12.5, 0, 0), (-4, 0, 0), (9.5, 0, 0)], (1.5, 1.3, 1)))
    s.draw("black", tube([(-12.6, 0, 0), (-7, 0, 0)], 1.6))
    claw = [(9.2, -2.5), (12.4, -2.5), (12.4, 2), (11, 4.8), (8, 6.5), (9.5, 3.5), (9.2, 1.5)]
    s.draw("steel", slab(claw, (-1.3, 1.3)))
    s.draw("steel", tube([(10.8, y, 0) for y in (-2.5, -3.6, -3.8, -5.7)], (1.1, 1.1, 1.6, 1.6)))
    s.solid((-12.6, 9), (-1.5, 1.5), (-1.6, 1.6))
    s.solid((9, 12.4), (-5.7, 6.5), (-1.6, 1.6))


def screwdriver(s: BodyModel) -> None:
    grip = [(0, -11.5), (1.4, -11.3), (1.8, -10), (1.8, -4.5), (1.1, -3), (1.6, -1.5), (0, -1.3)]
    s.draw(TINT, lathe(grip, 8).turned(y=90))
    for angle in (45, 135):
        s.draw("black", box((-9.8, -4.8), (-0.35, 0.35), (-1.82, 1.82)).turned(x=angle))
    s.draw("silver", disc(0.45, (-1.5, 9), 6).turned(y=90))
    s.draw("silver", slab(mirrored([(8.5, 0.4), (9.8, 0.9), (11.5, 0.55)]), (-0.2, 0.2)))


def wrench(s: BodyModel) -> None:
    jaw = [(8.5 + a, b) for a, b in arc(3.2, 155, 25, 6)]
    s.draw(TINT, slab(mirrored([(-7.5, 1), *jaw, (8.6, 1.3), (7.8, 0)]), (0, 1.2)))
    s.draw(TINT, lathe([(1.3, 0), (2.5, 0), (2.5, 1.2), (1.3, 1.2), (1.3, 0)]).at(-9.2))
    s.draw(SHADE, box((-5, 4), (-0.45, 0.45), (1, 1.25)))


def pliers(s: BodyModel) -> None:
    for side in (-1, 1):
        handle = [(x, side * y, 0) for x, y in ((1, 1.2), (-2.5, 2.6), (-6.5, 3), (-10.5, 2.6))]
        s.draw(TINT, tube(handle, 0.9, 6))
        jaw = [(0.5, 0.6), (3.5, 0), (5.5, 0.2), (10.5, 1), (10.3, 1.6), (5, 2.2), (0.5, 1.8)]
        s.draw("steel", slab(jaw, (-0.6, 0.6)).scaled(y=side))
    s.draw("charcoal", disc(1.2, (-0.8, 0.8), 8).at(3.5))


def saw(s: BodyModel) -> None:
    teeth = [(-5 + 0.875 * i, -3.9 + 0.13 * i + 0.9 * (i % 2)) for i in range(21)]
    s.draw("silver", slab([*teeth, (12.5, 2.3), (-5, 3.6)], (0.8, 1.2)))
    s.draw(TINT, box((-7, -4), (-3.4, 3.9), (0, 2), 0.5))
    loop = [(-6, 3), (-10, 2.9), (-11.2, 1.5), (-11.6, -1.8), (-10.5, -3), (-6, -2.5)]
    s.draw(TINT, tube([(x, y, 1) for x, y in loop], 1, 6))


def drill(s: BodyModel) -> None:
    """A cordless drill, standing on its battery."""
    s.draw("charcoal", box((-8.5, 2), (-3.5, 3.5), (0, 4), 0.7))
    s.draw(TINT, tube([(-5, 0, 3.5), (-3.5, 0, 14)], 2.1))
    s.draw(TINT, lathe([(0, -10), (2.5, -9.7), (3, -7), (3, 1), (2.2, 3)]).turned(y=90).at(z=16))
    s.draw("black", lathe([(2.2, 3), (2, 6), (0.9, 7.5), (0, 7.5)], 8).turned(y=90).at(z=16))
    s.draw("silver", disc(0.4, (7.5, 12), 6).turned(y=90).at(z=16))
    s.draw("red", box((-2, -0.3), (-0.7, 0.7), (10.5, 13.3)))


def _wheels(s: BodyModel, paint: str, axles: tuple[float, ...], radius: float) -> None:
    for x, side in product(axles, (-1, 1)):
        s.draw(paint, disc(radius, (-0.6, 0.6)).turned(x=90).at(x, side * 3.2, radius))
        s.draw("silver", disc(0.8, (-0.7, 0.7), 6).turned(x=90).at(x, side * 3.2, radius))


DRAWINGS = (
    *(teddy_bear, toy_car, rubber_duck, toy_brick, toy_rocket, toy_train),
    *(hammer, screwdriver, wrench, pliers, saw, drill),
)
