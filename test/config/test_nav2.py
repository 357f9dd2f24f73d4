"""Nav2's parameters against the base and the houses that they are for."""

import math

import numpy as np
import pytest
from scipy import ndimage

from sbench_ros.skills.navigation.driving import point_at, roomy_pose, stop_for
from sbench_ros.skills.navigation.path_planner import TIGHTEST, path_planner_for
from sbench_ros.skills.navigation.path_timing import SPEED, TURN
from sbench_ros.world.houses.occupancy import CELL, FREE
from support.episodes import script_of, small
from support.scanning_server import PARAMS, RADIUS


def test_the_limits_are_within_those_of_the_base():
    controller = PARAMS["controller_server"]["ros__parameters"]
    mppi, smoother = controller["FollowPath"], PARAMS["velocity_smoother"]["ros__parameters"]
    assert [mppi["vx_max"], mppi["vy_max"], mppi["wz_max"]] == smoother["max_velocity"]
    assert math.hypot(mppi["vx_max"], mppi["vy_max"]) <= SPEED
    assert mppi["wz_max"] <= TURN
    assert mppi["model_dt"] == 1 / controller["controller_frequency"]  # Or MPPI will not start.
    local = PARAMS["local_costmap"]["local_costmap"]["ros__parameters"]
    assert local["robot_radius"] == RADIUS >= TIGHTEST + CELL / 2


@pytest.mark.parametrize("plan", ["row", "home"])
@pytest.mark.parametrize("seed", range(3))
def test_the_inflated_map_joins_every_pose_that_the_server_is_given(tmp_path, plan, seed):
    house = small()["house"] | {"seed": seed, "plan": plan}
    layout = script_of(tmp_path, small(house=house)).scene_spec.layout
    planner = path_planner_for(layout, {}, {})
    areas, _ = ndimage.label(
        ndimage.distance_transform_edt(planner.map.cells == FREE, CELL) > RADIUS
    )
    poses = [*(room.pose for room in layout.rooms), *(piece.stand for piece in layout.receptacles)]
    given = [roomy_pose(planner, stop_for(planner, pose, is_embodied=False)) for pose in poses]
    cells = (np.array([point_at(pose) for pose in given]) - planner.map.corner) // CELL
    (area,) = set(areas[*cells.astype(int).T])
    assert area
