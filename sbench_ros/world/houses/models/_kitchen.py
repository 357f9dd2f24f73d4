"""Food, kitchen utensils and dishes, in centimetres. A drawing's first solid is its grip."""

from ._body_model import PALE, SHADE, TINT, BodyModel
from ._shapes import arc, ball, box, disc, lathe, mirrored, slab, tube


def potato(s: BodyModel) -> None:
    spine = ((-5.5, 0), (-4.7, 0), (-2.8, 0), (0, 0.3), (2.8, 0), (4.7, -0.3), (5.5, -0.4))
    path = [(x, y, 0) for x, y in spine]
    s.draw(TINT, tube(path, (0.9, 2.3, 3.4, 3.3, 3.2, 2.1, 0.8), 10).scaled(z=0.9))
    eyes = ((-3, -1.9, 2.2), (0.4, -2.5, 1.4), (2.6, -0.8, 2.6), (-1, 0.9, 2.8), (2, 2.5, 1.7))
    s.draw("walnut", *(ball(0.4, sides=6).at(*eye) for eye in eyes))


def apple(s: BodyModel) -> None:
    lower = [(0, 0.5), (1.5, 0), (2.7, 1), (3.7, 3.2), (3.9, 5)]
    s.draw(TINT, lathe([*lower, (3.3, 6.7), (2.1, 7.4), (0.9, 7.2), (0, 6.5)], 16))
    s.draw("walnut", tube([(0, 0, 6.5), (-0.1, 0, 8.3), (-0.6, 0, 9.5)], 0.28, 5))
    s.draw("leaf", ball(1.7, 0.9, 0.2, 8).turned(x=40, y=-25).at(1.6, 0, 8.6))


def egg(s: BodyModel) -> None:
    blunt = [(0, 0), (1.4, 0.35), (2.4, 1.4), (2.8, 2.9)]
    s.draw(TINT, lathe([*blunt, (2.55, 4.6), (1.8, 6.2), (0.9, 7.2), (0, 7.5)], 16).turned(y=90))


def tomato(s: BodyModel) -> None:
    lower = [(0, 0), (1.9, 0.2), (3.4, 1.4), (3.9, 3)]
    s.draw(TINT, lathe([*lower, (3.5, 4.7), (2.2, 5.7), (0, 5.6)], 16))
    sepal = slab([(0, -0.5), (1, -0.6), (2.9, 0), (1, 0.6), (0, 0.5)], (5.6, 5.85))
    s.draw("leaf", disc(0.3, (5.6, 6.8), 6), *(sepal.turned(z=72 * i) for i in range(5)))


def bread(s: BodyModel) -> None:
    """A tin loaf with a slice cut off."""
    crown = [(a, 6 + b * 0.7) for a, b in arc(3.9, -15, 195, 8)]
    section = [(-3.2, 0), (3.2, 0), (3.3, 4.7), *crown, (-3.3, 4.7)]
    s.draw(TINT, slab(section, (-9, 7)).turned(x=90, z=90))
    crumb = slab(section, (-0.1, 1.3)).scaled(0.84, 0.86).at(y=0.5)
    s.draw(SHADE, slab(section, (0, 1.2)).at(z=-0.1).turned(z=-90).scaled(z=0.9).at(8.2, 0, 0.1))
    s.draw("cream", crumb.turned(x=90, z=90).at(5.8), crumb.turned(z=-90).at(8.2, 0, 0.1))
    slash = ball(0.7, 2.8, 0.7, 8).turned(z=-25)
    s.draw("cream", *(slash.at(x, 0, 8.15) for x in (-6, -1.5, 3)))


def banana(s: BodyModel) -> None:
    path = [(a, b, 0.0) for a, b in arc(11, 212, 328, 9)]
    s.draw(TINT, tube(path, (0.6, 1.5, 1.9, 2.1, 2.1, 2.1, 1.9, 1.4, 0.55), 6))
    s.draw("walnut", ball(0.7, sides=6).at(*path[0]), tube([path[-1], (10.2, -4.6, 0)], 0.55, 6))
    s.solid((-5.5, 5.5), (-13, -8), (-2.2, 2.2))
    s.solid((-10, 10), (-9, -5.5), (-2.2, 1))


