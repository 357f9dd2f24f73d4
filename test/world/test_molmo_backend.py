import math
import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import mujoco
import numpy as np
import pytest

from sbench_ros.core.errors import InputError
from sbench_ros.core.perception import EXO, WRIST, Pose
from sbench_ros.world.backends.base import HEIGHT, WIDTH
from sbench_ros.world.backends.molmospaces import open_backend
from sbench_ros.world.houses.models import add_furniture, add_object
from sbench_ros.world.settings import GAZE_YAW
from support.molmo import needs_molmo, stand_in_robot
from support.offline import offline_environment

pytestmark = needs_molmo

ROOM = """
<mujoco>
  <visual><quality offsamples="0" shadowsize="0"/><map znear="0.005"/></visual>
  <statistic extent="4"/>
  <asset>
    <texture name="tiles" type="2d" builtin="checker" rgb2="0 0 0" width="16" height="16"/>
    <material name="tiles" texture="tiles" texuniform="true"/>
  </asset>
  <worldbody><light pos="0 0 3"/><geom type="plane" size="0 0 1" material="tiles"/></worldbody>
</mujoco>
"""
FACING_TABLE = Pose(0.0, -0.4, -GAZE_YAW)


def write_room(folder):
    folder.mkdir(exist_ok=True)
    (folder / "room.xml").write_text(ROOM)
    (folder / "room_metadata.json").write_text('{"objects": {}}')
    return folder / "room.xml"


def open_room(scene_file, robot_dir=None):
    spec = mujoco.MjSpec.from_file(str(scene_file))
    add_furniture(spec, "table", "coffee table", "brown", (1.0, 0.0), 0.0)
    add_object(spec, "pad", "notepad", "blue").pos = (1.0, 0.0, 0.43)
    add_object(spec, "mug", "mug", "red").pos = (1.0, 0.0, 0.47)
    add_object(spec, "apple", "apple", "green").pos = (0.0, 1.0, 0.01)
    return open_backend(spec, scene_file, robot_dir or stand_in_robot())


@pytest.fixture(scope="module")
def scene_file(tmp_path_factory):
    return write_room(tmp_path_factory.mktemp("room"))


@pytest.fixture(scope="module")
def opened(scene_file):
    with closing(open_room(scene_file)) as backend:
        yield backend


@pytest.fixture
def backend(opened):
    opened.reset()
    return opened


def finger_gap(backend):
    backend.refresh()
    pads = (backend.model.geom(f"robot_0/gripper/{side}_pad2").id for side in ("left", "right"))
    return mujoco.mj_geomDistance(backend.model, backend.data, *pads, 0.2, None)


def test_links_run_in_a_chain_from_the_base_to_the_hand(backend):
    assert list(backend.links) == ["base_link", *(f"fr3_link{i}" for i in range(8)), "hand"]
    assert list(backend.links.values()) == sorted(backend.links.values())


@pytest.mark.parametrize("pose", [Pose(2, -3, 1.2), Pose(-40, 30, -math.pi), Pose(0, 0, 7.0)])
def test_the_base_stays_where_it_is_put(backend, pose):
    backend.set_base(pose)
    assert backend.base == pose
    backend.step(300)
    assert vars(backend.base) == pytest.approx(vars(pose), abs=1e-6)


def test_the_arm_holds_its_pose_and_returns_to_it_without_noise(backend):
    backend.set_joints({"fr3_joint2": 0.3})
    wanted = backend.joints
    backend.data.joint("robot_0/fr3_joint1").qpos = 0.1
    for _ in range(30):
        backend.step(33)
    assert backend.joints == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize(
    ("width", "gap"), [(0.01, 0.01), (0.05, 0.05), (0.3, 0.085), (None, 0.085)]
)
def test_the_fingers_take_a_width_at_once_and_keep_it(backend, width, gap):
    backend.set_grip(width)
    assert finger_gap(backend) == pytest.approx(gap, abs=1e-3)
    backend.step(300)
    assert finger_gap(backend) == pytest.approx(gap, abs=1e-3)


def test_saved_joints_restore_the_grip(backend):
    backend.set_grip(0.03)
    backend.step(50)
    saved = backend.joints
    backend.reset()
    backend.set_joints(saved)
    assert backend.joints == saved
    backend.step(300)
    assert finger_gap(backend) == pytest.approx(0.03, abs=1e-3)


def test_the_grasp_point_moves_with_the_base(backend):
    before = backend.grasp_point
    backend.set_base(Pose(1, 2, 0))
    backend.refresh()
    assert backend.grasp_point - before == pytest.approx([1, 2, 0])


def test_a_reset_forgets_everything_and_the_robot_disturbs_nothing(backend):
    backend.step(300)
    first = backend.data.qpos.copy()
    backend.set_base(Pose(3, 3, 2))
    backend.set_grip(0.01)
    backend.step(77)
    backend.reset()
    backend.step(150)
    backend.bodies_below()
    backend.step(150)
    assert backend.data.qpos.tobytes() == first.tobytes()
    mug = backend.data.joint("mug").qpos.copy()
    backend.set_base(Pose(1, 0, 0))
    backend.step(100)
    assert backend.data.joint("mug").qpos == pytest.approx(mug, abs=1e-3)


