"""Writes scenes with the conventions of MolmoSpaces' house builder. Assets have y up and face +z."""

import hashlib
import json
import math
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

ITHOR = Path(__file__).parents[3] / "shared/data/ithor/FloorPlan1_physics.xml"
needs_ithor = pytest.mark.skipif(
    not ITHOR.exists(), reason="no ../shared/data/ithor/ beside the checkout"
)

_SOFT = 'group="4" friction="0.9 0.9 0.001" solref="0.025 1" solimp="0.998 0.998 0.001"'
_HEAD = f"""
<compiler autolimits="true" boundmass="0" balanceinertia="true" angle="radian"/>
<option gravity="0 0 -9.8" impratio="10" integrator="implicitfast" cone="elliptic"
  jacobian="sparse" noslip_iterations="4"><flag multiccd="enable"/></option>
<default>
  <site type="box" group="5"/>
  <default class="visual"><geom contype="0" conaffinity="0" group="0" mass="1e-8"/></default>
  <default class="structural"><geom contype="8" conaffinity="15" density="500" {_SOFT}/></default>
  <default class="dynamic"><geom conaffinity="15" density="500" {_SOFT}/></default>
  <default class="articulable"><geom contype="0" conaffinity="7" density="500" {_SOFT}/></default>
</default>
"""
_FACES = "0 1 3 0 3 2 4 6 7 4 7 5 0 4 5 0 5 1 2 3 7 2 7 6 0 2 6 0 6 4 1 5 7 1 7 3"
_FREE = '<joint type="free" damping="0.001" frictionloss="0.001"/>'


def words(values):
    return " ".join(f"{value:.6g}" for value in values)


def box(pos, size, shape="box"):
    """A solid that is not drawn, and a drawing that is not solid."""
    geom = f'type="{shape}" pos="{words(pos)}" size="{words(size)}"'
    return f'<geom class="SOLID" {geom}/><geom class="visual" material="paint" {geom}/>'


def site(y, half_x, half_z, x=0.0):
    return f'<site pos="{x} {y + 0.04} 0" size="{half_x} 0.04 {half_z}"/>'


def part(number, content, joint="", attributes=""):
    joint = f'<joint name="STEM_{number}_ROOM_joint" {joint}/>' if joint else ""
    return f'<body name="STEM_{number}_ROOM" {attributes}>{joint}{content}</body>'


def thing(half=0.03):
    return part(1, box((0, half, 0), (half, half, half)))


def table(half_x=0.6, half_z=0.4):
    """Its top is 0.7 m high."""
    legs = [box((x, 0.33, 0), (0.02, 0.33, half_z)) for x in (0.02 - half_x, half_x - 0.02)]
    top = box((0, 0.68, 0), (half_x, 0.02, half_z)) + site(0.7, half_x - 0.02, half_z - 0.02)
    return "".join(legs) + part(1, top)


def carcass(height=0.8, half=0.3, bottom=True):
    """Open at the front. Its bottom board is 0.1 m high."""
    sides = [box((x, height / 2, 0), (0.01, height / 2, half)) for x in (-half, half)]
    back = box((0, height / 2, -half), (half, height / 2, 0.01))
    top = box((0, height - 0.01, 0), (half, 0.01, half))
    return "".join([*sides, back, top, box((0, 0.05, 0), (half, 0.05, half)) * bottom])


def door(joint='axis="0 1 0" range="-1.57 0"', height=0.8, opened=0.0, bottom=0.0, number=1):
    """Of a carcass. As in the builder, one that starts open is turned, and `ref` says how far."""
    panel = box((0.3, (height + bottom) / 2, 0), (0.3, (height - bottom) / 2 - 0.003, 0.01))
    pose = f'pos="-0.3 0 0.315" euler="0 {opened} 0"'
    return part(number, panel, joint and f'{joint} ref="{opened}"', pose)


