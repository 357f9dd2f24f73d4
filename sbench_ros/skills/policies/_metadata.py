"""What a policy server says of itself, in the first message of a connection."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sbench_ros.skills.policies._wire import Fields
from sbench_ros.skills.policy_settings import PolicySettings

# Neither protocol has a schema. MolmoSpaces sends `model_name`, MolmoBot its checkpoint too, and
# servers after RoboArena's `action_space`. The other keys are common in policies' configurations.
_NAME_KEYS = ("model_name", "policy_name", "name", "model")
_CHECKPOINT_KEYS = ("hf_repo", "local_path", "checkpoint", "checkpoint_path")
_SPACE_KEYS = ("action_space", "action_type", "joints")
_HORIZON_KEYS = ("execute_horizon", "n_action_steps", "chunk_size", "action_horizon")
# The first that matches decides. Empty stands for a space that the executor cannot play.
_SPACES = (
    ("cartesian|effector|torque|(^|[^a-z])(eef?|tcp)($|[^a-z])", ""),
    ("(?<!le)vel", "velocity"),
    ("(?<![a-z])rel|delta", "relative"),
    ("abs|(joint|^q).?(pos|angle)", "absolute"),
)
_LONGEST_PART = 140
_LONGEST_HORIZON = 1000


@dataclass(frozen=True)
class PolicyMetadata:
    """A server's description of its policy. What it does not say is empty or None."""

    name: str
    action_space: str  # In the server's own words.
    joints: str | None  # As in the settings, or empty for a space that cannot be played.
    execute_horizon: int | None

    def conflict(self, settings: PolicySettings) -> str:
        """What the server says against the settings, to follow "the policy server". Or empty."""
        if self.joints == "":
            return f"has the action space {self.action_space!r}, but only joints can be commanded"
        if settings.server_name not in (None, self.name):
            now, was = (repr(n) if n else "no name" for n in (self.name, settings.server_name))
            return (
                f"gives {now} for its policy, and this run's gave {was}. "
                "Another policy needs another run: give it a new --policy-name or --out"
            )
        if self.joints and settings.joints and self.joints != settings.joints:
            return (
                f"has the action space {self.action_space!r}, but policy.joints is "
                f"{settings.joints}; give --policy-joints {self.joints}"
            )
        return ""


def read_metadata(fields: Fields, quote: Callable[[str], str]) -> PolicyMetadata:
    """Parse a server's first message. `quote` makes its text safe to store."""

    def text(keys: Iterable[str]) -> str:
        found = (quote(value) for key in keys if isinstance(value := fields.get(key), str))
        return next(filter(None, found), "")[-_LONGEST_PART:].strip()

    name = ": ".join(filter(None, (text(_NAME_KEYS), text(_CHECKPOINT_KEYS))))
    space = text(_SPACE_KEYS)
    joints = next((kind for words, kind in _SPACES if re.search(words, space.lower())), None)
    counts = (fields.get(key) for key in _HORIZON_KEYS)
    horizon = next((n for n in counts if type(n) is int and 0 < n <= _LONGEST_HORIZON), None)
    return PolicyMetadata(name, space, joints, horizon)
