"""Clothes, toiletries and stationery, in centimetres. A drawing's first solid is its grip."""

from ._body_model import PALE, SHADE, TINT, BodyModel
from ._shapes import Pair, arc, ball, box, disc, hull, lathe, mirrored, slab, tube


def cloth(s: BodyModel) -> None:
    """A striped cloth with a fringe, folded over on itself."""
    fold = [(-5.2 - a, 1.7 + b) for a, b in arc(1.7, -90, 90, 5)]
    upper = [
        (-2.5, 3.6),
        (0, 2.7),
        (2, 2.2),
        (3.5, 2),
        (3.5, 1.2),
        (-0.5, 1.6),
        (-3, 2.4),
        (-5.4, 2),
    ]
    section = [(6, 0), *fold, *upper, (-5.4, 1.1), (6, 1)]
    stripes = ((TINT, -8, -6), ("white", -6, -5), (TINT, -5, 5), ("white", 5, 6), (TINT, 6, 8))
    for paint, start, stop in stripes:
        s.draw(paint, slab(section, (start, stop)).turned(x=90, z=90))
    for y in range(-5, 6, 2):
        s.draw(PALE, box((-9.5, 9.5), (y - 0.35, y + 0.35), (0.1, 0.6)))
    _fabric_solids(s, (-8, 8), (-7, 6), fold=(-6.5, -1), height=3.6)


def handkerchief(s: BodyModel) -> None:
    """A dotted square with a scalloped hem, one corner turned over."""
    square = [(-6.5, -6.5), (1, -6.5), (6.5, -1), (6.5, 6.5), (-6.5, 6.5)]
    s.draw(TINT, slab(square, (0, 0.7)))
    crease = [(1, -6.5, 0), (6.5, -1, 0), (1.6, -6.2, 1.6), (6.2, -1.6, 1.6)]
    s.draw(PALE, hull([*crease, (0.5, -0.5, 2.4), (0.7, -0.7, 1.9)]))
    hem = [(t, 6.5) for t in range(-6, 7, 2)] + [(t, -6.5) for t in range(-6, 1, 2)]
    s.draw("white", *(disc(1.05, (0.1, 0.5), 6).at(*p) for x, y in hem for p in ((x, y), (-y, -x))))
    dots = ((-4, -4), (-4, 0), (-4, 4), (0, 4), (4, 4), (-2, 2), (2, 2), (-2, -2))
    s.draw("white", *(disc(0.55, (0.6, 0.76), 6).at(*dot) for dot in dots))
    _fabric_solids(s, (-7, 7), (-7, 7), fold=(-4, 0), height=2.4)


def sock(s: BodyModel) -> None:
    path = [(-7, 3.5, 0), (0, 3.5, 0), (3, 3, 0), (5, 0.5, 0), (7, -3.5, 0)]
    s.draw(TINT, tube(path, (3, 2.9, 3.3, 3, 2.8)).scaled(z=0.35))
    s.draw("white", ball(2.8, 3.2, 1).turned(z=25).at(7, -3.5), ball(2.4, 2.4, 1).at(4.4, 4.3))
    for start, stop in ((-10, -7), (-5.5, -4.7)):
        s.draw("white", tube([(start, 3.5, 0), (stop, 3.5, 0)], 3.1).scaled(z=0.36))
    s.solid((-10, 6), (0.5, 6.5), (-1.2, 1.2))
    s.solid((3.5, 9.5), (-6.5, 0.5), (-1.2, 1.2))


def shirt(s: BodyModel) -> None:
    """A T-shirt, laid flat with its collar at +y."""
    half = [
        (-10.5, 6.8),
        (3, 6.5),
        (1.2, 10),
        (5.8, 12.5),
        (10.5, 6),
        (10.5, 3),
        (8.5, 1.8),
        (8, 0),
    ]
    s.draw(TINT, slab(mirrored(half), (0, 1.4)).turned(z=90))
    s.draw("white", tube([(a, 10.3 + b, 1.3) for a, b in arc(2.9, 180, 360)], 0.6, 5))
    s.draw(PALE, box((-6.6, 6.6), (-2.5, 1), (0.5, 2.6), 0.9))
    s.draw(SHADE, box((-6.9, 6.9), (-10.6, -9.4), (0, 1.5)))
    _fabric_solids(s, (-12, 12), (-10.5, 10.5), fold=(-2.5, 1), height=2.6)


def shorts(s: BodyModel) -> None:
    half = [(-1, 0), (-9.5, 1.8), (-8, 10.5), (7, 7.6)]
    s.draw(TINT, slab(mirrored(half), (0, 1.5)).turned(z=90))
    s.draw(SHADE, box((-7.8, 7.8), (6.5, 9.5), (0, 2.8), 0.6))
    for side in (-1, 1):
        s.draw("white", tube([(0, 7.5, 2.7), (side * 1, 5.5, 2), (side * 1.6, 2.5, 1.6)], 0.3, 4))
        s.draw("white", tube([(side * 7, 6.5, 1.4), (side * 9.6, -8, 1.4)], 0.4, 4))
    _fabric_solids(s, (-10, 10), (-9, 9.5), fold=(6.5, 9.5), height=2.8)


