import os
from itertools import product
from math import pi

os.environ.setdefault("MUJOCO_GL", "osmesa")

import mujoco
import numpy as np
import pytest

from sbench_ros.core.catalogue import BASIC_KINDS, COLORS, OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.world.houses.models import (
    ARM_HOME,
    ROBOT_PREFIX,
    add_furniture,
    add_object,
    add_robot,
)

VISUAL, COLLISION = 2, 3
EXO, WRIST = f"{ROBOT_PREFIX}exo_camera_1", f"{ROBOT_PREFIX}wrist_camera"
WITH_DOORS = [name for name, kind in RECEPTACLE_KINDS.items() if kind.door]

every_object = pytest.mark.parametrize("kind", OBJECT_KINDS.values(), ids=OBJECT_KINDS)
every_receptacle = pytest.mark.parametrize("kind", RECEPTACLE_KINDS.values(), ids=RECEPTACLE_KINDS)


def new_spec():
    spec = mujoco.MjSpec()
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.option.enableflags = mujoco.mjtEnableBit.mjENBL_SLEEP | mujoco.mjtEnableBit.mjENBL_MULTICCD
    spec.visual.quality.offsamples = 0
    spec.visual.map.znear, spec.stat.extent = 0.01, 1
    return spec


def start(spec):
    data = mujoco.MjData(spec.compile())
    if spec.body(f"{ROBOT_PREFIX}base"):
        for number, angle in enumerate(ARM_HOME, start=1):
            name = f"{ROBOT_PREFIX}fr3_joint{number}"
            data.joint(name).qpos = data.actuator(name).ctrl = angle
    mujoco.mj_forward(data.model, data)
    return data


def run(data, seconds):
    mujoco.mj_step(data.model, data, round(seconds / data.model.opt.timestep))
    mujoco.mj_kinematics(data.model, data)


def drawn_points(data, body=None):
    """The world positions of the vertices of one body's meshes, or of all."""
    model, points = data.model, []
    for geom in np.flatnonzero(model.geom_group == VISUAL):
        if body is None or model.geom_bodyid[geom] == model.body(body).id:
            mesh = model.mesh(model.geom_dataid[geom])
            local = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
            points.append(local @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom])
    return np.vstack(points)


def furnished(kind, thing, robot=False):
    """A receptacle that faces the origin, its front at x = 0, with a thing in each corner."""
    spec = new_spec()
    add_furniture(spec, "piece", kind.name, kind.color, (kind.depth / 2, 0), -pi / 2)
    x_min, x_max, y_min, y_max = kind.region
    half_x, half_y, _ = OBJECT_KINDS[thing].half_size
    corners = product((x_min + half_x, x_max - half_x), (y_min + half_y, y_max - half_y))
    for number, (x, y) in enumerate(corners):
        body = add_object(spec, f"thing {number}", thing, "red")
        body.pos, body.quat = (kind.depth / 2 + y, -x, kind.surface + 0.002), (1, 0, 0, -1)
    if robot:
        add_robot(spec)
    return start(spec)


def things(data):
    return np.array([data.body(f"thing {number}").xpos for number in range(4)])


def open_door(data):
    """Set the door fully open; a drawer takes its contents along."""
    before = data.site("piece_region").xpos.copy()
    data.joint("piece_door").qpos = data.model.joint("piece_door").range[1]
    mujoco.mj_forward(data.model, data)
    for number in range(4):
        data.joint(f"thing {number}").qpos[:3] += data.site("piece_region").xpos - before
    mujoco.mj_forward(data.model, data)


def pixels(renderer, data, camera, bodies):
    """How many pixels of a frame show each of `bodies`."""
    mujoco.mj_forward(data.model, data)
    renderer.enable_segmentation_rendering()
    renderer.update_scene(data, camera)
    geoms = renderer.render()[..., 0]
    counts = np.bincount(data.model.geom_bodyid[geoms[geoms >= 0]], minlength=data.model.nbody)
    return np.array([counts[data.model.body(body).id] for body in bodies])


