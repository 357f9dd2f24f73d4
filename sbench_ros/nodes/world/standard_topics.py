"""The standard topics, which mirror each observation for RViz, tf and other tools."""

from functools import cache
from typing import Any

from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, JointState
from std_msgs.msg import Header, String

from sbench_ros.core.perception import Pose
from sbench_ros.msg import Inventory
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.chunk_messages import image_to_msg
from sbench_ros.nodes.common.convert import frame_to_msg, stamp_of
from sbench_ros.nodes.common.tf import TfBroadcaster
from sbench_ros.nodes.world.logging_node import LoggingNode
from sbench_ros.nodes.world.navigation_messages import map_of, odometry_of, scan_of
from sbench_ros.world.backends.base import HEIGHT, WIDTH
from sbench_ros.world.houses.furnishing import furnishing_of
from sbench_ros.world.robot.transforms import moving_transforms, static_transforms
from sbench_ros.world.world import World


class StandardTopics:
    def __init__(self, node: LoggingNode, *, has_map: bool) -> None:
        self._node, self._has_map = node, has_map
        self._last: tuple[int, Pose] | None = None
        self._scanned_step = -1
        self._tf = TfBroadcaster(node)
        cameras = (*names.RAW.values(), *names.COMPRESSED.values(), *names.CAMERA_INFO.values())
        for topic in (names.CLOCK, names.JOINT_STATES, names.ROOM, names.INVENTORY, *cameras):
            node.advertise(topic)
        node.advertise(names.SCAN)
        for topic in (names.MAP, names.ODOM) if has_map else ():
            node.advertise(topic)

    def begin(self, world: World) -> None:
        self.clock(world)
        self._tf.send(names.TF_STATIC, static_transforms(world.backend), stamp_of(0))
        self._last, self._scanned_step = None, -1
        layout = world.simulation.scene_spec.layout
        if self._has_map:
            self._node.publish(names.MAP, map_of(layout))
        if self._wants_scan:
            furnishing_of(layout)  # It compiles the house, which must not hold up a running clock.

    def clock(self, world: World) -> None:
        self._node.publish(names.CLOCK, Clock(clock=stamp_of(world.step)))

    def motion(self, world: World, *, is_moving: bool = False) -> None:
        stamp = stamp_of(world.step)
        world.backend.refresh()
        self._tf.send(names.TF, moving_transforms(world.backend), stamp)
        joints = world.backend.joints
        state = JointState(header=Header(stamp=stamp), name=[*joints], position=[*joints.values()])
        self._node.publish(names.JOINT_STATES, state)
        if self._has_map:
            now, before = (world.step, world.backend.base), self._last if is_moving else None
            self._node.publish(names.ODOM, odometry_of(*now, before))
            self._last = now
        # A teleport gives a step two poses, and tf could not say which a second scan is from.
        if world.step > self._scanned_step and self._wants_scan:
            self._scanned_step = world.step
            self._node.publish_unlogged(names.SCAN, scan_of(world))

    @property
    def _wants_scan(self) -> bool:
        """Whether the laser is read. A context has no scans, as it may come from a recording."""
        return self._node.is_query and self._node.has_outside_subscribers(names.SCAN)

    def mirror(self, world: World, observation: Any) -> None:
        node, stamp = self._node, observation.header.stamp
        self.motion(world)
        node.publish(names.ROOM, String(data=observation.room))
        if not observation.passing:
            inventory = Inventory(header=observation.header, items=observation.inventory)
            node.publish(names.INVENTORY, inventory)
        frames = {frame.header.frame_id: frame for frame in observation.frames}
        for camera in names.RAW:
            self._camera(world, Header(stamp=stamp, frame_id=camera), frames.get(camera))

    def _camera(self, world: World, header: Header, frame: Any) -> None:
        """Publish a camera's topics. A frame that the agent did not get is rendered on demand."""
        node, camera = self._node, header.frame_id
        publish = node.publish_unlogged if frame is None else node.publish
        if frame is None and node.has_outside_subscribers(names.COMPRESSED[camera]):
            frame = frame_to_msg(world.cameras.frame(camera))
            frame.header = header
        if frame is not None:
            publish(names.COMPRESSED[camera], frame)
        if wants_raw := node.has_outside_subscribers(names.RAW[camera]):
            pixels = world.cameras.pixels(camera)
            node.publish_unlogged(names.RAW[camera], image_to_msg(header, pixels))
        topic = names.CAMERA_INFO[camera]
        if frame is not None or wants_raw or node.has_outside_subscribers(topic):
            info = _info(world.backend.focal_length(camera))
            info.header = header
            publish(topic, info)


@cache
def _info(focal: float) -> CameraInfo:
    x, y = (WIDTH - 1) / 2, (HEIGHT - 1) / 2
    return CameraInfo(
        height=HEIGHT,
        width=WIDTH,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=[focal, 0.0, x, 0.0, focal, y, 0.0, 0.0, 1.0],
        r=[1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p=[focal, 0.0, x, 0.0, 0.0, focal, y, 0.0, 0.0, 0.0, 1.0, 0.0],
    )
