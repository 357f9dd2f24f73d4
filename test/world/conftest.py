import pytest

from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.settings import MOUNTS, WorldSettings
from sbench_ros.world.world import World
from support.molmo import needs_molmo, stand_in_robot


@pytest.fixture(params=["builtin", pytest.param("molmospaces", marks=needs_molmo)])
def open_world(request):
    """Opens a layout in each world in turn."""
    name, worlds = request.param, []
    robot_dir = "" if name == "builtin" else str(stand_in_robot())

    def open_world(layout, props=(), perception="detector"):
        settings = WorldSettings(
            world=name, robot_dir=robot_dir, perception=perception, wrist_camera=True
        )
        kinds = tuple(prop.kind for prop in props)
        scene_spec = SceneSpec(layout.for_mount(MOUNTS[name]), tuple(props), further_kinds=kinds)
        worlds.append(World(scene_spec, settings))
        return worlds[-1]

    yield open_world
    for world in worlds:
        world.close()
