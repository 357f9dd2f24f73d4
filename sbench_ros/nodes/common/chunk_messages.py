"""Converts action chunks, the robot's state and policy calls to messages and back."""

import io
import json
from array import array
from typing import Any

import numpy as np
from PIL import Image as Picture
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header

from sbench_ros.msg import ActionChunk, PolicyCall
from sbench_ros.nodes.common.convert import pose_from_msg
from sbench_ros.skills.chunk_stream import NO_ACTIONS, RobotState
from sbench_ros.skills.policy import Inference, Pixels
from sbench_ros.world.robot.action_chunk import Chunk, ChunkError, checked


def chunk_to_msg(chunk: Chunk, **more: Any) -> Any:
    return ActionChunk(
        start_step=chunk.start_step,
        offset_ns=chunk.offset_ns,
        period_ns=chunk.period_ns,
        is_last=bool(chunk.is_last),
        n_dof=chunk.actions.shape[1],
        horizon=len(chunk.actions),
        flat=array("d", chunk.actions.ravel()),
        **more,
    )


def chunk_from_msg(message: Any) -> Chunk:
    """Convert and check a chunk. Raises `ChunkError`."""
    if len(message.flat) != message.horizon * message.n_dof or not message.period_ns:
        raise ChunkError("its size or its period is wrong")
    actions = NO_ACTIONS
    if message.horizon:
        actions = checked(np.reshape(message.flat, (message.horizon, message.n_dof)))
    return Chunk(message.start_step, message.period_ns, actions, message.offset_ns, message.is_last)


def image_to_msg(header: Header, pixels: Pixels) -> Image:
    height, width, _ = pixels.shape
    image = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
    image.data = array("B", pixels.tobytes())
    return image


def robot_state_from_msg(reply: Any) -> RobotState:
    images = {
        image.header.frame_id: np.frombuffer(image.data, np.uint8).reshape(image.height, -1, 3)
        for image in reply.images
    }
    return RobotState(
        reply.step,
        tuple(reply.arm),
        reply.gripper,
        pose_from_msg(reply.base),
        reply.gripping,
        reply.drops,
        reply.waited_steps,
        images,
    )


def inference_to_msg(inference: Inference, **more: Any) -> Any:
    return PolicyCall(
        images=[_png(key, pixels) for key, pixels in inference.images.items()],
        arm=array("d", inference.arm),
        gripper=float(inference.gripper),
        extras_json=json.dumps(dict(inference.extras)),
        actions=array("d", inference.actions.ravel()),
        problem=inference.problem,
        **more,
    )


def _png(key: str, pixels: Pixels) -> CompressedImage:
    file = io.BytesIO()
    Picture.fromarray(pixels).save(file, "PNG", compress_level=1)
    data = array("B", file.getvalue())
    return CompressedImage(header=Header(frame_id=key), format="png", data=data)
