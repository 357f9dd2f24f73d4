"""MolmoSpaces' native protocol: its sensors' names, and an action for each move group."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbench_ros.core.perception import EXO, WRIST
from sbench_ros.skills.policies._wire import Fields, PolicyRequest, as_rows, numbers
from sbench_ros.skills.policy import PolicyInput
from sbench_ros.world.robot.action_chunk import GRIPPER_COLUMN, Actions, ChunkError, checked

_CAMERAS = {"exo_camera_1": EXO, "wrist_camera": WRIST}
_CLOSED_RAD = 0.824033  # Of each driver joint of a Robotiq 2F-85.


class MolmoSpacesProtocol:
    reply_keys: tuple[str, ...] = ("arm", "gripper")
    closed = 255.0

    def request(self, given: PolicyInput) -> PolicyRequest:
        images = {key: given.images[camera] for key, camera in _CAMERAS.items()}
        angle, base = given.gripper * _CLOSED_RAD, given.base
        turn = (math.cos(base.yaw / 2), 0, 0, math.sin(base.yaw / 2))
        extras = {"robot_base_pose": np.array((base.x, base.y, 0, *turn), np.float32)}
        qpos = {"arm": list(map(float, given.arm)), "gripper": [float(angle)] * 2}
        body = {**images, **extras, "qpos": qpos, "task": given.sentence}
        return PolicyRequest(body, images, given.arm, angle, extras)

    def rows(self, reply: Fields) -> Actions:
        arm = checked(as_rows(reply["arm"]), (GRIPPER_COLUMN,))
        try:
            gripper = np.reshape(reply["gripper"], (len(arm), 1))
        except ValueError:
            raise ChunkError(f"expected {len(arm)} gripper values, one an action") from None
        return np.hstack([arm, checked(gripper, (1,))])

    def pack_array(self, array: NDArray[Any]) -> Fields:
        about = {b"type": array.dtype.str, b"kind": b"", b"shape": array.shape}
        return {b"nd": True, b"data": array.tobytes(), **about}

    def unpack_array(self, fields: Fields) -> Any:
        return numbers(fields[b"data"], fields[b"type"], fields[b"shape"] if fields[b"nd"] else ())
