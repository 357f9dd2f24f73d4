"""The handles that are drawn on furniture, worked as a policy would: by the arm and the fingers."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sbench_ros.config.loading import load_settings
from sbench_ros.core.perception import Pose
from sbench_ros.runner.plan import Plan
from sbench_ros.skills.manipulation._kinematics import ArmKinematics, pose_at
from sbench_ros.world.backends.collision_geoms import handle_geoms
from sbench_ros.world.geometry import is_solid, points_of
from sbench_ros.world.houses.export import export_house
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.houses.scene_reader.reader import read_scene
from sbench_ros.world.state import CLOSED, OPEN, Edit
from support.handling import Robot
from support.molmo import needs_molmo

PAINTS = {"drawer": "charcoal", "fridge": "charcoal", "cabinet": "yellow"}
HOUSE = plan_house(0, {"kitchen": list(PAINTS)})
UP = np.array([0.0, 0.0, 1.0])


@pytest.fixture(
    scope="module",
    params=["builtin", pytest.param("molmospaces", marks=[needs_molmo, pytest.mark.soak])],
)
def robot(request):
    return Robot(HOUSE, [], request.param, hook=False)


def drawn_handle(backend, kind):
    """The middle of the front of what is seen, and the door's right, back and up."""
    model, data = backend.model, backend.data
    (geom,) = np.flatnonzero(
        model.geom_dataid == model.mesh(f"sbench/{kind} door/{PAINTS[kind]}").id
    )
    door = data.body(model.geom_bodyid[geom])
    axes = door.xmat.reshape(3, 3).copy()
    points = (points_of(model, data, geom) - door.xpos) @ axes
    low, high = (extreme(points[points[:, 0] > 0], axis=0) for extreme in (np.min, np.max))
    return door.xpos + axes @ ((low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2), axes


def pull(robot, kind, grip=1.0):
    """Reach for the handle, command the gripper, and draw back the way that the door opens."""
    simulation, planner = robot.simulation, robot.scripted._model
    backend, arm = simulation.backend, ArmKinematics(planner.backend)
    front, axes = drawn_handle(backend, kind)
    right, back = axes[:, 0], axes[:, 1]
    across = UP if kind == "drawer" else right
    # The tips stop just short of the door.
    depth = {"drawer": 0.016, "fridge": 0.025, "cabinet": 0.03}[kind] - planner.gripper.tip(0.03)
    pinch = pose_at(front + depth * back, np.column_stack([np.cross(across, back), across, back]))
    x, y, _ = front - (0.7 * back - 0.3 * right if kind == "drawer" else 0.85 * back + 0.1 * right)
    base = np.array([x, y, math.atan2(back[1], back[0])])
    at = arm.reach(pinch, base, either_way=True)
    way_in = arm.line(at, -0.1 * back)[::-1]
    if kind == "drawer":
        way_out = arm.line(at, -0.15 * back)
    else:
        (door,) = simulation.scene_spec.layout.receptacle_named[f"{kind} in kitchen"].doors
        hinge, pinch, way_out = backend.data.joint(door).xanchor.copy(), arm.pose(at), [at]
        for angle in np.linspace(0, -0.5, 20):
            turn = Rotation.from_rotvec(angle * UP).as_matrix()
            way_out.append(arm.solve(pose_at(hinge - turn @ hinge, turn) @ pinch, way_out[-1]))

    def play(path, grip):
        robot.play([[*configuration[:7], grip] for configuration in path])

    simulation.apply(Edit("drive", pose=Pose(x - 0.3 * back[0], y - 0.3 * back[1], base[2])))
    play(np.linspace(simulation.body().arm, way_in[0][:7], 20), 0.0)
    simulation.come_to_rest()
    simulation.apply(Edit("drive", pose=Pose(*base)))
    play([*way_in, *[at] * 5], 0.0)
    play([at] * 8, grip)
    play(np.repeat(way_out, 2, axis=0), grip)
    simulation.come_to_rest()
    return robot.state.receptacle_named[f"{kind} in kitchen"].door


@pytest.mark.parametrize("kind", PAINTS)
def test_a_pinched_handle_pulls_its_door_open_and_is_let_go_for_driving(robot, kind):
    robot.begin({})
    simulation, name = robot.simulation, f"{kind} in kitchen"
    assert pull(robot, kind) == OPEN
    assert simulation.body().gripping
    assert robot.state.held is None
    share = simulation.snapshot().doors[name]
    robot.tuck()
    assert not simulation.body().gripping
    assert simulation.snapshot().doors[name] == pytest.approx(share, abs=0.03)


def test_the_same_motion_with_open_fingers_opens_nothing(robot):
    robot.begin({})
    assert pull(robot, "drawer", grip=0.0) == CLOSED


def test_handles_are_solid_only_while_the_robot_is_embodied(robot):
    model = robot.simulation.backend.model
    handles = handle_geoms(model)
    assert len(handles) == 8 + 2 + 1
    robot.begin({})
    assert is_solid(model)[handles].all()
    robot.simulation.restore(None)
    assert not is_solid(model)[handles].any()


@pytest.mark.soak
def test_an_exported_house_has_its_handles_too(tmp_path):
    robot = Robot(read_scene(export_house(HOUSE, tmp_path / "house.xml"), {}), [], hook=False)
    robot.begin({})
    assert pull(robot, "fridge") == OPEN


def test_without_the_hook_the_loops_catch_nothing(robot):
    robot.begin({})
    assert robot.do("open", "drawer in kitchen") > 0
    assert robot.state.receptacle_named["drawer in kitchen"].door == CLOSED


@pytest.mark.parametrize(("executor", "hook"), [("scripted", True), ("vla", False)])
def test_a_policy_has_no_hook(executor, hook):
    settings = load_settings(None, {"executor": executor, "policy": {"url": "ws://127.0.0.1:1"}})
    assert Plan(settings, None).graph.world.hook == hook
