"""Furniture that objects are put on. Lengths are in metres; the front faces -y."""

from itertools import product

from sbench_ros.core.catalogue import ReceptacleKind

from ._body_model import PALE, SHADE, TINT, BodyModel
from ._shapes import Pair, ball, box, disc, lathe, tube


def countertop(s: BodyModel, kind: ReceptacleKind) -> None:
    """A run of kitchen units, one of them an oven, under a stone top."""
    x, y, top = kind.width / 2, kind.depth / 2, kind.surface
    front = -y + 0.05
    s.block("slate", (-x, x), (-y, y), (top - 0.05, top))
    s.block(SHADE, (-x + 0.02, x - 0.02), (front, y), (0.1, top - 0.05))
    s.block("charcoal", (-x + 0.04, x - 0.04), (front + 0.05, y), (0, 0.1))
    for i in range(10):
        left = -x + i * kind.width / 10
        s.draw(PALE, box((left + 0.004, left + 0.196), (y - 0.02, y), (top, kind.height)))
    face, grip = (front - 0.02, front), (front - 0.045, front - 0.02)
    for mid in (-0.735, -0.245, 0.735):
        span = (mid - 0.235, mid + 0.235)
        s.draw(TINT, box(span, face, (0.12, 0.66)), box(span, face, (0.68, 0.83)))
        for z in (0.57, 0.74):
            s.draw("charcoal", box((mid - 0.08, mid + 0.08), grip, (z, z + 0.02)))
    s.draw("silver", box((0.01, 0.48), face, (0.12, 0.83)), box((0.05, 0.44), grip, (0.64, 0.66)))
    s.draw("black", box((0.06, 0.43), (front - 0.025, front), (0.2, 0.58)))
    knob = disc(0.022, (0, 0.04), 8).turned(x=90)
    s.draw("black", *(knob.at(0.095 + 0.1 * i, front, 0.75) for i in range(4)))


def dining_table(s: BodyModel, kind: ReceptacleKind) -> None:
    """A table with two chairs pushed in from the far side."""
    x, y, top = kind.width / 2, kind.depth / 2, kind.surface
    back = y - 0.14
    s.block(SHADE, (-x, x), (-y, back), (top - 0.05, top), 0.008)
    s.draw(TINT, box((-x + 0.07, x - 0.07), (-y + 0.07, back - 0.07), (top - 0.13, top - 0.05)))
    _legs(s, TINT, (-x + 0.08, x - 0.08), (-y + 0.08, back - 0.08), top - 0.05, 0.035)
    for mid in (-0.36, 0.36):
        span, rail = (mid - 0.21, mid + 0.21), (y - 0.04, y)
        s.draw("oak", box(span, (y - 0.44, y), (0.42, 0.46)))
        s.draw("oak", box(span, rail, (kind.height - 0.08, kind.height)))
        s.solid(span, rail, (0, kind.height))
        for post in (mid - 0.19, mid + 0.19):
            s.draw("oak", box((post - 0.02, post + 0.02), rail, (0, kind.height - 0.08)))
            s.draw("oak", box((post - 0.02, post + 0.02), (y - 0.44, y - 0.4), (0, 0.42)))
        for slat in (mid - 0.09, mid, mid + 0.09):
            s.draw("oak", box((slat - 0.015, slat + 0.015), rail, (0.46, kind.height - 0.08)))


def coffee_table(s: BodyModel, kind: ReceptacleKind) -> None:
    """A low table with an inlaid top and a rack beneath."""
    x, y, top = kind.width / 2, kind.depth / 2, kind.surface
    s.draw(TINT, box((-x, x), (-y, y), (top - 0.05, top - 0.002), 0.012))
    s.draw("slate", box((-x + 0.05, x - 0.05), (-y + 0.05, y - 0.05), (top - 0.02, top)))
    s.solid((-x, x), (-y, y), (top - 0.05, top))
    s.draw(TINT, box((-x + 0.05, x - 0.05), (-y + 0.05, y - 0.05), (0.11, 0.13)))
    _legs(s, "charcoal", (-x + 0.05, x - 0.05), (-y + 0.05, y - 0.05), top - 0.05, 0.02)


def side_table(s: BodyModel, kind: ReceptacleKind) -> None:
    """A small table with a lamp at one end."""
    x, y, top = kind.width / 2, kind.depth / 2, kind.surface
    s.draw("walnut", box((-x, x), (-y, y), (top - 0.04, top), 0.01))
    s.solid((-x, x), (-y, y), (top - 0.12, top))
    s.draw(TINT, box((-x + 0.03, x - 0.03), (-y + 0.03, y - 0.03), (top - 0.12, top - 0.04)))
    _legs(s, TINT, (-x + 0.05, x - 0.05), (-y + 0.05, y - 0.05), top - 0.04, 0.025)
    lamp = (x - 0.1, 0.12, top)
    rise = kind.height - top
    s.draw("silver", lathe([(0.07, 0), (0.06, 0.02), (0.012, 0.04), (0.012, 0.31)]).at(*lamp))
    s.draw("cream", lathe([(0, 0.3), (0.1, 0.3), (0.055, rise), (0, rise)]).at(*lamp))
    s.solid((x - 0.17, x - 0.03), (0.05, 0.19), (top, kind.height))


