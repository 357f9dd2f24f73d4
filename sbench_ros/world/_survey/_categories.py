"""Maps a scene's categories to kinds and groups, and a room's furniture to a label."""

import re
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

from pydantic import Field

from sbench_ros.contract._document import read_document
from sbench_ros.contract._forms import Form, Kind, Name, Version, one_of, parse

_NO_LABEL = "hallway"
_NO_KIND = "object"
_MOST_WORDS = 4


class Category(Form):
    kind: Kind | None = None
    relation: Annotated[str, one_of("relation", ("on", "in"))] | None = None
    group: Name | None = None
    ignore: bool = False


class Categories(Form):
    format: Version = 1
    categories: dict[str, Category] = Field(default_factory=dict)
    rooms: dict[Name, dict[Name, float]] = Field(default_factory=dict)

    def look_up(self, category: str) -> tuple[str, Category]:
        """The kind, and what else is known of the category."""
        name, entry = self._by_key.get(_key(category), (category, Category()))
        return entry.kind or _words(name), entry

    def category_of(self, kind: str) -> str:
        known = (name for name in self.categories if self.look_up(name)[0] == kind)
        return next(known, kind.title().replace(" ", ""))

    def label_for(self, kinds: Collection[str]) -> str:
        weights = {
            label: sum(weight for kind, weight in signs.items() if kind in kinds)
            for label, signs in self.rooms.items()
        }
        best = max(weights, key=weights.__getitem__)
        return best if weights[best] > 0 else _NO_LABEL

    @cached_property
    def _by_key(self) -> dict[str, tuple[str, Category]]:
        return {_key(name): (name, entry) for name, entry in self.categories.items()}


@cache
def categories_from(path: Path | None = None) -> Categories:
    """Our own, and over them those of a user's file."""
    ours = parse(Categories, read_document(Path(__file__).with_name("categories.yaml")))
    if path is None:
        return ours
    more = parse(Categories, read_document(path))
    return Categories(categories=ours.categories | more.categories, rooms=ours.rooms | more.rooms)


def _key(category: str) -> str:
    return "".join(filter(str.isalnum, category.lower()))


def _words(category: str) -> str:
    """`OddThing_3f2a_1` is an `odd thing`. Parts with digits go, since they can name a room."""
    parts = [part for part in re.split(r"[\W_]+", category) if part.isalpha()]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", " ".join(parts))
    return " ".join(spaced.lower().split()[:_MOST_WORDS]) or _NO_KIND
