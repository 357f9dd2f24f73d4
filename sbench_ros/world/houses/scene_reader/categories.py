"""Maps a scene's categories to kinds and groups, and a room's furniture to a label."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated

from pydantic import Field, FiniteFloat, field_validator

from sbench_ros.core.document import read_document
from sbench_ros.core.file_models import FileModel, Kind, Name, Version, one_of, parse
from sbench_ros.core.quoting import quoted
from sbench_ros.world.layout import UNKNOWN_KIND

OBJAVERSE_PREFIX = re.compile("obja(verse)?", re.IGNORECASE)
MOST_WORDS = 4  # Of a kind.

_NO_LABEL = "hallway"
_SYNSET = re.compile(r"\.n\.\d+$")
_STRUCTURE = re.compile(r"standard(\D+?)(?:height|width|size|\d)*|(\D+)mesh\d*")
_SAYS_NOTHING = ("", "none", "null", "undefined", "unknown", "untagged")


class Category(FileModel):
    kind: Kind | None = None
    relation: Annotated[str, one_of("relation", ("on", "in"))] | None = None
    group: Name | None = None
    ignore: bool = False


class Categories(FileModel):
    format: Version = 1
    categories: dict[str, Category] = Field(default_factory=dict)
    rooms: dict[Name, dict[Name, FiniteFloat]] = Field(default_factory=dict)

    @field_validator("categories")
    @classmethod
    def _each_once(cls, categories: dict[str, Category]) -> dict[str, Category]:
        names: dict[str, str] = {}
        for name in categories:
            if (first := names.setdefault(_key(name), name)) != name:
                both = f"{quoted(first)} and {quoted(name)}"
                raise ValueError(f"{both} are one category, given twice")
        return categories

    def look_up(self, category: str) -> tuple[str, Category]:
        """The kind, and what else is known of the category."""
        name, entry = self._find(category) or (_plain(category), Category())
        kind = in_words(name)
        return entry.kind or (UNKNOWN_KIND if kind in _SAYS_NOTHING else kind), entry

    def entry_named(self, category: str) -> tuple[str, Category] | None:
        """The entry of just that name, in any case and spacing."""
        return self._by_key.get(_key(category))

    def lists(self, category: str) -> bool:
        return self._find(category) is not None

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

    def _find(self, category: str) -> tuple[str, Category] | None:
        """The entry, also for `ObjaMug`, and for iTHOR's `StandardWallSize2` and `SinkMesh`."""
        keys = [_key(category), _key(_plain(category))]
        if found := _STRUCTURE.fullmatch(keys[0]):
            keys += [f"standard{found[1]}", found[1]] if found[1] else [found[2]]
        return next((self._by_key[key] for key in keys if key in self._by_key), None)

    @cached_property
    def _by_key(self) -> dict[str, tuple[str, Category]]:
        return {_key(name): (name, entry) for name, entry in self.categories.items()}


@cache
def categories_from(path: Path | None = None) -> Categories:
    """The built-in categories, overridden by those of a user's file."""
    ours = parse(Categories, read_document(Path(__file__).with_name("categories.yaml")))
    if path is None:
        return ours
    more = parse(Categories, read_document(path))
    both = {"categories": ours.categories | more.categories, "rooms": ours.rooms | more.rooms}
    return ours.model_copy(update=both)


def _is_in_word(character: str) -> bool:
    """Whether it is a letter, a digit, or a mark such as a vowel sign of Hindi."""
    return unicodedata.category(character)[0] in "LMN"


def _key(category: str) -> str:
    return "".join(filter(_is_in_word, unicodedata.normalize("NFC", category.lower())))


def _plain(category: str) -> str:
    """A category without the marks of Objaverse and of WordNet."""
    prefix = OBJAVERSE_PREFIX.match(category)
    return _SYNSET.sub("", category[prefix.end() if prefix else 0 :])


def in_words(category: str) -> str:
    """A kind's name: `odd thing` for `OddThing_3f2a_1`. Parts with digits could name a room."""
    words = "".join(c if _is_in_word(c) else " " for c in category).split()
    parts = [word for word in words if not any(unicodedata.category(c)[0] == "N" for c in word)]
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", " ".join(parts))
    return " ".join(spaced.lower().split()[:MOST_WORDS])
