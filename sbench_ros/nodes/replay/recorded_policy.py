"""What takes the place of a policy server and of the cameras, when a query is simulated again."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from sbench_ros.core.perception import EXO, Frame
from sbench_ros.nodes.replay.recorded_decisions import PolicyReply
from sbench_ros.skills.policy import Inference, Policy, PolicyError, PolicyInput
from sbench_ros.world.robot.action_chunk import ARM
from sbench_ros.world.robot.cameras import Cameras
from sbench_ros.world.state import WorldState
from sbench_ros.world.world import World

FILM_STEPS = 3  # From one frame to the next.


class RecordedPolicy:
    """Gives the recorded replies in their order, and `then` those of a real policy."""

    def __init__(self, replies: Iterable[PolicyReply], then: Policy | None) -> None:
        self._replies, self._then = deque(replies), then

    def reset(self) -> None:
        if self._then:
            self._then.reset()

    def infer(self, given: PolicyInput) -> Inference:
        if self._replies:
            reply = self._replies.popleft()
            actions = np.reshape(reply.actions, (-1, ARM))
            return Inference({}, given.arm, given.gripper, actions, reply.problem)
        if self._then is None:
            raise PolicyError("the policy is asked more often than was recorded")
        return self._then.infer(given)

    def close(self) -> None:
        if self._then:
            self._then.close()


class NoCameras(Cameras):
    def frame(self, camera: str) -> Frame:
        return Frame(camera, b"")

    def close_ups(self, state: WorldState) -> tuple[Frame, ...]:
        return ()

    def bodies_in_view(self) -> frozenset[int]:
        return frozenset()


def film(world: World, folder: Path) -> None:
    """Until the unit ends, save the exo view as STEP.jpg while the robot moves."""
    play = world.playback.play

    def play_and_film(start: int, steps: int) -> bool:
        has_moved = False
        for step in range(start + 1, start + steps + 1):
            has_moved |= (moves := play(step - 1, 1))
            if moves and step % FILM_STEPS == 0:
                world.backend.refresh()
                Image.fromarray(world.cameras.pixels(EXO)).save(folder / f"{step}.jpg", quality=90)
        return has_moved

    world.playback.play = play_and_film  # type: ignore[method-assign]
