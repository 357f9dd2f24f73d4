"""Draw the catalogue's pictures: MUJOCO_GL=osmesa python tools/draw_catalogue.py."""

import argparse
from collections.abc import Sequence
from math import pi
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sbench_ros.core.catalogue import OBJECT_KINDS, RECEPTACLE_KINDS, ObjectKind
from sbench_ros.world.houses.models import (
    ARM_HOME,
    ROBOT_PREFIX,
    add_furniture,
    add_object,
    add_robot,
)

FRAME = (640, 368)
FLOOR, WALL, BACKDROP = (0.67, 0.61, 0.53, 1), (0.9, 0.87, 0.8, 1), (0.6, 0.7, 0.74, 1)


def scene_spec(floor: Sequence[float] = FLOOR) -> mujoco.MjSpec:
    """An empty floor, lit like the house."""
    spec = mujoco.MjSpec()
    spec.visual.headlight.ambient = [0.45] * 3
    spec.visual.headlight.diffuse = [0.5] * 3
    spec.visual.headlight.specular = [0] * 3
    spec.visual.global_.offwidth = spec.visual.global_.offheight = 1024
    spec.visual.quality.offsamples = 0
    spec.visual.map.znear, spec.stat.extent = 0.01, 1
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[20, 20, 1], rgba=floor)
    return spec


def posed(spec: mujoco.MjSpec) -> mujoco.MjData:
    """Compile `spec`, with doors open and the arm at home."""
    model = spec.compile()
    data = mujoco.MjData(model)
    for index in range(model.njnt):
        joint = model.joint(index)
        if joint.name.endswith("_door") or "finger" in joint.name:
            data.joint(index).qpos = joint.range[1]
        elif "fr3_joint" in joint.name:
            data.joint(index).qpos = ARM_HOME[int(joint.name[-1]) - 1]
    mujoco.mj_forward(model, data)
    return data


def shoot(
    data: mujoco.MjData, camera: str | mujoco.MjvCamera, size: tuple[int, int]
) -> Image.Image:
    """One frame."""
    with mujoco.Renderer(data.model, size[1], size[0]) as renderer:
        renderer.update_scene(data, camera)
        return Image.fromarray(renderer.render())


def portrait(
    spec: mujoco.MjSpec, label: str, height: float, distance: float, size: tuple[int, int]
) -> Image.Image:
    """A labelled three-quarter view of what stands at the origin."""
    camera = mujoco.MjvCamera()
    camera.lookat, camera.distance = [0, 0, height * 0.42], distance
    camera.azimuth, camera.elevation = 105, -33
    spec.visual.global_.fovy = 30
    # Drawn large and reduced, for smooth edges.
    image = shoot(posed(spec), camera, (2 * size[0], 2 * size[1])).reduce(2)
    ImageDraw.Draw(image).text((6, size[1] - 20), label, "black", ImageFont.load_default(14))
    return image


def object_portrait(kind: ObjectKind) -> Image.Image:
    """An object, scaled to fill its tile."""
    spec = scene_spec(BACKDROP)
    add_object(spec, "object", kind.name, kind.color)
    distance = 0.1 + 3.6 * float(np.linalg.norm(kind.half_size))
    return portrait(spec, kind.name, 2 * kind.half_size[2], distance, (170, 140))


def objects() -> Image.Image:
    """Every object, one group a row."""
    rows: dict[str, list[Image.Image]] = {}
    for kind in OBJECT_KINDS.values():
        rows.setdefault(kind.group, []).append(object_portrait(kind))
    return sheet(list(rows.values()))


def furniture() -> Image.Image:
    """Every receptacle and the robot, at one scale."""
    tiles = []
    for kind in RECEPTACLE_KINDS.values():
        spec = scene_spec()
        add_furniture(spec, "piece", kind.name, kind.color, (0, 0), 0)
        tiles.append(portrait(spec, kind.name, kind.height, 4.4, (240, 220)))
    spec = scene_spec()
    add_robot(spec)
    tiles.append(portrait(spec, "robot", 2.1, 4.4, (240, 220)))
    return sheet([tiles[i : i + 5] for i in range(0, len(tiles), 5)])


def robot_view(receptacle: str, kinds: Sequence[str], held: str) -> list[Image.Image]:
    """The exo and wrist frames of a robot that holds an object, 0.9 m from a receptacle."""
    spec, piece = scene_spec(), RECEPTACLE_KINDS[receptacle]
    add_robot(spec)
    centre = 0.9 + piece.depth / 2
    add_furniture(spec, "piece", piece.name, piece.color, (centre, 0), -pi / 2)
    spec.worldbody.add_geom(
        type=mujoco.mjtGeom.mjGEOM_BOX, pos=[1 + piece.depth, 0, 0], size=[0.1, 9, 3], rgba=WALL
    )
    for kind in (*kinds, held):
        add_object(spec, kind, kind, OBJECT_KINDS[kind].color)
    data = posed(spec)
    region, (half_x, half_y, half_z) = data.site("piece_region"), spec.site("piece_region").size
    for i, kind in enumerate(kinds):
        offset = [(-1) ** i * half_y / 2, half_x * (1 - 2 * (i + 1) / (len(kinds) + 1)), -half_z]
        data.joint(kind).qpos = [*region.xpos + offset, 1, 0, 0, -1]
    hang = [0, 0, 2 * OBJECT_KINDS[held].half_size[2] - 0.02]
    data.joint(held).qpos[:3] = data.site(f"{ROBOT_PREFIX}grasp_site").xpos - hang
    mujoco.mj_forward(data.model, data)
    return [shoot(data, ROBOT_PREFIX + name, FRAME) for name in ("exo_camera_1", "wrist_camera")]


def cameras() -> Image.Image:
    """What the robot sees at the countertop."""
    kinds = [
        "bread",
        "knife",
        "spray bottle",
        "tomato",
        "bowl",
        "fork",
        "mug",
        "cloth",
        "book",
        "egg",
    ]
    return sheet([robot_view("countertop", kinds, "apple")])


def sheet(rows: Sequence[Sequence[Image.Image]]) -> Image.Image:
    """Tiles of one size in a grid, with white gutters."""
    width, height = (side + 2 for side in rows[0][0].size)
    image = Image.new("RGB", (width * max(map(len, rows)) - 2, height * len(rows) - 2), "white")
    for y, row in enumerate(rows):
        for x, tile in enumerate(row):
            image.paste(tile, (x * width, y * height))
    return image


def main() -> None:
    """Write the pictures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)
    for draw in (objects, furniture, cameras):
        draw().save(out / f"catalogue-{draw.__name__}.png", optimize=True)


if __name__ == "__main__":
    main()