def drawer(inside="", joint='type="slide" axis="0 0 1" range="0 0.4"', height=0.8, number=1):
    """Of a carcass. Its tray is 0.14 m high."""
    front = box((0, height / 2, 0.315), (0.3, height / 2 - 0.003, 0.01))
    return part(number, box((0, 0.13, 0), (0.28, 0.01, 0.28)) + front + inside, joint)


def tray(half=0.12, height=0.1):
    walls = [box((x, height / 2, 0), (0.004, height / 2, half)) for x in (-half, half)]
    walls += [box((0, height / 2, z), (half, height / 2, 0.004)) for z in (-half, half)]
    return "".join(walls) + box((0, 0.005, 0), (half, 0.005, half)) + site(0.01, 0.1, 0.1)


def lid(opened=0.0):
    """Of a tray."""
    joint = f'axis="1 0 0" range="-2 0" ref="{opened}"'
    pose = f'pos="0 0.105 -0.12" euler="{opened} 0 0"'
    return part(1, box((0, 0, 0.12), (0.12, 0.004, 0.12)), joint, pose)


class House:
    def __init__(self, folder):
        self.path = folder / "val_7.xml"
        self.objects, self.extra = {}, ""
        self._meshes, self._bodies, self._counts = [], [], Counter()

    def room(self, number, x, y, side=4.0):
        for name, height in ((f"room_{number}", 0.0), (f"ceiling_{number}", 2.6)):
            geom = self._slab((x, x + side), (y, y + side), (height - 0.005, height), "visual")
            self._bodies.append(f'<body name="{name}">{geom}</body>')
        return self

    def wall(self, xs, ys):
        geoms = [self._slab(xs, ys, (0, 2.6), kind) for kind in ("visual", "structural")]
        self._bodies.append(f'<body name="wall_2_{len(self._bodies)}">{"".join(geoms)}</body>')

    def add(
        self, category, content, pos, *, loose=False, yaw=0.0, lemma=None, listed=True, asset=None
    ):
        """Returns the body's name. With no `yaw`, it faces -y."""
        digest = asset or hashlib.md5(category.encode()).hexdigest()
        self._counts[digest] += 1
        stem = f"{lemma or category.lower()}_{digest}_{self._counts[digest]}"
        solid = "dynamic" if loose else "articulable" if "<joint" in content else "structural"
        content = content.replace("STEM", stem).replace("ROOM", "2").replace("SOLID", solid)
        turn = Rotation.from_euler("xz", (math.pi / 2, yaw)).as_quat(scalar_first=True)
        name, pose = f"{stem}_0_2", f'pos="{words(pos)}" quat="{words(turn)}"'
        self._bodies.append(
            f'<frame><body name="{name}" {pose}>{_FREE * loose}{content}</body></frame>'
        )
        if listed:
            self.objects[name] = {"category": category, "is_static": not loose, "room_id": 2}
        return name

    def write(self):
        Image.new("RGB", (8, 8), (30, 160, 50)).save(self.path.with_name("paint.png"))
        self.path.write_text(f"""<mujoco>{_HEAD}
            <asset><texture name="paint" type="2d" file="paint.png"/>
              <material name="paint" texture="paint"/>{"".join(self._meshes)}</asset>
            <worldbody><geom name="floor" class="structural" type="plane" size="0 0 0.01"/>
              {"".join(self._bodies)}</worldbody>{self.extra}</mujoco>""")
        metadata = json.dumps({"objects": self.objects})
        self.path.with_name("val_7_metadata.json").write_text(metadata)
        return self.path

    def _slab(self, xs, ys, zs, kind):
        name = f"mesh_{len(self._meshes)}"
        corners = words(value for x in xs for z in zs for y in ys for value in (x, z, y))
        self._meshes.append(
            f'<mesh name="{name}" scale="1 1 -1" vertex="{corners}" face="{_FACES}"/>'
        )
        return f'<geom class="{kind}" type="mesh" mesh="{name}" quat="1 1 0 0"/>'


def one_room(folder):
    """From (0, 0) to (4, 4), with a dining table at (1, 1)."""
    house = House(folder).room(2, 0, 0)
    house.add("DiningTable", table(), (1, 1, 0), loose=True)
    return house
