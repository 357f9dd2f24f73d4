"""The `scene-graph` arm: each thing's last and earlier places, and when. It keeps no words."""

import json
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NotRequired, TypedDict

from pydantic import Field

from sbench_ros.core.model import Part, Stamped
from sbench_ros.core.perception import HELD
from sbench_ros.memory.arm import Arm, ArmOptions, Cue, Experience
from sbench_ros.memory.bm25 import words_of
from sbench_ros.memory.kit import ArmKit
from sbench_ros.memory.narration import located

_FILE = "scene-graph.json"


class _Stay(TypedDict):
    place: str  # The thing and its place, in words.
    first: int
    last: int
    since: NotRequired[str]  # The day and time of `first`.


class _Node(TypedDict):
    kind: str
    stays: list[_Stay]


class SceneGraph(Arm):
    """Shows what the request names last, so that a budget cuts the other things first."""

    class Options(ArmOptions):
        places: int | None = Field(default=None, ge=1)  # Of each thing, the latest. By default all.

    def __init__(self, kit: ArmKit) -> None:
        super().__init__(kit)
        self._nodes: dict[str, _Node] = {}
        self._lines: dict[str, list[Stamped]] = {}  # One for each stay of each node.

    def write(self, experience: Experience) -> None:
        stamp = experience.stamp
        for observation in experience.observations:
            for item in (item for item in observation.inventory if item.relation != HELD):
                stays = self._nodes.setdefault(item.id, _Node(kind=item.kind, stays=[]))["stays"]
                place = located(item, observation.room)
                if not stays or stays[-1]["place"] != place:
                    stays.append(_Stay(place=place, first=stamp, last=stamp))
                    if experience.time:
                        stays[-1]["since"] = experience.time
                stays[-1]["last"] = stamp
                self._lines.setdefault(item.id, [])[len(stays) - 1 :] = [_line(stays[-1])]

    def recall(self, cue: Cue) -> Sequence[Part]:
        asked, most = set(words_of(cue.text)), self.kit.options["places"] or 0

        def rank(node: _Node) -> tuple[bool, int]:
            return asked.issuperset(words_of(node["kind"])), node["stays"][-1]["last"]

        nodes = sorted(self._nodes.values(), key=rank)
        return [_line(stay) for node in nodes for stay in node["stays"][-most:]]

    def read(self) -> Sequence[Part]:
        return list(chain.from_iterable(self._lines.values()))

    def save(self) -> Mapping[str, bytes]:
        return {_FILE: json.dumps({"format": 1, "nodes": self._nodes}, indent=1).encode()}

    def load(self, files: Mapping[str, bytes]) -> None:
        self._nodes = json.loads(files[_FILE])["nodes"]
        self._lines = {key: [*map(_line, node["stays"])] for key, node in self._nodes.items()}


def _line(stay: _Stay) -> Stamped:
    first, last = stay["first"], stay["last"]
    when = f"{first}" if first == last else f"{first}..{last}"
    since = f", first on {stay['since']}" if "since" in stay else ""
    return Stamped(f"[t={when}] I saw {stay['place']}{since}.", first, last)
