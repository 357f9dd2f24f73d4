"""A NavigateToPose server for a process of its own. It imports nothing of sbench_ros.

It has Nav2's inputs and habits. It plans over `map` and `scan` with Nav2's radius, finds the base
and the laser by tf at the scan's stamp, and limits its acceleration by `odom`. Without a fresh scan
it commands a stop, as the collision monitor does, and in the end aborts.
"""

import cmath
import math
from pathlib import Path

import numpy as np
import rclpy
import yaml
from geometry_msgs.msg import Twist
from nav2_msgs.action import NavigateToPose
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.task import Future
from scipy import ndimage
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

PARAMS = yaml.safe_load((Path(__file__).parents[2] / "config/nav2/params.yaml").read_text())
RADIUS = PARAMS["global_costmap"]["global_costmap"]["ros__parameters"]["robot_radius"]
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SPEED, LOOK_AHEAD, TOLERANCE = 0.7, 5, 0.25  # m/s, cells and m
PATIENCE = 45  # Messages of odometry without a usable scan.
FAILED_TO_MAKE_PROGRESS, NO_VALID_PATH = 105, 208


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


def steps_to(goal, is_free):
    """Each cell's number of steps to the goal's, by a wavefront. Infinite where there is no way."""
    steps, reached = np.full(is_free.shape, np.inf), np.zeros_like(is_free)
    front, count = reached.copy(), 0
    front[goal] = is_free[goal]
    while front.any():
        steps[front], reached, count = count, reached | front, count + 1
        front = ndimage.binary_dilation(front) & is_free & ~reached
    return steps


class ScanningServer(Node):
    def __init__(self):
        super().__init__("scanning_server")
        self.grid = self.odometry = None
        self.scans, self.links, self.time, self._next = [], {}, 0.0, Future()
        self.cmd_vel = self.create_publisher(Twist, "cmd_vel", 1)
        self.create_subscription(OccupancyGrid, "map", lambda m: setattr(self, "grid", m), LATCHED)
        self.create_subscription(LaserScan, "scan", self.on_scan, qos_profile_sensor_data)
        self.create_subscription(Odometry, "odom", self.on_odometry, 1)
        self.create_subscription(TFMessage, "tf", self.on_tf, 100)
        self.create_subscription(TFMessage, "tf_static", lambda m: self.on_tf(m, True), LATCHED)
        self.server = ActionServer(
            self,
            NavigateToPose,
            "navigate_to_pose",
            self.navigate,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse.ACCEPT if self.grid else GoalResponse.REJECT,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def on_scan(self, scan):
        self.scans = [scan, *self.scans[:4]]

    def on_tf(self, message, is_static=False):
        time = None if is_static else seconds(message.transforms[0].header.stamp)
        if time is not None:
            if time < self.time:  # The clock has been reset, at which tf2 forgets too.
                self.links = {key: link for key, link in self.links.items() if key[1] is None}
            self.time = time
        self.links |= {(link.child_frame_id, time): link for link in message.transforms}

    def on_odometry(self, message):
        self.odometry, due, self._next = message, self._next, Future()
        due.set_result(None)

    def lookup(self, frame, time):
        """A level frame's place and heading in `map`, as complex numbers. Raises `KeyError`."""
        if frame == "map":
            return 0j, 1 + 0j
        link = self.links.get((frame, None)) or self.links[frame, time]
        place, heading = self.lookup(link.header.frame_id, time)
        shift, turn = link.transform.translation, link.transform.rotation
        return place + heading * complex(shift.x, shift.y), heading * complex(turn.w, turn.z) ** 2

    def sense(self):
        """The base's place and heading and the scan's points, or None without a fresh scan."""
        for scan in self.scans:
            time = seconds(scan.header.stamp)
            if abs(seconds(self.odometry.header.stamp) - time) > 1:
                continue
            try:
                laser, heading = self.lookup(scan.header.frame_id, time)
                base = self.lookup("base_footprint", time)
            except KeyError:
                continue
            ranges = np.array(scan.ranges)
            beams = np.exp(1j * (scan.angle_min + scan.angle_increment * np.arange(len(ranges))))
            is_hit = ranges <= scan.range_max
            return *base, laser + heading * beams[is_hit] * ranges[is_hit]
        return None

    def cell(self, place):
        origin, side = self.grid.info.origin.position, self.grid.info.resolution
        return np.intp((place.imag - origin.y) // side), np.intp((place.real - origin.x) // side)

    def plan(self, goal, points):
        info = self.grid.info
        is_floor = np.reshape(self.grid.data, (info.height, info.width)) == 0
        is_floor[self.cell(points)] = False
        gaps = ndimage.distance_transform_edt(is_floor, info.resolution)
        # The middle of a doorway costs less than its sides.
        return steps_to(self.cell(goal), gaps > RADIUS) + 40 * (0.55 - gaps).clip(min=0)

    def way_down(self, costs, place):
        """The direction of the cheapest cell nearby, or None if none leads to the goal."""
        ways = np.exp(1j * np.linspace(0, math.tau, 24, endpoint=False))
        reaches = self.grid.info.resolution * np.arange(2, LOOK_AHEAD)
        ahead = costs[self.cell(place + ways[:, None] * reaches)].sum(axis=1)
        return ways[ahead.argmin()] if np.isfinite(ahead.min()) else None

    def command(self, velocity):
        now = self.odometry.twist.twist.linear
        change = velocity - complex(now.x, now.y)
        velocity -= change - cmath.rect(min(abs(change), 0.5), cmath.phase(change))
        twist = Twist()
        twist.linear.x, twist.linear.y = velocity.real, velocity.imag
        self.cmd_vel.publish(twist)

    async def navigate(self, handle):
        target = handle.request.pose.pose.position
        goal, costs, blind, code = complex(target.x, target.y), None, 0, 0
        while not handle.is_cancel_requested and not code:
            await self._next
            if (sensed := self.sense()) is None:
                self.command(0j)
                blind += 1
                code = FAILED_TO_MAKE_PROGRESS if blind > PATIENCE else 0
                continue
            (place, heading, points), blind = sensed, 0
            if abs(goal - place) < TOLERANCE:
                break
            costs = self.plan(goal, points) if costs is None else costs
            if (way := self.way_down(costs, place)) is None:
                code = NO_VALID_PATH
            else:
                self.command(SPEED * way / heading)
        self.cmd_vel.publish(Twist())
        (
            handle.abort
            if code
            else handle.canceled
            if handle.is_cancel_requested
            else handle.succeed
        )()
        return NavigateToPose.Result(error_code=code)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(ScanningServer())
