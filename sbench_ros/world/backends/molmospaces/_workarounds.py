"""Every work-around for the simulator of molmo-spaces 0.2.9. Check each when the pin moves.

Three known faults lie off an episode's path, and are left: `ObjectManager`'s queries want the asset
database, the occupancy map imports torch, and the planner's IK moves the base into tables.
"""

import importlib
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from scipy.spatial.transform import Rotation

from sbench_ros.world.backends.molmospaces.install_check import incomplete

_WARP = "molmo_spaces.kinematics.parallel.warp_kinematics"
_CUROBO = "molmo_spaces.planner.curobo_planner"
_ANY_YAW = 1000.0
_SPARE_GEOMS = 500


@cache
def load() -> None:
    """Import MolmoSpaces' simulator and patch it. No module named here downloads on import."""
    # Warp and the cuRobo planner, which brings torch, cost seconds in every worker.
    unused = {_WARP: SimpleNamespace(SimpleWarpKinematics=_LazyWarpKinematics), _CUROBO: None}
    try:
        with _modules({name: stub for name, stub in unused.items() if name not in sys.modules}):
            for name in ("configs.robot_configs", "env.object_manager", "utils.mujoco_scene_utils"):
                importlib.import_module(f"molmo_spaces.{name}")
            from molmo_spaces.env import env
            from molmo_spaces.robots import mobile_franka
    except ImportError as error:
        raise incomplete(error) from error
    # It imports this name only when run as a script.
    mobile_franka.R = Rotation
    env.MjOpenGLRenderer = _open_renderer


def free_yaw(model: Any, prefix: str) -> None:
    """Widen the yaw actuator's range from [0, 0], to which the controller clips every command."""
    model.actuator(f"{prefix}base_theta_act").ctrlrange = (-_ANY_YAW, _ANY_YAW)


def scene_path(scene_file: Path) -> str:
    """The path by which the env finds the metadata, its only use. It misreads "ceiling" in one."""
    stem = scene_file.stem.removesuffix("_ceiling")
    ending = "_ceiling.xml" if "ceiling" in str(scene_file.with_name(stem)) else ".xml"
    return str(scene_file.with_name(stem + ending))


def aim(env: Any, name: str) -> Any:
    """Bring a camera up to date, forgetting earlier frames, and return it."""
    camera = env.camera_manager.registry[name]
    # It ignores small moves, so its pose would depend on where it has been.
    camera._last_reference_pose = None
    camera.update_pose(env)
    # MuJoCo centres infinite planes on the camera of the frame before.
    for eye in env._renderer.scene.camera:
        eye.pos, eye.forward, eye.up = camera.pos, camera.forward, camera.up
    return camera


def close(env: Any) -> None:
    """Close an env in its own GL context: its renderer frees textures in whichever is current."""
    if env._renderer is not None:
        env._renderer._gl_context.make_current()
        env._renderer._mjr_context.free()
    env.close()
    # It closes itself again when collected, which fails noisily as Python exits.
    env.close = lambda: None


def _open_renderer(model: Any, width: int, height: int) -> Any:
    from molmo_spaces.renderer.opengl_rendering import MjOpenGLRenderer

    # Where torch sees a GPU, the renderer takes EGL whatever MUJOCO_GL says.
    with _modules({"torch": None}):
        # Its fixed room for 10,000 geoms slows small houses, and would cut off large ones.
        room = model.ngeom + _SPARE_GEOMS
        return MjOpenGLRenderer(model=model, width=width, height=height, max_geom=room)


class _LazyWarpKinematics:
    """The batched IK solver that every robot builds, put off until someone uses it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._args, self._kwargs = args, kwargs

    @cached_property
    def _solver(self) -> Any:
        return importlib.import_module(_WARP).SimpleWarpKinematics(*self._args, **self._kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._solver, name)


@contextmanager
def _modules(stubs: Mapping[str, Any]) -> Iterator[None]:
    """Answer some imports with stubs for a while. `None` makes the import fail."""
    before = {name: sys.modules[name] for name in stubs if name in sys.modules}
    sys.modules.update(stubs)
    try:
        yield
    finally:
        for name in stubs:
            del sys.modules[name]
        sys.modules.update(before)
