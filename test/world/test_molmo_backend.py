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
from sbench_ros.world.backends.molmospaces import GAZE_YAW, open_rig
from sbench_ros.world.houses.models import add_furniture, add_object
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
    return open_rig(spec, scene_file, robot_dir or stand_in_robot())


@pytest.fixture(scope="module")
def scene_file(tmp_path_factory):
    return write_room(tmp_path_factory.mktemp("room"))


@pytest.fixture(scope="module")
def opened(scene_file):
    with closing(open_room(scene_file)) as rig:
        yield rig


@pytest.fixture
def rig(opened):
    opened.reset()
    return opened


def finger_gap(rig):
    rig.refresh()
    pads = (rig.model.geom(f"robot_0/gripper/{side}_pad2").id for side in ("left", "right"))
    return mujoco.mj_geomDistance(rig.model, rig.data, *pads, 0.2, None)


def test_links_run_in_a_chain_from_the_base_to_the_hand(rig):
    assert list(rig.links) == ["base_link", *(f"fr3_link{i}" for i in range(8)), "hand"]
    assert list(rig.links.values()) == sorted(rig.links.values())


@pytest.mark.parametrize("pose", [Pose(2, -3, 1.2), Pose(-40, 30, -math.pi), Pose(0, 0, 7.0)])
def test_the_base_stays_where_it_is_put(rig, pose):
    rig.set_base(pose)
    assert rig.base == pose
    rig.step(300)
    assert vars(rig.base) == pytest.approx(vars(pose), abs=1e-6)


def test_the_arm_holds_its_pose_and_returns_to_it_without_noise(rig):
    rig.set_joints({"fr3_joint2": 0.3})
    wanted = rig.joints
    rig.data.joint("robot_0/fr3_joint1").qpos = 0.1
    for _ in range(30):
        rig.step(33)
    assert rig.joints == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize(
    ("width", "gap"), [(0.01, 0.01), (0.05, 0.05), (0.3, 0.085), (None, 0.085)]
)
def test_the_fingers_take_a_width_at_once_and_keep_it(rig, width, gap):
    rig.set_grip(width)
    assert finger_gap(rig) == pytest.approx(gap, abs=1e-3)
    rig.step(300)
    assert finger_gap(rig) == pytest.approx(gap, abs=1e-3)


def test_saved_joints_restore_the_grip(rig):
    rig.set_grip(0.03)
    rig.step(50)
    saved = rig.joints
    rig.reset()
    rig.set_joints(saved)
    assert rig.joints == saved
    rig.step(300)
    assert finger_gap(rig) == pytest.approx(0.03, abs=1e-3)


def test_the_grasp_point_moves_with_the_base(rig):
    before = rig.grasp_point
    rig.set_base(Pose(1, 2, 0))
    rig.refresh()
    assert rig.grasp_point - before == pytest.approx([1, 2, 0])


def test_a_reset_forgets_everything_and_the_robot_disturbs_nothing(rig):
    rig.step(300)
    first = rig.data.qpos.copy()
    rig.set_base(Pose(3, 3, 2))
    rig.set_grip(0.01)
    rig.step(77)
    rig.reset()
    rig.step(150)
    rig.bodies_below()
    rig.step(150)
    assert rig.data.qpos.tobytes() == first.tobytes()
    mug = rig.data.joint("mug").qpos.copy()
    rig.set_base(Pose(1, 0, 0))
    rig.step(100)
    assert rig.data.joint("mug").qpos == pytest.approx(mug, abs=1e-3)


def test_each_body_rests_on_the_one_directly_below(rig):
    table, pad, mug, apple = (rig.model.body(name).id for name in ("table", "pad", "mug", "apple"))
    assert rig.bodies_below() == {}
    rig.step(400)
    assert rig.bodies_below() == {pad: {table}, mug: {pad}, apple: {0}}
    rig.data.joint("mug").qpos[2] += 0.1
    rig.set_joints({"fr3_joint1": 1.0})
    assert rig.bodies_below() == {pad: {table}, apple: {0}}


