"""The oracle arms, upper bounds: they store the harness's true log, which no robot has."""

import re
from collections.abc import Iterator, Mapping

from sbench_ros.core.perception import LogEntry
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.kit import ArmKit
from sbench_ros.memory.lines_arm import LinesArm
from sbench_ros.memory.narration import reported

# A sentence of the log gives the id of its subject first.
_SUBJECT = re.compile(r"\((\w+)\)")


class TextlogOracle(LinesArm):
    """Logs what was said, what the robot did, and how it ended."""

    privileged = only_appends = True
    file_name = "log.txt"

    def write(self, experience: Experience) -> None:
        news = [*map(reported, experience.heard)]
        news += (sentence for entry in experience.log for sentence in self._sentences(entry))
        when = [f"It was {experience.time}."] if experience.time and news else []
        self.append(experience.stamp, when + news)

    def _sentences(self, entry: LogEntry) -> Iterator[str]:
        yield from entry.events


class FullOracle(TextlogOracle):
    """Also logs every sighting, unless it repeats the last line about the same thing."""

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self._latest: dict[str, str] = {}

    def load(self, files: Mapping[str, bytes]) -> None:
        super().load(files)
        sentences = (line.partition(" ")[2] for line in self.lines)
        self._latest = {_subject(sentence): sentence for sentence in sentences}

    def _sentences(self, entry: LogEntry) -> Iterator[str]:
        for sentence in (*entry.events, *entry.sightings):
            if sentence in entry.events or self._latest.get(_subject(sentence)) != sentence:
                self._latest[_subject(sentence)] = sentence
                yield sentence


def _subject(sentence: str) -> str:
    found = _SUBJECT.search(sentence) if sentence.startswith("I ") else None
    return found[1] if found else ""
