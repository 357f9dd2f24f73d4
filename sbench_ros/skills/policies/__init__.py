"""Clients of policy servers."""

from sbench_ros.skills.policy import Policy
from sbench_ros.skills.policy_sentences import fill
from sbench_ros.skills.policy_settings import PolicySettings
from sbench_ros.world.state import ObjectState, ReceptacleState


def open_policy(settings: PolicySettings) -> Policy:
    """A client that connects when first asked. Raises `InputError` if the key cannot be sent."""
    # Every command reads the settings, and only these need websockets and msgpack.
    from sbench_ros.skills.policies._client import PolicyClient
    from sbench_ros.skills.policies._socket import PolicySocket

    return PolicyClient(settings, PolicySocket(settings))


def sentence_for(
    settings: PolicySettings, verb: str, item: ObjectState | None, place: ReceptacleState | None
) -> str:
    """The policy's instruction, from kinds and colours only, never from the author's names."""
    return fill(getattr(settings.sentences, verb), item, place)
