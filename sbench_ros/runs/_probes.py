"""The checks of `sbench doctor` that need no ROS. Each raises, or says what it found."""

import os
import time

from sbench_ros.runs._plan import Plan
from sbench_ros.runs._settings import load_settings
from sbench_ros.runs._share import share_folder


def files() -> str:
    return f"{len(_demo().scripts)} example episodes in {share_folder()}"


def physics() -> str:
    os.environ["MUJOCO_GL"] = "disable"
    import mujoco

    from sbench_ros.world._simulation import Simulation

    script = _demo().scripts[0]
    simulation = Simulation(script.stage)
    simulation.apply(*script.context.start)
    objects = simulation.state(0).object_named
    if any(objects[edit.item].support != edit.receptacle for edit in script.context.start):
        raise RuntimeError("objects do not rest where they were put")
    return f"MuJoCo {mujoco.__version__}; objects rest where they are put"


def rendering() -> str:
    back_end = os.environ.setdefault("MUJOCO_GL", "osmesa")
    from sbench_ros.contract._perception import EXO
    from sbench_ros.world._cameras import Cameras
    from sbench_ros.world._simulation import Simulation

    cameras = Cameras(Simulation(_demo().scripts[0].stage).scene)
    cameras.pixels(EXO)
    start = time.perf_counter()
    pixels = cameras.pixels(EXO)
    seconds = time.perf_counter() - start
    cameras.close()
    if pixels.min() == pixels.max():
        raise RuntimeError("the frame is blank")
    return f"{back_end}, {1000 * seconds:.0f} ms a frame"


def _demo() -> Plan:
    return Plan(load_settings(None, {}), None)
