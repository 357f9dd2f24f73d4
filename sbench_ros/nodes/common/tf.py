"""Broadcasts transforms: through tf2_ros where it imports, and on the same topics where not."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from geometry_msgs import msg as geometry
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from sbench_ros.nodes.common.interfaces import TF, TF_STATIC, Topic
from sbench_ros.nodes.common.node import GraphNode, qos_of
from sbench_ros.world.robot.transforms import Transform


class TfBroadcaster:
    def __init__(self, node: GraphNode) -> None:
        self._node = node
        try:
            import tf2_ros
        except ImportError:
            node.advertise(TF)
            node.advertise(TF_STATIC)
        else:
            node.advertise(TF, tf2_ros.TransformBroadcaster(node, qos_of(TF)).pub_tf)
            node.advertise(TF_STATIC, tf2_ros.StaticTransformBroadcaster(node).pub_tf)

    def send(self, topic: Topic, transforms: Iterable[Transform], stamp: Any) -> None:
        stamped = [_stamped(transform) for transform in transforms]
        for message in stamped:
            message.header.stamp = stamp
        self._node.publish(topic, TFMessage(transforms=stamped))


@lru_cache(maxsize=256)
def _stamped(transform: Transform) -> geometry.TransformStamped:
    x, y, z = transform.translation
    w, i, j, k = transform.rotation
    return geometry.TransformStamped(
        header=Header(frame_id=transform.parent),
        child_frame_id=transform.child,
        transform=geometry.Transform(
            translation=geometry.Vector3(x=x, y=y, z=z),
            rotation=geometry.Quaternion(x=i, y=j, z=k, w=w),
        ),
    )
