"""Furniture that objects are put in. Lengths are in metres; the front faces -y.

Front walls are low, so that a camera 1.7 m up and 2.3 m away still sees a flat object inside.
"""

from itertools import pairwise

import numpy as np

from sbench_ros.core.catalogue import ReceptacleKind

from ._body_model import PALE, SHADE, TINT, BodyModel
from ._shapes import Mesh, Pair, arc, ball, box, disc, hull, tube

DOOR_SETBACK = 0.06
"""From the front of the footprint to the back of a hinged door: the leaf and its handle."""


def laundry_basket(s: BodyModel, kind: ReceptacleKind) -> None:
    """A woven basket with rounded corners and two handles, its rim dipping at the front."""
    x, y, floor = kind.width / 2 - 0.02, kind.depth / 2 - 0.02, kind.surface
    low, high = floor + 0.075, kind.height - 0.1
    plan: list[Pair] = []
    for turn, (sx, sy) in enumerate([(1, 1), (-1, 1), (-1, -1), (1, -1)]):
        corner = arc(0.1, 90 * turn, 90 * turn + 90, 3)
        plan += [(sx * (x - 0.1) + px, sy * (y - 0.1) + py) for px, py in corner]
    posts: list[Pair] = []
    for a, b in pairwise([*plan, plan[0]]):
        count = max(1, round(float(np.hypot(a[0] - b[0], a[1] - b[1])) / 0.085))
        posts += [(px, py) for px, py in np.linspace(a, b, count, endpoint=False)]
    rim = [(px, py, float(np.interp(py, (-y, -0.08), (low, high)))) for px, py in posts]
    s.draw("slate", hull([(px * 0.97, py * 0.97, z) for px, py in plan for z in (0, floor)]))
    s.draw(TINT, *(tube([(px, py, 0), (px, py, z)], 0.012, 4) for px, py, z in rim))
    s.draw(TINT, tube([*rim, rim[0]], 0.02, 6))
    for share in (0.1, 0.32, 0.54, 0.76):
        band = [(px, py, z * share) for px, py, z in rim]
        s.draw(TINT, tube([*band, band[0]], 0.018, 4))
    for side in (-1, 1):
        handle = [(side * x, 0.09 + a, high + b) for a, b in arc(0.085, 0, 180)]
        s.draw("walnut", tube(handle, 0.015, 6))
    _tray(s, (-x, x), (-y, y), (0, floor), low, high)


def cardboard_box(s: BodyModel, kind: ReceptacleKind) -> None:
    """An open carton with its flaps out and its front cut down."""
    x, y, floor = kind.width / 2 - 0.09, kind.depth / 2 - 0.03, kind.surface
    front, low, high = -y + 0.05, floor + 0.09, kind.height - 0.14
    s.draw(SHADE, box((-x, x), (front, y), (0, floor)))
    s.draw(PALE, box((-x, x), (front - 0.01, front), (0, low)))
    s.draw(PALE, box((-x, x), (y, y + 0.01), (0, high)))
    s.draw(TINT, _flap((-x, x), (y, high), (y + 0.02, kind.height)))
    s.draw(TINT, _flap((-x, x), (front - 0.01, low), (-kind.depth / 2, low - 0.07)))
    outline = [(front, 0), (y, 0), (y, high), (front + 0.16, high), (front, low)]
    for side in (-1, 1):
        s.draw(PALE, hull([(side * px, py, z) for px in (x, x + 0.01) for py, z in outline]))
        flap = _flap((front + 0.16, y), (-x, high), (-kind.width / 2, high + 0.08))
        s.draw(TINT, flap.turned(z=90).scaled(x=side))
    s.draw("white", box((0.12, 0.32), (front - 0.013, front), (0.03, 0.13)))
    s.draw("beige", box((-0.04, 0.04), (front - 0.013, front), (0, low)))
    for z in (0.06, 0.09):
        s.draw("black", box((0.14, 0.3), (front - 0.015, front), (z, z + 0.012)))
    _tray(s, (-x, x), (front, y), (0, floor), low, high)