@every_object
def test_an_object_is_built_to_its_entry(kind):
    spec = new_spec()
    add_object(spec, "thing", kind.name, "teal")
    data = start(spec)
    model, points, (x, y, z) = data.model, drawn_points(data), kind.half_size
    assert points.min(axis=0) == pytest.approx((-x, -y, 0), abs=1e-4)
    assert points.max(axis=0) == pytest.approx((x, y, 2 * z), abs=1e-4)
    solid = model.geom_group == COLLISION
    assert 1 <= solid.sum() <= 3
    reach = np.abs(model.geom_pos[solid] - (0, 0, z)) + model.geom_size[solid]
    assert (reach <= np.array(kind.half_size) + 1e-6).all()
    assert not model.geom_contype[~solid].any()
    assert not model.geom_conaffinity[~solid].any()
    assert model.body("thing").mass[0] == pytest.approx(kind.mass)
    assert model.nmeshface < (1200 if kind.name in BASIC_KINDS else 400)
    assert 2 * model.geom("thing_grip").size[:2].min() <= 0.08
    assert np.isclose(model.geom_rgba[~solid, :3], COLORS["teal"]).all(axis=1).any()


@every_object
def test_an_object_that_is_set_down_rests_and_sleeps(kind):
    spec = new_spec()
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, size=(1, 1, 0.1), pos=(0, 0, -0.1))
    body = add_object(spec, "thing", kind.name, kind.color)
    body.pos, body.quat = (0.3, 0.2, 0.002), (0.8, 0, 0, 0.6)
    data = start(spec)
    run(data, 0.2)
    assert np.abs(data.qvel).max() < 0.002
    assert data.qpos == pytest.approx((0.3, 0.2, 0, 0.8, 0, 0, 0.6), abs=0.001)
    run(data, 0.2)
    assert data.tree_asleep[0] >= 0


def test_objects_of_a_kind_share_their_meshes():
    spec = new_spec()
    add_object(spec, "mug 1", "mug", "red")
    meshes = len(spec.meshes)
    add_object(spec, "mug 2", "mug", "blue")
    assert spec.compile().nmesh == meshes


def test_an_unknown_name_is_refused_with_the_valid_ones():
    spec = new_spec()
    with pytest.raises(ValueError, match=r"'spork'.*fork"):
        add_object(spec, "a", "spork", "red")
    with pytest.raises(ValueError, match=r"'mauve'.*purple"):
        add_object(spec, "b", "fork", "mauve")
    with pytest.raises(ValueError, match=r"'couch'.*sofa"):
        add_furniture(spec, "c", "couch", "red", (0, 0), 0)


@every_receptacle
def test_furniture_is_built_to_its_entry(kind):
    spec = new_spec()
    add_furniture(spec, "piece", kind.name, kind.color, (0, 0), 0)
    data = start(spec)
    low, high = (-kind.width / 2, -kind.depth / 2, 0), (kind.width / 2, kind.depth / 2, kind.height)
    points = drawn_points(data)
    assert points.min(axis=0) == pytest.approx(low, abs=0.021)
    assert points.max(axis=0) == pytest.approx(high, abs=0.021)
    centre, half = data.site("piece_region").xpos, data.model.site("piece_region").size
    assert centre - half == pytest.approx((*kind.region[::2], kind.surface))
    assert (centre + half)[:2] == pytest.approx(kind.region[1::2])


@every_receptacle
def test_a_region_carries_the_tallest_object_in_its_corners(kind):
    data = furnished(kind, max(OBJECT_KINDS, key=lambda name: OBJECT_KINDS[name].half_size[2]))
    assert data.ncon == 0
    expected = things(data) - (0, 0, 0.002)
    run(data, 0.3)
    assert things(data) == pytest.approx(expected, abs=0.001)


@every_receptacle
def test_contents_show_from_near_and_far_unless_shut_in(kind):
    data = furnished(kind, "knife", robot=True)

    def views(renderer):
        for distance in (0.9, 2.2):
            data.joint(f"{ROBOT_PREFIX}base_x").qpos = -distance
            yield pixels(renderer, data, EXO, [f"thing {number}" for number in range(4)])

    with mujoco.Renderer(data.model, 368, 640) as renderer:
        if kind.door:
            assert np.max(list(views(renderer))) == 0
            open_door(data)
        near, far = views(renderer)
    assert near.min() >= 50
    assert far.min() >= 12


