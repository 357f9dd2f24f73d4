"""What the checks need of a unit's bag."""

from dataclasses import dataclass
from pathlib import Path

from sbench_ros.core import topics
from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.errors import InputError
from sbench_ros.core.perception import Observation
from sbench_ros.skills.skill_record import SkillRecord
from sbench_ros.storage import recording as stored
from sbench_ros.storage.bag import is_closed
from sbench_ros.world.state import WorldState

_TOPICS = (topics.OBSERVATION, topics.STATE, topics.SKILL, topics.PROMPT)


@dataclass(frozen=True)
class TrueObservation:
    """One observation, and the truth at that time."""

    observation: Observation
    state: WorldState

    def lists(self, name: str) -> bool:
        """Whether the object is in the inventory."""
        item = self.state.object_named.get(name)
        return item is not None and any(i.id == item.id for i in self.observation.inventory)


@dataclass(frozen=True)
class UnitHistory:
    """What one unit's robot observed, did and was told."""

    moments: tuple[TrueObservation, ...]
    skills: tuple[SkillRecord, ...]
    prompts: tuple[Prompt, ...]

    @property
    def asked(self) -> list[int]:
        """The index in `moments` at which each request was made."""
        return [prompt.observation - 1 for prompt in self.prompts if prompt.is_request]


def read_history(bag: Path) -> UnitHistory:
    """Raises `InputError` if the bag is missing, or was damaged after it had been closed."""
    try:
        heard = stored.read_recording(bag, _TOPICS)
    except stored.BagError:
        heard = None
    if heard is None or (heard.damage and is_closed(bag)):
        cause = "is missing or damaged; move its unit's folder away to have that run again"
        raise InputError(f"{bag} {cause}")
    return history_of(heard)


def history_of(heard: stored.Recording) -> UnitHistory:
    observations, states, skills, prompts = map(heard.of, _TOPICS)
    return UnitHistory(
        tuple(
            TrueObservation(*pair) for pair in zip(observations, states, strict=not heard.damage)
        ),
        tuple(skills),
        tuple(prompts),
    )