def sink(s: BodyModel, kind: ReceptacleKind) -> None:
    """A shallow steel basin with a tap, on a cupboard."""
    x, y, floor = kind.width / 2, kind.depth / 2, kind.surface
    rim = (floor - 0.02, floor + 0.06)
    s.block(SHADE, (-x + 0.02, x - 0.02), (-y + 0.04, y), (0, floor - 0.04))
    s.block("slate", (-x + 0.01, x - 0.01), (-y + 0.01, y), (floor - 0.04, floor))
    s.block("silver", (-x, x), (-y, -y + 0.04), rim, 0.01)
    s.block("silver", (-x, x), (y - 0.13, y), rim, 0.01)
    s.draw("silver", disc(0.04, (floor, floor + 0.001)).at(y=0.05))
    s.draw("black", disc(0.026, (floor, floor + 0.002)).at(y=0.05))
    for side, paint in ((-1, "red"), (1, "blue")):
        s.block("silver", (side * (x - 0.11), side * x), (-y + 0.02, y - 0.02), rim, 0.01)
        s.draw(TINT, box((side * 0.008, side * (x - 0.03)), (-y + 0.02, -y + 0.04), (0.08, 0.76)))
        s.draw("charcoal", box((side * 0.05, side * 0.07), (-y, -y + 0.02), (0.52, 0.68)))
        s.draw("steel", disc(0.022, (0, 0.05), 8).at(side * 0.14, y - 0.06, rim[1]))
        s.draw(paint, disc(0.032, (0.05, 0.07), 8).at(side * 0.14, y - 0.06, rim[1]))
    bend = [(0.0, y - 0.14 + a, kind.height - 0.1 + b) for a, b in arc(0.08, 0, 180)]
    s.draw("steel", tube([(0, y - 0.06, rim[1]), *bend], 0.02))


def cabinet(s: BodyModel, door: BodyModel, kind: ReceptacleKind) -> None:
    """A wooden cupboard on feet, with one panelled door."""
    x, y = kind.width / 2, kind.depth / 2
    front, top = -y + DOOR_SETBACK, kind.surface + kind.clearance
    _carcass(s, kind, (0.12, top + 0.02), 0.025, PALE)
    s.draw(SHADE, box((-x, x), (front - 0.04, y), (top + 0.02, kind.height), 0.01))
    s.block(PALE, (-x + 0.025, x - 0.025), (front, y - 0.02), (0.44, 0.47))
    for px in (-x + 0.04, x - 0.04):
        for py in (front + 0.04, y - 0.04):
            s.draw(SHADE, disc(0.03, (0, 0.12), 8).at(px, py))
    door.block(TINT, (-x, x - 0.024), (front - 0.022, front), (0.12, top + 0.018))
    for z in ((0.2, 0.62), (0.7, top - 0.06)):
        door.draw(SHADE, box((-x + 0.07, x - 0.12), (front - 0.025, front - 0.01), z))
        inset = (z[0] + 0.03, z[1] - 0.03)
        door.draw(TINT, box((-x + 0.1, x - 0.15), (front - 0.032, front - 0.01), inset))
    door.handle("yellow", ball(0.02, sides=8).at(x - 0.07, front - 0.04, 0.86), is_round=True)


def fridge(s: BodyModel, door: BodyModel, kind: ReceptacleKind) -> None:
    """A fridge above a freezer, which does not open."""
    x, y = kind.width / 2, kind.depth / 2
    front, upper = -y + DOOR_SETBACK, kind.surface + kind.clearance
    _carcass(s, kind, (0.58, kind.height), 0.03, "glass")
    s.block("glass", (-x + 0.03, x - 0.03), (front, y - 0.02), (upper, upper + 0.015))
    s.block("charcoal", (-x + 0.005, x - 0.005), (front, y), (0, 0.58))
    s.draw(TINT, box((-x, x), (front + 0.01, y), (0.04, 0.58)))
    s.draw(TINT, box((-x, x - 0.024), (front - 0.03, front), (0.05, 0.56), 0.01))
    s.handle("charcoal", box((x - 0.1, x - 0.07), (-y, front), (0.26, 0.5)))
    s.draw("white", box((-x + 0.04, x - 0.04), (front + 0.01, y - 0.03), (0.62, 0.75)))
    door.block(TINT, (-x, x - 0.024), (front - 0.03, front), (0.58, kind.height), 0.01)
    door.handle("charcoal", box((x - 0.1, x - 0.07), (-y, front - 0.01), (0.68, 1.12)))
    door.draw("black", box((-0.19, 0.01), (front - 0.034, front - 0.01), (0.98, 1.28)))
    door.draw("glass", box((-0.16, -0.02), (front - 0.037, front - 0.01), (1.2, 1.25)))


