"""The checks of `sbench doctor` that need no ROS. Each yields what its steps found."""

import time
from collections.abc import Iterator

from sbench_ros.config.loading import load_settings
from sbench_ros.config.share_folder import share_folder
from sbench_ros.core.perception import EXO
from sbench_ros.episodes.house_lookup import look_up_house
from sbench_ros.runner.plan import Plan
from sbench_ros.world.backends.gl import choose_gl
from sbench_ros.world.backends.molmospaces import check_install
from sbench_ros.world.backends.robot_files import find_robot
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.settings import MOUNTS, WorldSettings
from sbench_ros.world.state import Edit

_APPLE = ObjectSpec("the doctor's apple", "apple", "green")


def files() -> Iterator[str]:
    episodes = Plan(load_settings(None, {}), None).episodes
    yield f"{len(episodes)} example episodes in {share_folder()}"


def molmospaces(robot_dir: str) -> Iterator[str]:
    check_install()
    yield "the pinned versions of molmo-spaces and MuJoCo are installed"
    yield str(find_robot(robot_dir))


def world(name: str, robot_dir: str, house: str) -> Iterator[str]:
    back_end = choose_gl()
    import mujoco

    from sbench_ros.world.simulation import Simulation

    yield f"MuJoCo {mujoco.__version__}, with {back_end}"

    house = house or str(share_folder() / "examples" / "tidy-a.yaml")
    layout = look_up_house(house)[0].layout.for_mount(MOUNTS[name])
    yield f"{len(layout.rooms)} rooms and {len(layout.receptacles)} receptacles, from {house}"

    settings = WorldSettings.model_validate({"world": name, "robot_dir": robot_dir})
    simulation = Simulation(SceneSpec(layout, (_APPLE,)), settings)
    yield f"the house and the robot compile, to {simulation.backend.model.nbody} bodies"

    backend = simulation.backend
    backend.pixels(EXO)
    start = time.perf_counter()
    pixels = backend.pixels(EXO)
    if pixels.min() == pixels.max():
        raise RuntimeError("the frame is blank")
    yield f"{1000 * (time.perf_counter() - start):.0f} ms a frame"

    start, began = time.perf_counter(), backend.data.time
    backend.step(100)
    if backend.data.time <= began:
        raise RuntimeError("the simulation is unstable")
    yield f"{100 / (time.perf_counter() - start):.0f} steps a second"

    # The scene's own objects may fill any receptacle.
    simulation.restore(None, *(Edit("remove", native.prop.name) for native in layout.natives))
    piece = max(layout.receptacles, key=lambda r: r.regions[0].area.x_max * r.regions[0].area.y_max)
    simulation.apply(Edit("add", _APPLE.name, piece.name, _APPLE.kind, _APPLE.color))
    if simulation.state(0).object_named[_APPLE.name].support != piece.name:
        raise RuntimeError(f"an apple that was put {piece.relation} the {piece.name} is not there")
    backend.close()
    yield f"an apple rests {piece.relation} the {piece.name}"
