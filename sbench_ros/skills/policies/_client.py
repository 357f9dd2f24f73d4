"""A policy behind a websocket, whose replies become absolute commands."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np

from sbench_ros.skills.chunk_stream import NO_ACTIONS
from sbench_ros.skills.policies._action_space import ActionSpaceCheck
from sbench_ros.skills.policies._buffer import USUAL_HORIZON, measure_horizon
from sbench_ros.skills.policies._metadata import PolicyMetadata, read_metadata
from sbench_ros.skills.policies._molmospaces import MolmoSpacesProtocol
from sbench_ros.skills.policies._openpi import OpenPiProtocol
from sbench_ros.skills.policies._socket import PolicySocket
from sbench_ros.skills.policies._wire import Fields, WireProtocol, pack, unpack
from sbench_ros.skills.policy import Inference, PolicyError, PolicyInput
from sbench_ros.skills.policy_settings import PolicySettings
from sbench_ros.world.robot.action_chunk import ARM, GRIPPER_COLUMN, Actions, ChunkError, checked

_log = logging.getLogger(__name__)


class PolicyClient:
    def __init__(self, settings: PolicySettings, socket: PolicySocket) -> None:
        self._settings, self._socket = settings, socket
        is_openpi = settings.protocol == "openpi"
        self._wire: WireProtocol = OpenPiProtocol() if is_openpi else MolmoSpacesProtocol()
        self._is_new_skill = self._is_unanswered = False
        self._rows = NO_ACTIONS  # The last reply, in the server's own units.
        self._check = ActionSpaceCheck(settings.joints, self._wire.closed)
        self._last: PolicyInput | None = None  # Since the server's buffer was last empty.
        self._horizon = settings.execute_horizon
        self._gives_singles = self._horizon is not None
        self._replies = 0  # Replies since then.
        self._losses = 0  # The socket's, by then.

    def metadata(self) -> PolicyMetadata:
        """The server's metadata. Connects if it must, and sends nothing. Raises `PolicyError`."""
        self._socket.exchange(None)
        return self._metadata()

    def reset(self) -> None:
        """Note a new skill. No protocol has a message for it: servers keep state by connection."""
        self._is_new_skill = True

    def infer(self, given: PolicyInput) -> Inference:
        if self._is_new_skill:
            self._end_skill()
        request, tail = self._wire.request(given), self._tail(given)
        self._last = given
        self._rows = self._read(self._send(request.body | tail))
        if found := self._check.contradiction(self._rows, given.arm, given.period_s):
            raise self._socket.failure(f"sends {found}")
        extras = {key: np.asarray(v).tolist() for key, v in {**request.extras, **tail}.items()}
        actions = self._commands(self._rows, given)
        return Inference(request.images, request.arm, request.gripper, actions, extras=extras)

    def find_horizon(self, given: PolicyInput) -> int:
        """How many actions a server that gives one a reply buffers. Raises `PolicyError`."""

        def command_for(angle: float) -> float:
            turned = replace(given, arm=(angle, *given.arm[1:]))
            return float(self._read(self._send(self._wire.request(turned).body))[0, 0])

        is_absolute = self._settings.joints == "absolute"
        if is_absolute and (measured := measure_horizon(command_for, given.arm[0])):
            self._horizon, self._replies = measured, 1
        self._horizon = self._horizon or self._metadata().execute_horizon or USUAL_HORIZON
        return self._horizon

    def close(self) -> None:
        """Empty the buffer and disconnect. If the server just failed, the next skill empties it."""
        try:
            if not self._is_unanswered:
                self._end_skill()
        except PolicyError as error:
            _log.warning("The server's buffer is yet to be emptied: %s", error)
        finally:
            self._is_new_skill = True
            self._socket.close()

    def _end_skill(self) -> None:
        self._empty_buffer()
        self._socket.close()
        self._is_new_skill, self._rows = False, NO_ACTIONS
        self._check = ActionSpaceCheck(self._settings.joints, self._wire.closed)

    def _empty_buffer(self) -> None:
        """Ask for the rest of the last prediction, which some servers keep across connections."""
        if self._last and self._gives_singles:
            if self._socket.losses != self._losses:  # A lost request may or may not have counted.
                self.find_horizon(self._last)
            for _ in range(-self._replies % (self._horizon or USUAL_HORIZON)):
                self._send(self._wire.request(self._last).body)
        self._last, self._replies, self._losses = None, 0, self._socket.losses

    def _send(self, body: Fields) -> bytes:
        self._is_unanswered = True
        data = self._socket.exchange(pack(self._wire, body))
        self._is_unanswered = False
        self._replies += 1
        return data

    def _metadata(self) -> PolicyMetadata:
        return read_metadata(unpack(self._wire, self._socket.metadata), self._socket.quote)

    def _tail(self, given: PolicyInput) -> dict[str, Any]:
        """The fields for real-time chunking, under the names that LeRobot's policies take."""
        if not self._settings.send_tail or not len(given.tail):
            return {}
        # The server's own rows, since thresholds and sums cannot be undone.
        left = self._rows[-len(given.tail) :].astype(np.float32)
        return {"prev_chunk_left_over": left, "inference_delay": given.delay}

    def _read(self, data: bytes) -> Actions:
        """A reply's rows. One that cannot be played is an error, never the policy's failure."""
        # Another policy may have taken the address since the last connection.
        if conflict := self._metadata().conflict(self._settings):
            raise self._socket.failure(conflict)
        reply = unpack(self._wire, data)
        if missing := [key for key in self._wire.reply_keys if key not in reply]:
            said = reply.get("error")
            found = said if isinstance(said, str) else f"keys: {', '.join(map(str, reply))}"
            raise self._socket.failure(
                f"sent no {missing[0]!r} ({self._socket.quote(found) if reply else 'no map'}); "
                f"does it speak the {self._settings.protocol} protocol?"
            )
        try:
            rows = self._wire.rows(reply)
        except ChunkError as error:
            raise self._unplayable(error) from None
        self._gives_singles = len(rows) == 1
        return rows

    def _commands(self, rows: Actions, given: PolicyInput) -> Actions:
        settings = self._settings
        assert settings.joints, "the trial call settles the action space"
        arm, gripper = rows[:, :GRIPPER_COLUMN], rows[:, GRIPPER_COLUMN:] / self._wire.closed
        if settings.joints == "velocity":
            arm = arm.clip(-1, 1) * settings.full_speed * given.period_s
        if settings.joints != "absolute":
            with np.errstate(over="ignore", invalid="ignore"):
                arm = given.arm + arm.cumsum(axis=0)
        if settings.gripper == "binary":
            gripper = np.where(gripper > settings.gripper_threshold, 1.0, 0.0)
        try:
            return checked(np.hstack([arm, gripper.clip(0, 1)]), (ARM,))
        except ChunkError as error:
            raise self._unplayable(error) from None

    def _unplayable(self, error: ChunkError) -> PolicyError:
        return self._socket.failure(f"sent a chunk that cannot be played: {error}")
