"""Draws docs/images/house.jpg: an example's house from above, and the robot's view of each room."""

import os
from pathlib import Path

os.environ.setdefault("MUJOCO_GL", "osmesa")

import mujoco
from PIL import Image

from sbench_ros.core.perception import EXO
from sbench_ros.episodes.suite import load_suite
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.simulation import Simulation
from sbench_ros.world.state import Edit

ROOT = Path(__file__).parents[1]
TILE = (480, 276)
ABOVE = (3 * TILE[0], 440)


def main() -> None:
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