def carrot(s: BodyModel) -> None:
    path = [(x, 0, 0) for x in (-12, -8, -2, 3.5, 4.5)]
    s.draw(TINT, tube(path, (0.2, 1, 1.7, 2.1, 1.3)))
    for y, z in ((-2.6, 0), (0, 1), (2.6, 0)):
        stalk = [(4, 0, 0), (7, y * 0.3, z / 2), (10, y * 0.8, z), (12, y, z)]
        s.draw("leaf", tube(stalk, (0.4, 0.35, 1, 0.2), 5))


def knife(s: BodyModel) -> None:
    s.draw(TINT, box((-12.5, -2.5), (-0.6, 2.2), (0, 2), 0.5))
    blade = [(-2.5, -2.3), (4, -2.2), (9, -1), (12.5, 1.4), (8, 2.1), (-2.5, 2.1)]
    rivets = [disc(0.4, (1, 2.05), 6).at(x, 0.8) for x in (-10, -7.5, -5)]
    s.draw("silver", slab(blade, (0.8, 1.2)), *rivets)


def spatula(s: BodyModel) -> None:
    s.draw(TINT, box((-12.5, -2.5), (-1.2, 1.2), (0, 1.8), 0.5))
    s.draw("steel", tube([(-3, 0, 1), (1, 0, 1), (4, 0, 0.3)], 0.45, 6))
    s.draw(TINT, slab(mirrored([(3, 1.5), (4, 3.7), (5.5, 3.7)]), (0, 0.5)))
    s.draw(TINT, box((11, 12.5), (-3.7, 3.7), (0, 0.5)))
    s.draw(TINT, *(box((5.5, 11), (y - 0.6, y + 0.6), (0, 0.5)) for y in (-3.1, -1.03, 1.03, 3.1)))


def ladle(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (2, 0.3), (3.4, 1.8), (3.9, 4.4), (3.5, 4.4)], 16).at(8.6))
    s.draw(SHADE, lathe([(3.5, 4.4), (3, 2), (1.8, 0.8), (0, 0.5)], 16).at(8.6))
    s.draw(TINT, tube([(5, 0, 4), (3, 0, 5.2), (0, 0, 4.8), (-6, 0, 2.7)], 0.55, 6))
    s.draw("black", tube([(-4.5, 0, 3.3), (-12.2, 0, 0.9)], 0.95))


def fork(s: BodyModel) -> None:
    s.draw(TINT, slab(mirrored([(-11, 0.6), (-9.5, 1.2), (1, 0.55), (3, 2.1), (5, 2.3)]), (0, 1)))
    tine = slab([(5, -0.4), (11, -0.2), (11, 0.2), (5, 0.4)], (0.4, 1))
    s.draw(TINT, *(tine.at(y=y) for y in (-1.9, -0.63, 0.63, 1.9)))


def spoon(s: BodyModel) -> None:
    s.draw(TINT, slab(mirrored([(-10.5, 0.6), (-9, 1.2), (3.5, 0.45)]), (0.5, 1.3)))
    s.draw(TINT, lathe([(0, 0), (1.6, 0.3), (2.6, 1.4), (2.2, 1.4)]).scaled(x=1.45).at(6.7))
    s.draw(SHADE, lathe([(2.2, 1.4), (1.4, 0.6), (0, 0.3)]).scaled(x=1.45).at(6.7))


def whisk(s: BodyModel) -> None:
    s.draw(TINT, tube([(-12.5, 0, 0), (-11, 0, 0), (-2, 0, 0)], (1, 1.4, 1.1)))
    loop = [(-2.0, -0.5), *((9 + a, b) for a, b in arc(3.3, -90, 90, 6)), (-2.0, 0.5)]
    wire = tube([(x, y, 0) for x, y in loop], 0.24, 4)
    s.draw("silver", *(wire.turned(x=45 * i) for i in range(4)))