def test_each_body_rests_on_the_one_directly_below(backend):
    table, pad, mug, apple = (
        backend.model.body(name).id for name in ("table", "pad", "mug", "apple")
    )
    assert backend.bodies_below() == {}
    backend.step(400)
    assert backend.bodies_below() == {pad: {table}, mug: {pad}, apple: {0}}
    backend.data.joint("mug").qpos[2] += 0.1
    backend.set_joints({"fr3_joint1": 1.0})
    assert backend.bodies_below() == {pad: {table}, apple: {0}}


def test_the_exo_camera_looks_along_the_gaze_yaw(backend):
    backend.set_base(Pose(0, 0, 0))
    position, axes = backend.camera_pose(EXO)
    x, y, z = axes[:, 2]
    assert math.atan2(y, x) == pytest.approx(GAZE_YAW, abs=1e-3)
    assert math.degrees(math.asin(z)) == pytest.approx(-37.3, abs=0.1)
    assert position == pytest.approx([0.1, 0.57, 1.24])


@pytest.mark.parametrize("camera", [EXO, WRIST])
def test_an_object_shows_where_the_calibration_projects_it(backend, camera):
    backend.set_base(FACING_TABLE)
    position, axes = backend.camera_pose(camera)
    ray = np.array([0.1, -0.1, 0.45])
    backend.data.joint("apple").qpos[:3] = position + axes @ ray - (0, 0, 0.035)
    geoms = backend.geoms_in_view(camera)
    assert (geoms.shape, geoms.dtype) == ((HEIGHT, WIDTH), np.int32)
    rows, columns = np.nonzero(
        (geoms >= 0) & (backend.model.geom_bodyid[geoms] == backend.model.body("apple").id)
    )
    expected = np.array([WIDTH, HEIGHT]) / 2 + backend.focal_length(camera) * ray[:2] / ray[2]
    assert (columns.mean(), rows.mean()) == pytest.approx(expected, abs=6)
    red, green, _ = backend.pixels(camera)[rows, columns].mean(axis=0)
    assert green > 1.5 * red


def test_a_hidden_group_is_not_drawn(backend):
    backend.set_base(FACING_TABLE)
    mug = np.flatnonzero(backend.model.geom_bodyid == backend.model.body("mug").id)
    groups = backend.model.geom_group.copy()
    assert np.isin(backend.geoms_in_view(EXO), mug).any()
    backend.model.geom_group[mug] = 5
    try:
        assert not np.isin(backend.geoms_in_view(EXO), mug).any()
    finally:
        backend.model.geom_group[:] = groups


def test_equal_states_give_equal_frames_whatever_came_before(backend, scene_file):
    with closing(open_room(scene_file)) as fresh:
        fresh.set_base(FACING_TABLE)
        expected = {camera: fresh.pixels(camera) for camera in (EXO, WRIST)}
        backend.pixels(EXO)  # So that the other rig closes while this one's GL context is current.
    for pose in (Pose(30, 20, 2), Pose(2e-7, FACING_TABLE.y, FACING_TABLE.yaw)):
        backend.set_base(pose)
        backend.geoms_in_view(EXO)
        backend.pixels(WRIST)
        backend.set_base(FACING_TABLE)
        for camera in (WRIST, EXO):
            assert np.array_equal(backend.pixels(camera), expected[camera])


def test_a_scene_may_lie_in_any_folder(tmp_path):
    backend = open_room(write_room(tmp_path / "high ceiling"))
    backend.close()
    backend.close()


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("grasp_site", "pinch", "grasp_site"),
        ("wrist_camera", "eye", "wrist_camera"),
        ("<worldbody>", "<", "XML"),
    ],
)
def test_a_wrong_robot_is_refused_with_what_it_lacks(scene_file, tmp_path, old, new, named):
    model = shutil.copytree(stand_in_robot(), tmp_path / "robot") / "model.xml"
    model.write_text(model.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"robot_dir .*{named}"):
        open_room(scene_file, model.parent)


def test_an_empty_robot_dir_is_refused(scene_file, tmp_path):
    with pytest.raises(InputError, match=r"has no model\.xml"):
        open_room(scene_file, tmp_path)


def test_with_a_robot_dir_it_is_offline_silent_and_light(scene_file, tmp_path):
    episode = """
import sys
from pathlib import Path
from sbench_ros.world.backends.molmospaces import check_install, open_backend
check_install()
assert not {"mujoco", "molmo_spaces"} & set(sys.modules)
import mujoco
rig = open_backend(mujoco.MjSpec.from_file(sys.argv[1]), Path(sys.argv[1]), Path(sys.argv[2]))
rig.step(5), rig.pixels("exo_camera"), rig.bodies_below(), rig.close()
assert not {"torch", "warp"} & set(sys.modules)
"""
    log = tmp_path / "attempts"
    done = subprocess.run(
        [sys.executable, "-c", episode, scene_file, stand_in_robot()],
        env=os.environ | offline_environment(log),
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr, log.read_text()) == (0, "", "", "")
