"""The trial call to a policy server, which comes before a run and in `sbench doctor`."""

import time
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from sbench_ros.core.perception import EXO, WRIST, Pose
from sbench_ros.skills.chunk_stream import NO_ACTIONS
from sbench_ros.skills.policies._action_space import WINDOW
from sbench_ros.skills.policies._client import PolicyClient
from sbench_ros.skills.policies._socket import PolicySocket
from sbench_ros.skills.policy import PolicyError, PolicyInput
from sbench_ros.skills.policy_sentences import fill
from sbench_ros.skills.policy_settings import READY, UNNAMED, PolicySettings
from sbench_ros.skills.settings import ChunkSettings
from sbench_ros.world.backends.base import HEIGHT, WIDTH
from sbench_ros.world.layout import ObjectSpec

_MUG = ObjectSpec("mug", "mug", "red")
_GLANCE_S = 3.0
_NO_ACTION_SPACE = (
    "does not say what its actions mean. Give --policy-joints (or policy.joints) absolute, "
    "relative or velocity. openpi's pi05_droid gives velocity; its *_jointpos checkpoints and "
    "MolmoBot give absolute"
)
_NO_HORIZON = (
    "gives one action a reply, and does not say how many it buffers. "
    "Set policy.execute_horizon to that number, or to 1 if it buffers none"
)


@dataclass(frozen=True)
class Trial:
    """The `settings` with what was learned, and the size and time of the first reply."""

    settings: PolicySettings
    actions: int
    seconds: float


def try_policy(settings: PolicySettings, chunks: ChunkSettings, sentence: str | None) -> Trial:
    """Send what a skill would, with made-up frames. Raises `PolicyError` or `InputError`."""
    given = _observation(settings, chunks, sentence or fill(settings.sentences.pick, _MUG, None))
    with closing(PolicySocket(settings)) as socket:
        said = PolicyClient(settings, socket).metadata()
        if conflict := said.conflict(settings):
            raise socket.failure(conflict)
        if not (joints := settings.joints or said.joints):
            raise socket.failure(_NO_ACTION_SPACE)
        name = settings.name or said.name or UNNAMED + settings.address
        learned = {"name": name, "server_name": said.name, "joints": joints}
        settings = settings.model_copy(update=learned)
        with closing(PolicyClient(settings, socket)) as client:
            began = time.monotonic()
            actions = client.infer(given).actions
            seconds, seen = time.monotonic() - began, len(actions)
            if settings.send_tail and seen > 1:
                # As in a skill, the tail includes the reply's rows beyond the chunk's length.
                length = min(chunks.length, seen)
                lead = max(1, min(chunks.lead, length // 2))
                tail = actions[length - lead :]
                seen += len(client.infer(replace(given, tail=tail, delay=lead)).actions)
            while seen < WINDOW:
                seen += len(client.infer(given).actions)
            if len(actions) == 1:
                if joints != "absolute" and not (settings.execute_horizon or said.execute_horizon):
                    raise socket.failure(_NO_HORIZON)
                horizon = client.find_horizon(given)
                if (told := settings.execute_horizon) not in (None, horizon):
                    cause = f"buffers {horizon} actions, but policy.execute_horizon is {told}"
                    raise socket.failure(cause)
                settings = settings.model_copy(update={"execute_horizon": horizon})
    return Trial(settings, len(actions), seconds)


def try_one_call(settings: PolicySettings, chunks: ChunkSettings) -> str:
    """The trial, as a line for the doctor."""
    trial = try_policy(settings, chunks, None)
    count = f"{trial.actions} {'actions' if trial.actions > 1 else 'action'}"
    return f"{count} in {1000 * trial.seconds:.0f} ms, from {trial.settings.title}"


def require_same_server(settings: PolicySettings) -> None:
    """Raise `PolicyError` if a server answers, and says that it has another policy."""
    brief = settings.model_copy(update={"retries": 0, "timeout_s": _GLANCE_S})
    with closing(PolicySocket(brief)) as socket:
        try:
            said = PolicyClient(brief, socket).metadata()
        except PolicyError:
            return
    if conflict := said.conflict(settings):
        raise socket.failure(conflict)


def _observation(settings: PolicySettings, chunks: ChunkSettings, sentence: str) -> PolicyInput:
    # Not of one colour, since a server may divide a frame by its spread.
    ramp = np.linspace((60, 90, 120), (200, 170, 140), WIDTH).astype(np.uint8)
    images = dict.fromkeys((EXO, WRIST), np.tile(ramp, (HEIGHT, 1, 1)))
    arm = settings.start_joints or READY
    return PolicyInput(sentence, images, arm, 0.0, Pose(), NO_ACTIONS, 0, chunks.period_ns / 1e9)
