"""A context as an unprivileged arm got it, from the two topics that every agent must read."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from sbench_ros.core import topics
from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.perception import Observation
from sbench_ros.memory.arm import Experience, Utterance
from sbench_ros.storage.recording import BagError, read_recording


def experiences_of(
    prompts: Iterable[Prompt], observations: Iterator[Observation]
) -> Iterator[Experience]:
    """One for each prompt, with the observations since the one before."""
    count = 0
    for stamp, prompt in enumerate(prompts, 1):
        seen, count = tuple(islice(observations, prompt.observation - count)), prompt.observation
        heard = (Utterance(prompt.text, None, prompt.speaker or "user"),) if prompt.text else ()
        skill = prompt.skill if prompt.skill.name else None
        yield Experience(stamp, heard, skill, observations=seen, time=prompt.time)


def read_experiences(bag: Path) -> list[Experience]:
    """Those of a context's bag, with their frames. Raises `BagError`."""
    recording = read_recording(bag, (topics.PROMPT, topics.OBSERVATION))
    if recording.damage:
        raise BagError(recording.damage)
    observations = iter(recording.of(topics.OBSERVATION))
    return list(experiences_of(recording.of(topics.PROMPT), observations))
