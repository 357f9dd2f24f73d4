"""What a navigation stack reads: the map, the base's odometry and the laser scan."""

import cmath
import math
from array import array

from geometry_msgs.msg import Vector3
from nav_msgs.msg import MapMetaData, OccupancyGrid, Odometry
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from sbench_ros.core.clock import STEP_NS
from sbench_ros.core.perception import Pose
from sbench_ros.nodes.common.convert import pose_to_msg, stamp_of
from sbench_ros.skills.navigation.laser import ANGLES, BEAMS, MAX_RANGE, scan
from sbench_ros.world.houses.occupancy import CELL, occupancy_of
from sbench_ros.world.layout import Layout
from sbench_ros.world.robot.transforms import BASE_LINK, LASER, MAP, ODOM
from sbench_ros.world.world import World


def map_of(layout: Layout) -> OccupancyGrid:
    house = occupancy_of(layout)
    width, height = house.cells.shape
    origin = pose_to_msg(Pose(*house.corner.tolist()))
    return OccupancyGrid(
        header=Header(stamp=stamp_of(0), frame_id=MAP),
        info=MapMetaData(resolution=CELL, width=width, height=height, origin=origin),
        data=array("b", house.cells.T.tobytes()),
    )


def odometry_of(step: int, pose: Pose, before: tuple[int, Pose] | None) -> Odometry:
    """The odometry message, with the mean velocity since `before` in the base's frame."""
    message = Odometry(header=Header(stamp=stamp_of(step), frame_id=ODOM), child_frame_id=BASE_LINK)
    message.pose.pose = pose_to_msg(pose)
    last_step, was = before or (step, pose)
    if last_step < step:
        seconds = (step - last_step) * STEP_NS / 1e9
        way = complex(pose.x - was.x, pose.y - was.y) * cmath.exp(-1j * pose.yaw) / seconds
        message.twist.twist.linear = Vector3(x=way.real, y=way.imag)
        message.twist.twist.angular.z = math.remainder(pose.yaw - was.yaw, math.tau) / seconds
    return message


def scan_of(world: World) -> LaserScan:
    now, layout = world.simulation.snapshot(), world.simulation.scene_spec.layout
    return LaserScan(
        header=Header(stamp=stamp_of(world.step), frame_id=LASER),
        angle_min=float(ANGLES[0]),
        angle_max=float(ANGLES[-1]),
        angle_increment=math.tau / BEAMS,
        scan_time=STEP_NS / 1e9,
        range_max=MAX_RANGE,
        ranges=array("f", scan(layout, now.base, now.doors, now.joints)),
    )