def drawer(s: BodyModel, tray: BodyModel, kind: ReceptacleKind) -> None:
    """A chest of drawers, of which the second from the top opens.

    A drawer front as tall as the tallest object would hide the rest from the camera. So the front
    is low, and the false front above it is not solid: tall objects slide through it.
    """
    x, y, floor = kind.width / 2, kind.depth / 2, kind.surface
    front, top = -y + 0.04, floor + kind.clearance
    inner = (-x + 0.03, x - 0.03)
    s.block(TINT, (-x, x), (front - 0.03, y), (top, kind.height), 0.008)
    s.block("walnut", inner, (front, y), (0, floor - 0.12))
    s.block(SHADE, inner, (y - 0.02, y), (floor - 0.12, top))
    s.draw("walnut", box(inner, (front, front + 0.004), (floor + 0.07, top)))
    for side in (-1, 1):
        s.block(SHADE, (side * (x - 0.03), side * x), (front - 0.02, y), (0, top))
    moving = (floor - 0.13, floor + 0.075)
    for part, z in ((s, (0.07, 0.285)), (s, (0.3, 0.515)), (tray, moving), (s, (0.75, 0.95))):
        part.draw(TINT, box(inner, (front - 0.02, front), z))
        middle = (z[0] + z[1]) / 2
        level = (middle - 0.012, middle + 0.012)
        for mid in (-0.24, 0.24):
            part.handle("charcoal", box((mid - 0.07, mid + 0.07), (-y, front - 0.02), level))
    tray.solid(inner, (front - 0.02, front), moving)
    tray.block("oak", (-x + 0.04, x - 0.04), (front, y - 0.03), (floor - 0.05, floor))
    wall = (floor - 0.05, floor + 0.065)
    tray.block(PALE, (-x + 0.04, x - 0.04), (y - 0.045, y - 0.03), wall)
    for side in (-1, 1):
        tray.block(PALE, (side * (x - 0.047), side * (x - 0.033)), (front, y - 0.03), wall)


def _carcass(s: BodyModel, kind: ReceptacleKind, z: Pair, wall: float, board: str) -> None:
    """The five walls behind a hinged door, and the board that objects stand on."""
    x, y = kind.width / 2, kind.depth / 2
    inner, deep = (-x + wall, x - wall), (-y + DOOR_SETBACK, y)
    for side in (-1, 1):
        s.block(TINT, (side * (x - wall), side * x), deep, z)
    s.block(TINT, inner, deep, (z[0], z[0] + 0.02))
    s.block(TINT, inner, deep, (z[1] - 0.02, z[1]))
    s.block(PALE, inner, (y - 0.02, y), (z[0] + 0.02, z[1] - 0.02))
    s.block(board, inner, (deep[0], y - 0.02), (kind.surface - 0.04, kind.surface))


def _tray(s: BodyModel, x: Pair, y: Pair, floor: Pair, front: float, sides: float) -> None:
    """The solid floor and four walls of an open container."""
    s.solid(x, y, floor)
    s.solid(x, (y[0] - 0.01, y[0] + 0.01), (0, front))
    s.solid(x, (y[1] - 0.01, y[1] + 0.01), (0, sides))
    for edge in x:
        s.solid((edge - 0.01, edge + 0.01), y, (0, sides))


def _flap(x: Pair, root: Pair, tip: Pair) -> Mesh:
    """A thin sheet between two (y, z) edges."""
    return hull([(px, y, z - sag) for px in x for y, z in (root, tip) for sag in (0, 0.012)])
