"""Draws an episode's house from above, with its objects where the context starts.

    python tools/draw_house.py EPISODE_FILE OUT.jpg

Without arguments it draws docs/images/house.jpg: an example's house, and a view of each room.
"""

import argparse
import math
import os
from pathlib import Path

os.environ.setdefault("MUJOCO_GL", "osmesa")

import mujoco
import numpy as np
from PIL import Image, ImageOps

from sbench_ros.core.errors import InputError
from sbench_ros.core.perception import EXO
from sbench_ros.episodes.suite import load_suite
from sbench_ros.world.backends.loading import UNSEEN_GROUP
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import points_of
from sbench_ros.world.houses.home.rooms import UPPER
from sbench_ros.world.layout import HOME
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.simulation import Simulation
from sbench_ros.world.state import Edit

ROOT = Path(__file__).parents[1]
TILE = (480, 276)
ABOVE = (3 * TILE[0], 440)
FIELD, DOWNWARD = 16, 66  # Degrees.
LOWEST_CEILING = 2.0  # m


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("episode", nargs="?", type=Path, metavar="EPISODE_FILE")
    parser.add_argument("out", nargs="?", type=Path, metavar="OUT.jpg")
    arguments = parser.parse_args()
    if arguments.episode is None:
        draw_example()
        return
    if arguments.out is None:
        parser.error("name the image to write")
    try:
        episode = load_suite([arguments.episode])[0]
    except InputError as error:
        parser.error(str(error))
    simulation = Simulation(episode.scene_spec, WorldSettings())
    simulation.apply(*episode.context.start)
    overview(simulation).save(arguments.out, quality=90)


def overview(simulation: Simulation, width: int = 2000) -> Image.Image:
    """The whole house on white, with the walls that would hide a room cut down or left out.

    It changes the model, so the simulation is of no use for frames afterwards.
    """
    model, data = simulation.backend.model, simulation.backend.data
    house = Box.spanning([room.bounds for room in simulation.scene_spec.layout.rooms])
    _open_up(simulation, house)
    half_x, half_y = house.half_size
    half_width, half_height = 1.12 * half_x + 0.5, half_y + 2.0
    size = 2 * width, 2 * round(width * half_height / half_width)
    camera = mujoco.MjvCamera()
    camera.lookat, camera.azimuth, camera.elevation = (*house.centre, 0.6), 90, -DOWNWARD
    camera.distance = half_height / math.tan(math.radians(FIELD / 2))
    model.vis.global_.offwidth, model.vis.global_.offheight = size
    model.vis.global_.fovy = FIELD
    model.vis.map.znear, model.vis.map.zfar = (
        np.array([0.4, 2]) * camera.distance / model.stat.extent
    )
    model.vis.headlight.ambient, model.vis.headlight.diffuse = (0.55,) * 3, (0.3,) * 3
    with mujoco.Renderer(model, size[1], size[0]) as renderer:
        renderer.update_scene(data, camera)
        pixels = renderer.render()
    is_empty = ~pixels.any(axis=2)
    pixels[is_empty] = 255
    image = Image.fromarray(pixels).crop(Image.fromarray(~is_empty).getbbox())
    return ImageOps.expand(image, width // 40, "white").reduce(2)


def _open_up(simulation: Simulation, house: Box) -> None:
    """In a home, only a far wall with no room behind it keeps its height. No ceiling stays."""
    model, layout = simulation.backend.model, simulation.scene_spec.layout
    if layout.plan != HOME:
        is_near = simulation.backend.data.geom_xpos[:, 1] < house.y_min
        model.geom_group[is_near] = UNSEEN_GROUP
        for geom in range(model.ngeom) if layout.scene else ():
            if points_of(model, simulation.backend.data, geom)[:, 2].min() > LOWEST_CEILING:
                model.geom_group[geom] = UNSEEN_GROUP
        return
    kept = {
        f"wall_{index}_0{UPPER}"
        for index, room in enumerate(layout.rooms)
        for beyond in [
            Box.around(
                room.bounds.centre[0], room.bounds.y_max + 1, room.bounds.half_size[0] - 0.1, 0.9
            )
        ]
        if not any(beyond.overlaps(other.bounds) for other in layout.rooms)
    }
    for geom in map(model.geom, range(model.ngeom)):
        if geom.name.endswith(UPPER) and geom.name not in kept:
            geom.group = UNSEEN_GROUP


def draw_example() -> None:
    (episode,) = load_suite([ROOT / "examples" / "tidy-b.yaml"])
    layout, simulation = episode.scene_spec.layout, Simulation(episode.scene_spec, WorldSettings())
    simulation.apply(*episode.context.start)
    simulation.apply(Edit("put", "potato", "desk in bedroom"))
    sheet = Image.new("RGB", (ABOVE[0], ABOVE[1] + TILE[1]))
    for index, name in enumerate(
        ("countertop in kitchen", "sofa in living room", "desk in bedroom")
    ):
        simulation.apply(Edit("drive", pose=layout.receptacle_named[name].stand))
        view = Image.fromarray(simulation.backend.pixels(EXO)).resize(
            TILE, Image.Resampling.LANCZOS
        )
        sheet.paste(view, (index * TILE[0], ABOVE[1]))
    simulation.backend.close()
    simulation.apply(Edit("hold", "cloth 1"), Edit("drive", pose=layout.rooms[1].pose))
    sheet.paste(from_above(simulation), (0, 0))
    sheet.save(ROOT / "docs" / "images" / "house.jpg", quality=88)


def from_above(simulation: Simulation) -> Image.Image:
    model, data = simulation.backend.model, simulation.backend.data
    near_walls = data.geom_xpos[:, 1] < -0.9
    model.geom_group[near_walls] = 5
    width, height = (2 * side for side in ABOVE)
    model.vis.global_.offwidth, model.vis.global_.offheight = width, height
    model.vis.global_.fovy, model.vis.map.zfar = 20, 20
    camera = mujoco.MjvCamera()
    camera.lookat = (simulation.scene_spec.layout.rooms[-1].bounds.x_max / 2, 1.0, 1.05)
    camera.azimuth, camera.elevation, camera.distance = 90, -33, 13.6
    with mujoco.Renderer(model, height, width) as renderer:
        renderer.update_scene(data, camera)
        return Image.fromarray(renderer.render()).resize(ABOVE, Image.Resampling.LANCZOS)


if __name__ == "__main__":
    main()