def rolling_pin(s: BodyModel) -> None:
    s.draw(TINT, disc(2.6, (-7.5, 7.5)).turned(y=90))
    handle = lathe([(0.7, 7.5), (0.8, 8.7), (1.3, 11), (1, 12.3), (0, 12.5)], 8)
    s.draw("brown", handle.turned(y=90), handle.turned(y=-90))


def bowl(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (3.6, 0), (3.7, 0.7), (6.5, 3), (8, 7), (7.3, 7)], 20))
    s.draw(PALE, lathe([(7.3, 7), (6, 3.4), (3.4, 1.3), (0, 0.9)], 20))
    _dish_solids(s, radius=8, well=1, height=7)


def plate(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (6.5, 0), (10.5, 2.2), (10.5, 2.6), (9.7, 2.5)], 24))
    s.draw("blue", lathe([(9.7, 2.5), (9, 2.3)], 24))
    s.draw(TINT, lathe([(9, 2.3), (7, 1.8)], 24), lathe([(6.4, 0.6), (0, 0.6)], 24))
    s.draw(SHADE, lathe([(7, 1.8), (6.4, 0.6)], 24))
    _dish_solids(s, radius=10.5, well=0.6, height=2.6)


def cup(s: BodyModel) -> None:
    """A beaker: taller than the mug, tapered and with no handle."""
    s.draw(TINT, lathe([(0, 0), (2.6, 0), (3.7, 10.3)], 16))
    s.draw("white", lathe([(3.7, 10.3), (3.9, 10.4), (3.9, 11), (3.4, 11)], 16))
    s.draw(SHADE, lathe([(3.4, 11), (2.3, 0.6), (0, 0.6)], 16))


def mug(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (3.6, 0), (3.9, 0.5), (3.9, 9.5), (3.4, 9.5)], 16))
    s.draw("cream", lathe([(3.4, 9.5), (3.4, 0.6), (0, 0.6)], 16))
    s.draw(TINT, tube([(4.2 + a, 0, 4.9 + b) for a, b in arc(2.9, -100, 100)], 0.65, 6))


def wine_glass(s: BodyModel) -> None:
    stem = [(0, 0), (3.5, 0), (3.5, 0.3), (0.5, 1), (0.45, 7.4)]
    s.draw(TINT, lathe([*stem, (2.7, 9), (3.9, 11.8), (3.7, 14.5), (3.2, 17), (2.9, 17)], 16))
    s.draw(SHADE, lathe([(2.9, 17), (3.5, 12), (2.4, 9.4), (0, 8.2)], 16))


def teapot(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (4, 0), (6, 2.3), (6.5, 5), (5.6, 8), (3.5, 9.8)], 16))
    s.draw(PALE, lathe([(3.7, 9.7), (2.5, 10.9), (0.6, 11.4), (1.2, 12.4), (0, 13.2)], 16))
    s.draw(TINT, tube([(5, 0, 3.6), (8, 0, 5), (9.2, 0, 8), (11, 0, 9.8)], (1.8, 1.3, 0.9, 0.7)))
    s.draw(TINT, tube([(-6.6 - a, 0, 5.5 + b) for a, b in arc(3.2, -125, 125, 8)], 0.65, 6))
    s.solid((-1.2, 1.2), (-1.2, 1.2), (10, 13.2))
    s.solid((-5.5, 5.5), (-5.5, 5.5), (0, 10))
    s.solid((-10.4, 11), (-1, 1), (3, 9))


def _dish_solids(s: BodyModel, radius: float, well: float, height: float) -> None:
    """Two stretches of rim to grip, and a floor between them."""
    for side in (-1, 1):
        s.solid((side * (radius - 1.5), side * radius), (-2.5, 2.5), (well, height))
    s.solid((1 - radius, radius - 1), (1 - radius, radius - 1), (0, well))


DRAWINGS = (
    *(potato, apple, egg, tomato, bread, banana, carrot),
    *(knife, spatula, ladle, fork, spoon, whisk, rolling_pin),
    *(bowl, plate, cup, mug, wine_glass, teapot),
)