def test_the_exo_camera_looks_along_the_gaze_yaw(rig):
    rig.set_base(Pose(0, 0, 0))
    position, axes = rig.camera_pose(EXO)
    x, y, z = axes[:, 2]
    assert math.atan2(y, x) == pytest.approx(GAZE_YAW, abs=1e-3)
    assert math.degrees(math.asin(z)) == pytest.approx(-37.3, abs=0.1)
    assert position == pytest.approx([0.1, 0.57, 1.24])


@pytest.mark.parametrize("camera", [EXO, WRIST])
def test_an_object_shows_where_the_calibration_projects_it(rig, camera):
    rig.set_base(FACING_TABLE)
    position, axes = rig.camera_pose(camera)
    ray = np.array([0.1, -0.1, 0.45])
    rig.data.joint("apple").qpos[:3] = position + axes @ ray - (0, 0, 0.035)
    geoms = rig.geoms_in_view(camera)
    assert (geoms.shape, geoms.dtype) == ((HEIGHT, WIDTH), np.int32)
    rows, columns = np.nonzero(
        (geoms >= 0) & (rig.model.geom_bodyid[geoms] == rig.model.body("apple").id)
    )
    expected = np.array([WIDTH, HEIGHT]) / 2 + rig.focal_length(camera) * ray[:2] / ray[2]
    assert (columns.mean(), rows.mean()) == pytest.approx(expected, abs=6)
    red, green, _ = rig.pixels(camera)[rows, columns].mean(axis=0)
    assert green > 1.5 * red


def test_a_hidden_group_is_not_drawn(rig):
    rig.set_base(FACING_TABLE)
    mug = np.flatnonzero(rig.model.geom_bodyid == rig.model.body("mug").id)
    groups = rig.model.geom_group.copy()
    assert np.isin(rig.geoms_in_view(EXO), mug).any()
    rig.model.geom_group[mug] = 5
    try:
        assert not np.isin(rig.geoms_in_view(EXO), mug).any()
    finally:
        rig.model.geom_group[:] = groups


def test_equal_states_give_equal_frames_whatever_came_before(rig, scene_file):
    with closing(open_room(scene_file)) as fresh:
        fresh.set_base(FACING_TABLE)
        expected = {camera: fresh.pixels(camera) for camera in (EXO, WRIST)}
        rig.pixels(EXO)  # So that the other rig closes while this one's GL context is current.
    for pose in (Pose(30, 20, 2), Pose(2e-7, FACING_TABLE.y, FACING_TABLE.yaw)):
        rig.set_base(pose)
        rig.geoms_in_view(EXO)
        rig.pixels(WRIST)
        rig.set_base(FACING_TABLE)
        for camera in (WRIST, EXO):
            assert np.array_equal(rig.pixels(camera), expected[camera])


def test_a_scene_may_lie_in_any_folder(tmp_path):
    rig = open_room(write_room(tmp_path / "high ceiling"))
    rig.close()
    rig.close()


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
    script = """
import sys
from pathlib import Path
from sbench_ros.world.backends.molmospaces import check_install, open_rig
check_install()
assert not {"mujoco", "molmo_spaces"} & set(sys.modules)
import mujoco
rig = open_rig(mujoco.MjSpec.from_file(sys.argv[1]), Path(sys.argv[1]), Path(sys.argv[2]))
rig.step(5), rig.pixels("exo_camera"), rig.bodies_below(), rig.close()
assert not {"torch", "warp"} & set(sys.modules)
"""
    log = tmp_path / "attempts"
    done = subprocess.run(
        [sys.executable, "-c", script, scene_file, stand_in_robot()],
        env=os.environ | offline_environment(log),
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, done.stderr, log.read_text()) == (0, "", "", "")
