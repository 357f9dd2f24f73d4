"""The kinds that naming 1 gives a scene's bodies. Stored episodes rely on them, so they stay."""

from sbench_ros.world.houses.scene_reader.categories import (
    Categories,
    Category,
    categories_from,
    in_words,
)
from sbench_ros.world.houses.scene_reader.kinds import Identity
from sbench_ros.world.layout import UNKNOWN_KIND

_ADDED_SINCE = ("StandardCounter", "StandardIsland", "StandardUpperCabinet", "UpperCabinets")


class FormerKinds:
    """Identifies a body by its category or else its name, exactly as it is spelled."""

    def __init__(self, categories: Categories) -> None:
        added = [(name, categories_from().categories[name]) for name in _ADDED_SINCE]
        kept = dict(entry for entry in categories.categories.items() if entry not in added)
        listed = {"Obja": Category(kind=UNKNOWN_KIND)} | kept
        self._categories = Categories.model_construct(categories=listed)

    def identify(self, body: str, category: str, asset: str, *, is_loose: bool) -> Identity:
        name = category or body.split("_", maxsplit=1)[0]
        name, entry = self._categories.entry_named(name) or (name, Category())
        return Identity(entry.kind or in_words(name) or UNKNOWN_KIND, entry)