def glove(s: BodyModel) -> None:
    s.draw(TINT, box((-7, 2.5), (-4.2, 4.2), (-1.1, 1.1), 0.7))
    s.draw("white", box((-10, -6.5), (-3.7, 3.7), (-1.2, 1.2), 0.5))
    fingers = [((1.5, y), (x, y * 1.45)) for x, y in ((7, 3.2), (8.6, 1.1), (9, -1.1), (8, -3.2))]
    for root, tip in [*fingers, ((-4, -3), (0.5, -7.6))]:
        s.draw(TINT, tube([(*root, 0), (*tip, 0)], 1.05, 6), ball(1.05, sides=6).at(*tip))
    s.solid((-10, -3), (-3.7, 3.7), (-1.2, 1.2))
    s.solid((-3, 9.5), (-7.5, 5), (-1.2, 1))


def hat(s: BodyModel) -> None:
    profile = [(0, 0), (10.5, 0), (10.5, 0.5), (5.4, 1.2), (4.8, 6.8), (3.3, 8.4), (0, 8.8)]
    s.draw(TINT, lathe(profile, 20).scaled(y=0.9))
    s.draw("walnut", lathe([(5.6, 1.1), (5.35, 3.2), (5, 3.2)], 20).scaled(y=0.9))
    s.solid((-4.5, 4.5), (-3.9, 3.9), (1, 8.8))
    s.solid((-9.5, 9.5), (-8.5, 8.5), (0, 1))


def spray_bottle(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (4, 0), (4.3, 1), (4.3, 9), (1.8, 14), (1.5, 17)]).scaled(y=0.75))
    s.draw("white", lathe([(4.4, 2.5), (4.4, 7.5)]).scaled(y=0.75), disc(1.7, (16.5, 18.5), 8))
    head = [(-3.4, 18.3), (1.8, 18.3), (2.5, 20), (5, 20), (5, 22.4), (-1.5, 22.8), (-3, 21.5)]
    s.draw("white", slab(head, (-1.4, 1.4)).turned(x=90))
    s.draw("red", box((5, 6.5), (-1.1, 1.1), (20.1, 22.3)))
    trigger = [(2.4, 20), (3.2, 17), (5, 15), (4.3, 17.5), (4.2, 20)]
    s.draw("red", slab(trigger, (-0.7, 0.7)).turned(x=90))


def soap_bottle(s: BodyModel) -> None:
    profile = [(0, 0), (3.6, 0), (3.9, 0.8), (3.9, 8.5), (3, 10.5), (0, 11.2)]
    s.draw(TINT, lathe(profile).scaled(y=0.8))
    pump = disc(1.4, (10.8, 12.6), 8), disc(0.5, (12.6, 15.5), 6), disc(1.5, (15.3, 16.5), 8)
    s.draw("white", *pump)
    s.draw("white", tube([(0, 0, 15.9), (3.4, 0, 15.9), (4.2, 0, 15)], 0.55, 6))
    label = disc(2.1, (-3.2, 3.2)).turned(x=90)
    s.draw("white", label.at(z=5))
    for x, z, radius in ((-0.5, 4.5, 0.9), (0.8, 5.8, 0.6)):
        s.draw("glass", disc(radius, (-3.3, 3.3), 8).turned(x=90).at(x, 0, z))


def toothbrush(s: BodyModel) -> None:
    half = [(-11, 0.6), (-9, 1.2), (-1, 1.1), (4.5, 0.5), (6.5, 1), (10.5, 1), (11, 0.5)]
    s.draw(TINT, slab(mirrored(half), (0, 1.1)))
    s.draw("white", ball(3, 0.65, 0.4, 8).at(-4, 0, 1.1))
    for i, paint in enumerate(("white", "glass", "white", "glass", "white")):
        s.draw(paint, box((6.5 + 0.82 * i, 7.25 + 0.82 * i), (-0.9, 0.9), (1.1, 3.2)))


def toothpaste(s: BodyModel) -> None:
    """A tube, round at the cap and flat at the crimp."""

    def ring(x: float) -> list[tuple[float, float, float]]:
        full = (x + 9.5) / 15.5
        return [(x, a * (3 - full), b * (0.2 + 1.8 * full)) for a, b in arc(1, 0, 324, 10)]

    for paint, start, stop in ((TINT, -9.5, -5), ("blue", -5, -2), ("red", -2, 0), (TINT, 0, 6)):
        s.draw(paint, hull(ring(start) + ring(stop)))
    s.draw("red", lathe([(0.8, 6), (0.8, 6.8), (1.5, 6.8), (1.3, 9.5), (0, 9.5)], 8).turned(y=90))