@pytest.mark.parametrize("degrees", [True, False])
@pytest.mark.parametrize("name", WITH_DOORS)
def test_a_door_stays_where_it_is_set_and_keeps_to_its_space(name, degrees):
    kind, spec = RECEPTACLE_KINDS[name], new_spec()
    spec.compiler.degree = degrees
    add_furniture(spec, "piece", name, kind.color, (0, kind.depth / 2), 0)
    data = start(spec)
    for position in np.linspace(*data.model.joint("piece_door").range, 5):
        data.joint("piece_door").qpos = position
        run(data, 0.2)
        assert data.joint("piece_door").qpos[0] == pytest.approx(position, abs=1e-3)
        points = drawn_points(data, "piece_door")
        assert points[:, 1].min() >= -0.6
        assert np.abs(points[:, 0]).max() <= kind.width / 2 + 0.1
    assert points[:, 1].min() < -0.5


def test_a_pulled_drawer_takes_tall_contents_along():
    data = furnished(RECEPTACLE_KINDS["drawer"], "book")
    data.model.opt.enableflags = 0
    before = things(data)
    for _ in range(800):
        data.qfrc_applied[data.model.joint("piece_door").dofadr] = 16
        run(data, 0.002)
    travel = data.model.joint("piece_door").range[1]
    assert things(data) == pytest.approx(before - (travel, 0, 0), abs=0.1)


@pytest.fixture
def robot():
    spec = new_spec()
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(5, 5, 1))
    add_robot(spec)
    return start(spec)


def test_the_robot_holds_a_compact_home_pose(robot):
    home = robot.qpos.copy()
    run(robot, 1)
    assert robot.qpos == pytest.approx(home, abs=1e-4)
    assert robot.ncon == 0
    assert np.abs(drawn_points(robot)[:, :2]).max() <= 0.55


def test_each_joint_follows_its_actuator(robot):
    targets = {"base_x": 0.3, "base_y": -0.2, "base_theta": 4.0}
    targets |= {"finger_left": 0.0425, "finger_right": 0.02}
    targets |= {f"fr3_joint{n}": angle + 0.2 for n, angle in enumerate(ARM_HOME, start=1)}
    for name, target in targets.items():
        robot.actuator(ROBOT_PREFIX + name).ctrl = target
    run(robot, 2)
    reached = {name: robot.joint(ROBOT_PREFIX + name).qpos[0] for name in targets}
    assert reached == pytest.approx(targets, abs=1e-3)


def test_the_flange_is_where_an_fr3_puts_it(robot):
    for number, angle in enumerate((0, -pi / 4, 0, -3 * pi / 4, 0, pi / 2, pi / 4), start=1):
        robot.joint(f"{ROBOT_PREFIX}fr3_joint{number}").qpos = angle
    mujoco.mj_kinematics(robot.model, robot)
    hand, foot = (robot.body(ROBOT_PREFIX + name) for name in ("hand", "fr3_link0"))
    assert hand.xpos - foot.xpos == pytest.approx((0.307, 0, 0.590), abs=0.001)
    assert hand.xmat.reshape(3, 3) == pytest.approx(np.diag([1, -1, -1]))


def test_any_held_object_is_clear_of_the_robot_and_seen_by_both_cameras():
    spec = new_spec()
    add_robot(spec)
    for number, kind in enumerate(OBJECT_KINDS.values()):
        add_object(spec, kind.name, kind.name, kind.color).pos = (-5, number, 0)
    data = start(spec)
    fingers = [f"{ROBOT_PREFIX}finger_{side}" for side in ("left", "right")]
    for finger in fingers:
        data.joint(finger).qpos = 0.0425
    touched, seen = set(), {}
    with mujoco.Renderer(data.model, 92, 160) as renderer:
        assert pixels(renderer, data, WRIST, fingers).min() > 50
        for name, kind in OBJECT_KINDS.items():
            parked, half_z = data.joint(name).qpos.copy(), kind.half_size[2]
            hang = (0, 0, max(2 * half_z - 0.02, half_z))
            data.joint(name).qpos[:3] = data.site(f"{ROBOT_PREFIX}grasp_site").xpos - hang
            seen[name] = min(pixels(renderer, data, camera, [name])[0] for camera in (EXO, WRIST))
            for bodies in data.model.geom_bodyid[data.contact.geom]:
                touched.add(tuple(data.model.body(body).name for body in bodies))
            data.joint(name).qpos = parked
    assert [pair for pair in touched if not set(pair) & set(fingers)] == []
    assert [name for name, count in seen.items() if count < 5] == []
