"""Further food, utensils and dishes, in centimetres. A drawing's first solid is its grip."""

from itertools import product

from ._body_model import SHADE, TINT, BodyModel
from ._shapes import arc, ball, box, dot, hull, lathe, merge, patch, slab, tube


def pear(s: BodyModel) -> None:
    belly = [(0, 0), (2.2, 0.3), (3.6, 2), (3.8, 3.8), (3.1, 5.8)]
    s.draw(TINT, lathe([*belly, (2, 7.6), (1.6, 9.6), (1, 10.6), (0, 10.9)]))
    s.draw("walnut", tube([(0, 0, 10.6), (0.1, 0, 12), (0.8, 0, 13)], 0.28, 5))
    s.draw("leaf", ball(1.6, 0.8, 0.2, 6).turned(x=40, y=25).at(-1.4, 0, 12))


def cheese(s: BodyModel) -> None:
    """A wedge with holes."""
    s.draw(TINT, slab([(-7, 0), (6, -5), (7, -1.8), (7, 1.8), (6, 5)], (0, 6)))
    top = ((-2.5, 0, 0.9), (1.2, 1.1, 1.2), (4.3, -2, 1.3), (4.8, 2.4, 0.9), (1, -1.7, 0.6))
    s.draw(SHADE, *(dot(r).at(x, y, 6.05) for x, y, r in top))
    holes = ((2.5, 3.8, 1), (5.5, 1.8, 1.2), (8.5, 4, 1.4), (11.8, 2, 1.1))
    cut = merge([dot(r).at(x, z, 0.05) for x, z, r in holes]).turned(x=90, z=-21.04).at(-7)
    s.draw(SHADE, cut, cut.scaled(y=-1))
    s.solid((-5, 3), (-3, 3), (0, 6))
    s.solid((3, 7), (-5, 5), (0, 6))


def doughnut(s: BodyModel) -> None:
    s.draw("oak", lathe([(1.8, 2.2), (2.2, 0.6), (3.9, 0), (5.5, 0.6), (6, 2.2)], 14))
    s.draw(TINT, lathe([(6, 2.2), (5.4, 3.5), (3.9, 4.1), (2.4, 3.5), (1.8, 2.2)], 14))
    sprinkle = box((-0.7, 0.7), (-0.2, 0.2), (3.7, 4.2))
    s.draw("white", *(sprinkle.turned(z=65 * i).at(3.9).turned(z=40 * i) for i in range(9)))
    s.solid((-6, -1.8), (-3, 3), (0, 4.2))
    s.solid((1.8, 6), (-3, 3), (0, 4.2))
    s.solid((-3, 3), (-6, 6), (0, 2))


def pineapple(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (3.6, 0), (5.4, 3), (5.4, 10), (3.4, 13), (0, 13.4)], 10))
    scale = dot(1.25, 4).turned(y=90)
    for z in (4.2, 6.5, 8.8):
        s.draw("brown", *(scale.at(5.3, 0, z).turned(z=18 + 36 * i) for i in range(10)))
    leaf = hull([(0, -1.2, 0), (0, 1.2, 0), (-1, 0, 0), (1.3, 0, 4), (0.8, 0, 9)])
    s.draw("leaf", *(leaf.at(0.6, 0, 13).turned(z=90 * i) for i in range(4)))
    splayed = leaf.scaled(z=0.75).turned(y=32).at(1, 0, 13)
    s.draw("leaf", *(splayed.turned(z=20 + 60 * i) for i in range(6)))
    s.solid((-2.5, 2.5), (-2.5, 2.5), (13, 22))
    s.solid((-5, 5), (-5, 5), (0, 13))


def grater(s: BodyModel) -> None:
    """A box grater."""
    foot = [(x, y, 0) for x, y in product((-5, 5), (-3.75, 3.75))]
    s.draw(TINT, hull([*foot, *((x, y, 15) for x, y in product((-3.6, 3.6), (-2.2, 2.2)))]))
    hole = patch((-0.6, 0.6), (-0.45, 0.45), 0.05)
    rows = (2, 4.2, 6.4, 8.6, 10.8, 13)
    wide = merge([hole.at(x, z) for x, z in product((-2.7, -0.9, 0.9, 2.7), rows)])
    narrow = merge([hole.at(x, z) for x, z in product((-1, 1), rows)])
    faces = merge([wide.turned(x=84.1).at(y=-3.75), narrow.turned(x=84.67).at(y=-5).turned(z=90)])
    handle = [(-3, 0, 15), (-3, 0, 18), (-2, 0, 19.2), (2, 0, 19.2), (3, 0, 18), (3, 0, 15)]
    s.draw("black", faces, faces.turned(z=180), tube(handle, 0.8, 5))
    s.solid((-3.6, 3.6), (-2.2, 2.2), (12, 20))
    s.solid((-5, 5), (-3.75, 3.75), (0, 12))


def saucepan(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (6.2, 0), (6.8, 0.8), (7, 7.8)], 16))
    s.draw("silver", lathe([(7, 7.8), (6.4, 7.8)], 16))
    s.draw(SHADE, lathe([(6.4, 7.8), (6.1, 0.8), (0, 0.8)], 16))
    s.draw("black", tube([(6.6, 0, 6.3), (10, 0, 7), (18, 0, 7.5)], (0.7, 1, 1.1), 6))
    s.solid((7, 18), (-1.1, 1.1), (6, 8.5))
    s.solid((-6.5, 6.5), (-6.5, 6.5), (0, 7.8))


def jug(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (4, 0), (5.5, 3), (5.3, 8), (3.4, 13.5), (3.9, 17.6), (3.4, 17.6)]))
    s.draw(SHADE, lathe([(3.4, 17.6), (2.9, 13.5), (0, 12)]))
    s.draw(TINT, hull([(-3, -2.3, 17.6), (-3, 2.3, 17.6), (-6.8, 0, 18), (-3.2, 0, 13.5)]))
    handle = [(3.3, 15.5), (6.5, 16), (8.5, 13.5), (8.2, 9.5), (5, 6)]
    s.draw(TINT, tube([(x, 0, z) for x, z in handle], 0.75, 6))
    s.draw("white", lathe([(5.5, 5), (5.45, 6.5)]))
    s.solid((-3.5, 3.5), (-3.3, 3.3), (11, 18))
    s.solid((-5, 5), (-5, 5), (0, 11))
    s.solid((5, 9), (-0.8, 0.8), (7, 16))


def kettle(s: BodyModel) -> None:
    """A kettle for the stove, with its handle arched over the lid."""
    s.draw(TINT, lathe([(0, 0), (7.5, 0), (7.5, 2.5), (6.5, 7), (4.6, 10), (3.3, 10.8)], 14))
    s.draw("silver", lathe([(3.3, 10.8), (0, 11.8)], 14))
    s.draw("silver", tube([(5.5, 0, 5), (11.6, 0, 11)], (2, 1), 6))
    s.draw("black", tube([(a, 0, 13 + 1.1 * b) for a, b in arc(5.6, -35, 215, 9)], 0.85, 5))
    s.draw("black", ball(1.1, sides=6).at(z=12.4))
    s.solid((-4, 4), (-1, 1), (16.5, 20))
    s.solid((-7, 7), (-7, 7), (0, 11))


DRAWINGS = (pear, cheese, doughnut, pineapple, grater, saucepan, jug, kettle)
