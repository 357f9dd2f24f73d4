"""The rows that a model may be fed. They are made only of what was sent to every agent."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.perception import Observation
from sbench_ros.core.templates import render
from sbench_ros.episodes.unit import Unit
from sbench_ros.memory.record import Record
from sbench_ros.storage.experiences import experiences_of
from sbench_ros.storage.frames import JPEG_START, FrameStore, references_in

TableRow = dict[str, Any]


class UsedFrames:
    """The frames that rows refer to. Those that a bag holds itself are put in `scratch`."""

    def __init__(self, scratch: Path, run: Path) -> None:
        self.digests: set[str] = set()
        self._store = FrameStore(scratch, run)

    def add(self, stored: bytes) -> str:
        """Note a frame, given as a JPEG or as a bag's reference to one, and return its key."""
        is_jpeg = stored.startswith(JPEG_START)
        [digest] = [self._store.write(stored)] if is_jpeg else references_in(stored)
        self.digests.add(digest)
        return digest

    def rows(self) -> Iterator[TableRow]:
        """Each frame once, in the order of the keys. Raises `MissingFrameError`."""
        for digest in sorted(self.digests):
            yield {"frame": digest, "image": {"bytes": self._store.read(digest), "path": None}}


def context_rows(
    prompts: Iterable[Prompt], observations: Iterator[Observation], frames: UsedFrames
) -> Iterator[TableRow]:
    """A row for each prompt of a context, with the observations since the one before."""
    record = Record()
    for event in experiences_of(prompts, observations):
        yield {
            "stamp": event.stamp,
            "time": event.time,
            "speaker": event.heard[0].speaker if event.heard else "",
            "text": event.heard[0].text if event.heard else "",
            "skill": vars(event.skill) if event.skill else None,
            "observations": [_observation(each, frames) for each in event.observations],
            "sentences": record.add(event).sentences,
        }


def request_row(
    unit: Unit, prompt: Prompt, observation: Observation, frames: UsedFrames, *, has_rules: bool
) -> TableRow:
    """A query as it was put to the agent, before the agent had done anything."""
    assert unit.query
    layout, later = unit.scene_spec.layout, unit.query.requests[1:]
    return {
        "time": prompt.time,
        "text": prompt.text,
        "indicated": prompt.indicated,
        "observation": _observation(observation, frames),
        "observation_text": render("core/prompts/observation.j2", observation=observation),
        # Not from the bag, where their number depends on how far the run's agent got.
        "later_requests": [{"text": each.text, "indicated": each.indicated} for each in later],
        "budget": prompt.budget,
        "house_rules": render("core/prompts/house_rules.j2") if has_rules else None,
        "rooms": list(layout.room_named),
        "receptacle_kinds": layout.receptacle_kinds,
    }


def _observation(seen: Observation, frames: UsedFrames) -> TableRow:
    return {
        "room": seen.room,
        "step": seen.step,
        "passing": seen.passing,
        "holding": seen.holding,
        "pose": vars(seen.pose),
        "inventory": [vars(item) for item in seen.inventory],
        "frames": [{"camera": each.camera, "frame": frames.add(each.jpeg)} for each in seen.frames],
    }
