"""Looking for a thing that is not in view: behind doors first, and then in other rooms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sbench_ros.core.containers import is_container
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import Item, Observation

BUDGET = 5

_FILLERS = {"the", "a", "an", "my", "this", "that"}


def in_view(query: str, now: Observation) -> list[Item]:
    """The items in view with that id, or else with each word of the query as colour or kind."""
    wanted = _words(query) - _FILLERS
    by_id = [item for item in now.inventory if item.id in wanted]
    return by_id or [i for i in now.inventory if wanted and wanted <= _words(f"{i.color} {i.kind}")]


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[^\W_]+", text.casefold())}


@dataclass
class Search:
    """A search in progress. `tried` has the ids of containers and the names of rooms."""

    query: str
    tried: list[str] = field(default_factory=list)

    def next_skill(
        self, now: Observation, remembered: Sequence[tuple[str, Item]], rooms: Sequence[str]
    ) -> Skill | None:
        for item in now.inventory:
            if is_container(item) and item.door != "open" and item.id not in self.tried:
                return Skill("open", item.id)
        for room in (*(room for room, _ in remembered if room in rooms), *rooms):
            if room != now.room and room not in self.tried:
                return Skill("navigate", room)
        return None
