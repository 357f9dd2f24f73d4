"""Sets MolmoSpaces' scripted planner the task that our graph was set, and times it."""

import math
import tempfile
import time
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from sbench_ros.bench.figure import MeasurementError, TimeSpent
from sbench_ros.core.catalogue import object_kind
from sbench_ros.core.perception import Pose
from sbench_ros.world.arrays import Vector
from sbench_ros.world.backends.molmospaces.planner import prepare_rollout
from sbench_ros.world.houses.export import export_house
from sbench_ros.world.houses.models import add_object
from sbench_ros.world.layout import Layout, Receptacle
from sbench_ros.world.snapshot import Placed, Snapshot

_BASE_REACH = 0.26  # m from the middle of its base to just beyond the front.
_LEAN = math.radians(15)  # Straight down, the arm is too short.
_TWISTS = np.radians(np.linspace(-10, 10, 5))


def time_planner(
    layout: Layout, start: Snapshot, item: str, destination: str, robot_dir: Path, *, is_bare: bool
) -> TimeSpent:
    """Time it from planning until its policy says that it is done. Raises `MeasurementError`."""
    [placed] = [placed for placed in start.objects if placed.prop.name == item]
    receptacle = layout.receptacle_named[destination]
    with tempfile.TemporaryDirectory() as folder:
        scene = export_house(layout, Path(folder, "house.xml"))
        with prepare_rollout(
            _with_objects(scene, start),
            scene,
            robot_dir,
            stand=_stand(placed, receptacle),
            item=item,
            receptacle=receptacle.body,
            grasps=_grasps(placed.prop.kind),
        ) as rollout:
            wall, cpu = time.perf_counter(), time.process_time()
            try:
                rollout.run(is_bare=is_bare)
            except ValueError as error:
                raise MeasurementError(f"Its planner gave up: {error}.") from error
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            if not rollout.has_placed:
                raise MeasurementError(f"Its planner did not get the {item} to the {destination}.")
            return TimeSpent(wall, cpu, rollout.simulated_s)


def _with_objects(scene: Path, start: Snapshot) -> mujoco.MjSpec:
    spec = mujoco.MjSpec.from_file(str(scene))
    # As in our worlds. Otherwise round things never sleep, and what is gripped slides out.
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10.0
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_MULTICCD
    for placed in start.objects:
        body = add_object(spec, placed.prop.name, placed.prop.kind, placed.prop.color)
        body.pos, body.quat = placed.pose[:3], placed.pose[3:]
    return spec


def _stand(item: Placed, receptacle: Receptacle) -> Pose:
    """A pose halfway between the item and the receptacle, facing the row of furniture."""
    x = (item.pose[0] + receptacle.footprint.centre[0]) / 2
    return Pose(x, receptacle.footprint.y_min - _BASE_REACH, math.pi / 2)


def _grasps(kind: str) -> Vector:
    """Grasps across the object's narrow side, from above and leaning away from the robot."""
    angles = [(twist, math.pi + _LEAN) for twist in _TWISTS]
    grasps = np.tile(np.eye(4), (len(angles), 1, 1))
    grasps[:, :3, :3] = Rotation.from_euler("ZX", angles).as_matrix()
    grasps[:, 2, 3] = 1.2 * object_kind(kind).half_size[2]
    return grasps
