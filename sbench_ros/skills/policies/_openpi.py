"""openpi's protocol, with the keys of its DROID policies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sbench_ros.core.perception import EXO, WRIST
from sbench_ros.skills.policies._wire import Fields, PolicyRequest, as_rows, numbers
from sbench_ros.skills.policy import Pixels, PolicyInput
from sbench_ros.world.robot.action_chunk import ARM, Actions, checked

_CAMERAS = {"observation/exterior_image_1_left": EXO, "observation/wrist_image_left": WRIST}
_SIDE = 224


class OpenPiProtocol:
    reply_keys: tuple[str, ...] = ("actions",)
    closed = 1.0

    def request(self, given: PolicyInput) -> PolicyRequest:
        images = {key: _padded(given.images[camera]) for key, camera in _CAMERAS.items()}
        body = images | {
            "observation/joint_position": np.array(given.arm),
            "observation/gripper_position": np.array([given.gripper]),
            "prompt": given.sentence,
        }
        return PolicyRequest(body, images, given.arm, given.gripper)

    def rows(self, reply: Fields) -> Actions:
        return checked(as_rows(reply["actions"]), (ARM,))

    def pack_array(self, array: NDArray[Any]) -> Fields:
        about = {b"dtype": array.dtype.str, b"shape": array.shape}
        return {b"__ndarray__": True, b"data": array.tobytes(), **about}

    def unpack_array(self, fields: Fields) -> Any:
        if b"__npgeneric__" in fields:
            return fields[b"data"]
        return numbers(fields[b"data"], fields[b"dtype"], fields[b"shape"])


def _padded(pixels: Pixels) -> Pixels:
    """The image, shrunk to fit a black square and centred in it."""
    height, width, _ = pixels.shape
    shrink = max(height, width) / _SIDE
    # Rounded down, as the images were in training.
    size = int(width / shrink), int(height / shrink)
    square = Image.new("RGB", (_SIDE, _SIDE))
    corner = (_SIDE - size[0]) // 2, (_SIDE - size[1]) // 2
    square.paste(Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR), corner)
    return np.asarray(square)