def desk(s: BodyModel, kind: ReceptacleKind) -> None:
    """A pedestal desk with a computer screen at the back."""
    x, y, top = kind.width / 2, kind.depth / 2, kind.surface
    s.block(TINT, (-x, x), (-y, y), (top - 0.04, top))
    s.block(SHADE, (-x + 0.02, -x + 0.06), (-y + 0.03, y), (0, top - 0.04))
    s.block(SHADE, (x - 0.44, x - 0.02), (-y + 0.05, y), (0, top - 0.04))
    s.draw(SHADE, box((-x + 0.06, x - 0.44), (y - 0.04, y - 0.02), (0.3, top - 0.04)))
    for z in (0.04, 0.26, 0.48):
        s.draw(PALE, box((x - 0.43, x - 0.03), (-y + 0.03, -y + 0.05), (z, z + 0.2)))
        s.draw("black", box((x - 0.3, x - 0.16), (-y + 0.01, -y + 0.03), (z + 0.12, z + 0.14)))
    s.block("black", (-0.32, 0.32), (y - 0.1, y - 0.07), (top + 0.11, kind.height))
    s.draw("glass", box((-0.3, 0.3), (y - 0.104, y - 0.1), (top + 0.135, kind.height - 0.02)))
    s.draw("black", box((-0.03, 0.03), (y - 0.07, y - 0.05), (top, top + 0.2)))
    s.draw("black", box((-0.13, 0.13), (y - 0.15, y - 0.02), (top, top + 0.012)))


def sofa(s: BodyModel, kind: ReceptacleKind) -> None:
    """A three-seater with arms."""
    x, y, top = kind.width / 2, kind.depth / 2, kind.surface
    inner = x - 0.2
    s.draw(SHADE, box((-inner, inner), (-y + 0.02, y), (0.08, 0.31)))
    s.block(SHADE, (-x + 0.05, x - 0.05), (y - 0.14, y), (0.08, kind.height - 0.06), 0.04)
    s.solid((-inner, inner), (-y, y), (0.08, top))
    s.solid((-inner, inner), (y - 0.27, y), (top, kind.height))
    for side in (-1, 1):
        s.block(TINT, (side * inner, side * x), (-y, y - 0.02), (0.08, 0.66), 0.05)
    for i in range(3):
        span = (inner * (2 * i / 3 - 1), inner * (2 * (i + 1) / 3 - 1))
        s.draw(TINT, box(span, (-y, y - 0.14), (0.3, top), 0.02))
        s.draw(TINT, box(span, (y - 0.27, y - 0.08), (top - 0.02, kind.height), 0.05))
    _legs(s, "walnut", (-x + 0.1, x - 0.1), (-y + 0.07, y - 0.07), 0.08, 0.03)


def bed(s: BodyModel, kind: ReceptacleKind) -> None:
    """A single bed along the wall, its head on the left."""
    x, y, top = kind.width / 2, kind.depth / 2, kind.surface
    s.block("oak", (-x, -x + 0.06), (-y, y), (0, kind.height), 0.015)
    s.block("oak", (x - 0.05, x), (-y, y), (0, top + 0.06), 0.015)
    s.draw("oak", box((-x + 0.06, x - 0.05), (-y + 0.02, y - 0.02), (0.16, 0.3)))
    s.draw("white", box((-x + 0.06, 0), (-y + 0.03, y - 0.03), (0.3, top - 0.02), 0.03))
    s.draw(PALE, box((-0.5, x - 0.05), (-y + 0.005, y - 0.005), (0.25, top), 0.03))
    s.draw(TINT, box((-0.58, -0.43), (-y, y), (0.25, top + 0.008), 0.03))
    s.draw("white", box((-0.93, -0.6), (-0.32, 0.32), (top - 0.04, top + 0.11), 0.055))
    s.solid((-x, x), (-y, y), (0.16, top))


def shelf(s: BodyModel, kind: ReceptacleKind) -> None:
    """An open bookcase. Only the middle board is free; plants stand on the others."""
    x, y, top = kind.width / 2, kind.depth / 2, kind.surface
    for side in (-1, 1):
        s.block(TINT, (side * (x - 0.03), side * x), (-y, y), (0, kind.height))
    s.block(SHADE, (-x + 0.03, x - 0.03), (y - 0.02, y), (0, kind.height))
    upper = top + kind.clearance + 0.04
    for level in (0.08, 0.44, top, upper, kind.height):
        s.block("oak", (-x + 0.03, x - 0.03), (-y, y - 0.02), (level - 0.04, level))
    # No books: they would be taken for the catalogue's.
    pot = lathe([(0.045, 0), (0.065, 0.1), (0, 0.1)], 8)
    for mid, level in ((-0.35, upper), (0.35, 0.44)):
        s.draw("white", pot.at(mid, -0.12, level))
        for dx, dy in ((-0.08, 0), (0.08, 0), (0, -0.06), (0, 0.06)):
            path = [(0, 0, 0.09), (dx * 0.5, dy * 0.5, 0.18), (dx * 1.3, dy * 1.3, 0.26)]
            s.draw("leaf", tube(path, (0.01, 0.028, 0.003), 5).at(mid, -0.12, level))
        s.draw("leaf", ball(0.04, sides=6).at(mid, -0.12, level + 0.12))


def _legs(s: BodyModel, paint: str, xs: Pair, ys: Pair, height: float, half: float) -> None:
    for x, y in product(xs, ys):
        s.block(paint, (x - half, x + half), (y - half, y + half), (0, height))
