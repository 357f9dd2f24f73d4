"""Reads a context as the agent got it, from the two topics of its bag that an agent must read."""

from collections import deque
from pathlib import Path

from sbench_ros.core import topics
from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.perception import Observation
from sbench_ros.memory.arm import Experience, Utterance
from sbench_ros.storage.recording import BagError, read_recording


def read_context(bag: Path) -> list[Experience]:
    """The experiences that an unprivileged arm is given to write. Raises `BagError`."""
    recording = read_recording(bag, (topics.PROMPT, topics.OBSERVATION))
    if recording.damage:
        raise BagError(recording.damage)
    prompts: list[Prompt] = recording.of(topics.PROMPT)
    unseen: deque[Observation] = deque(recording.of(topics.OBSERVATION))
    experiences = []
    for stamp, prompt in enumerate(prompts, 1):
        seen = []
        while unseen and unseen[0].index <= prompt.observation:
            seen.append(unseen.popleft())
        heard = (Utterance(prompt.text, speaker=prompt.speaker or "user"),) if prompt.text else ()
        skill = prompt.skill if prompt.skill.name else None
        experiences.append(
            Experience(stamp, heard, skill, observations=tuple(seen), time=prompt.time)
        )
    return experiences