def toilet_paper(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, 0), (5.3, 0), (5.3, 10.5), (2.2, 10.5)], 16))
    s.draw("brown", lathe([(2.2, 10.5), (1.9, 10.5), (1.9, 0.2), (0, 0.2)], 16))
    sheet = [(0, -5.4), (5, -5.2), (9, -3.6), (9, -3.4), (5, -5), (0, -5.1)]
    s.draw(TINT, slab(sheet, (0, 10.5)))
    # One finger goes into the core.
    s.solid((-5.3, -2), (-4, 4), (5, 10.5))
    s.solid((-5.3, 5.3), (-5.3, 5.3), (0, 5))
    s.solid((2, 5.3), (-4, 4), (5, 10.5))


def comb(s: BodyModel) -> None:
    s.draw(TINT, box((-9.5, 9.5), (0.7, 2.5), (0, 1), 0.3))
    for x in range(-8, 9):
        s.draw(TINT, box((x * 1.13 - 0.3, x * 1.13 + 0.3), (-2.5, 1), (0.3, 0.7)))


def pen(s: BodyModel) -> None:
    s.draw(TINT, lathe([(0, -8.5), (0.95, -8.5), (0.95, 3)], 8).turned(y=90))
    s.draw("black", lathe([(0.95, 3), (1.05, 3.2), (1, 7)], 8).turned(y=90))
    s.draw("silver", lathe([(1, 7), (0, 9.7)], 8).turned(y=90))
    s.draw("silver", disc(0.5, (-9.7, -8.5), 6).turned(y=90))
    s.draw("silver", tube([(-8, 0, 0), (-7.5, -1.1, 0.9), (-3, -1, 0.8)], 0.28, 4))


def book(s: BodyModel) -> None:
    """A hardback, standing, since flat it would be too wide to grip."""
    s.draw(TINT, box((-7.5, -6.9), (-2.5, 2.5), (0, 20)))
    s.draw("cream", box((-7, 7), (-2, 2), (0.4, 19.6)))
    for side in (-1, 1):
        s.draw(TINT, box((-7, 7.5), (side * 2, side * 2.5), (0, 20)))
        face = (side * 2.4, side * 2.55)
        s.draw("cream", box((-4, 5), face, (14.5, 16.5)), box((-2.5, 3.5), face, (12, 13)))
        s.draw("cream", box((-2, 3), face, (3, 3.7)))
        s.draw(SHADE, box((-7.55, -5.6), face, (0, 20)))
    s.draw("yellow", *(box((-7.56, -7), (-2, 2), (z, z + 0.8)) for z in (3, 15, 16.5)))


def pencil(s: BodyModel) -> None:
    sections = (
        ("pink", [(0, -11), (0.9, -11), (0.9, -9.3)]),
        ("silver", [(0.9, -9.3), (0.9, -8)]),
        (TINT, [(0.9, -8), (0.9, 7.3)]),
        ("beige", [(0.9, 7.3), (0.35, 9.7)]),
        ("black", [(0.35, 9.7), (0, 11)]),
    )
    for paint, profile in sections:
        s.draw(paint, lathe(profile, 6).turned(z=30).turned(y=90))


def stapler(s: BodyModel) -> None:
    s.draw(TINT, box((-8, 8), (-2, 2), (0, 1.2), 0.4), box((-8, -5), (-1.9, 1.9), (1, 3.6), 0.4))
    s.draw(TINT, box((0, 15.5), (-1.9, 1.9), (0, 2), 0.6).turned(y=-12).at(-7.4, 0, 2.4))
    s.draw("silver", box((0, 14), (-1.2, 1.2), (0, 1.4)).turned(y=-9).at(-7, 0, 1.6))
    s.draw("silver", box((4, 7), (-1.2, 1.2), (1, 1.4)))


def ruler(s: BodyModel) -> None:
    s.draw(TINT, box((-12.5, 12.5), (-2.3, 2.3), (0, 0.9)))
    for i in range(-8, 9):
        length = 1.2 if i % 2 else 2.3
        s.draw("black", box((i * 1.45 - 0.17, i * 1.45 + 0.17), (-2.3, length - 2.3), (0.8, 0.95)))


def notepad(s: BodyModel) -> None:
    """A ruled pad with a spiral along its far edge."""
    s.draw("white", box((-6.9, 6.9), (-3.8, 3.4), (0, 1.2)))
    s.draw(TINT, box((-7, 7), (-3.9, 3.4), (1.2, 1.5)))
    for y in (-2.6, -1.2, 0.2, 1.6):
        s.draw("slate", box((-6, 6), (y - 0.12, y + 0.12), (1.4, 1.55)))
    ring = tube([(0, 2.9 + a, 1.1 + b) for a, b in arc(0.9, -90, 180, 5)], 0.2, 4)
    s.draw("black", *(ring.at(x * 1.7) for x in range(-3, 4)))


def _fabric_solids(s: BodyModel, x: Pair, y: Pair, fold: Pair, height: float) -> None:
    """A raised fold to pinch, on a thin sheet."""
    s.solid((x[0] / 2, x[1] / 2), fold, (0.8, height))
    s.solid(x, y, (0, 0.8))


DRAWINGS = (
    *(cloth, handkerchief, sock, shirt, shorts, glove, hat),
    *(spray_bottle, soap_bottle, toothbrush, toothpaste, toilet_paper, comb),
    *(pen, book, pencil, stapler, ruler, notepad),
)
