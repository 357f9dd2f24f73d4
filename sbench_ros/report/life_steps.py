"""The steps of a life's context, of which only those that a page asks for are decoded."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sbench_ros.core import topics
from sbench_ros.report.timeline import Keep, TimelineEntry, moments
from sbench_ros.storage.recording import BagError, BagMessage, Recording, read_lazily

_TOPICS = (topics.PROMPT, topics.OBSERVATION, topics.LOG, topics.MEMORY_EVENT)
_FEW_LINES = 6


@dataclass(frozen=True)
class LifeStep:
    """One prompt of a context, with what came with it and what was written of it."""

    stamp: int
    time: str
    entries: Sequence[TimelineEntry]


class LifeSteps:
    """A context's bag, read once and without its frames. Raises `BagError`."""

    def __init__(self, bag: Path) -> None:
        brief, self._messages = read_lazily(bag, _TOPICS)
        self._bag, self.damage = bag, brief.damage
        if (context := brief.unit.context) is None:
            raise BagError(f"{bag} does not hold a context")
        prompted = [step for step in context.steps if step.is_prompted]
        # For each stamp. The first look has the time of the first step.
        first = context.steps[:1]
        self.days = [step.day for step in (*first, *prompted)] or [0]
        self.times = [step.time for step in (*first, *prompted)] or [""]

    def step(self, stamp: int, about: Collection[str], keep: Keep | None) -> LifeStep:
        """A step, with its sightings of the ids in `about`, and its frames and writes if `keep`."""
        prompts = self._messages[topics.PROMPT]
        if not 0 < stamp <= len(prompts):
            raise BagError(self.damage or f"{self._bag} has no step {stamp}")
        prompt = prompts[stamp - 1]
        first = prompts[stamp - 2].value.observation + 1 if stamp > 1 else 0
        last = prompt.value.observation
        log = self._between(topics.LOG, "observation", first, last)
        views = self._between(topics.OBSERVATION, "index", first, last) if keep else []
        writes = self._between(topics.MEMORY_EVENT, "stamp", stamp, stamp) if keep else []

        def told(*messages: BagMessage) -> list[TimelineEntry]:
            return moments(Recording(self._bag, messages, ""), keep or str)

        sightings = (each for entry in log for each in entry.value.sightings)
        seen = dict.fromkeys(each for each in sightings if any(id_ in each for id_ in about))
        entries = [replace(entry, when="") for entry in told(prompt, *log)]
        entries += [TimelineEntry("in view", " ".join(seen))] if seen else []
        written = (_about(entry, about) for entry in told(*writes))
        return LifeStep(stamp, prompt.value.time, [*entries, *told(*views), *written])

    def _between(self, topic: str, field: str, first: int, last: int) -> list[BagMessage]:
        """The messages whose field is in this range. It rises through a topic."""
        messages = self._messages[topic]

        def key(message: BagMessage) -> int:
            return int(getattr(message.value, field))

        start = bisect_left(messages, first, key=key)
        return [messages[i] for i in range(start, bisect_right(messages, last, start, key=key))]


def _about(written: TimelineEntry, ids: Collection[str]) -> TimelineEntry:
    """Of a long write, only the lines that name one of these ids, if any does."""
    named = [quote for quote in written.quotes if any(id_ in quote[1] for id_ in ids)]
    if not named or len(written.quotes) <= _FEW_LINES:
        return written
    return replace(written, quotes=named, left_out=len(written.quotes) - len(named))
