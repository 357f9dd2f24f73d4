"""The kinds, groups and names that a life can use. Each is handed out once."""

import random
from collections.abc import Callable

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.episodes.generation.builder import UnsuitableError
from sbench_ros.episodes.life.household import Household, Thing
from sbench_ros.episodes.life.wording import phrasebook

# People own and choose among these, and their colour shows.
_LOOK_ALIKES = (
    *("mug", "cup", "bowl", "plate", "teapot", "jug", "hat", "shirt", "scarf", "glove", "towel"),
    *("book", "vase", "candle", "toy car", "hairbrush", "teddy bear"),
)
# People would disagree about the group of these, so no rule is shown or asked about with them.
_UNCLEAR = {
    *("cloth", "handkerchief", "knife", "spray bottle", "kettle", "saucepan", "sponge", "trowel"),
    *("paintbrush", "flying disc", "bucket", "hourglass", "snow globe", "boot", "rubber duck"),
    *("toilet paper", "tape measure", "envelope", "towel", "drum", "xylophone", "maraca"),
    *("bowling pin", "figurine", "plunger", "squeegee"),
}
_PLURAL = {"pliers", "shorts", "scissors", "headphones"}  # Sentences say "it".
# A spoon may well be one of "the dishes", so only one of those groups has a rule.
_UNRULED = "kitchen utensils"
_UNOWNED = ("food", "stationery", "sports gear")  # Sentences say "they".
_LEAST_SEEN = 0.06  # m: the second largest side of what is only seen, so that pixels show it.


class Supply:
    def __init__(self, house: Household) -> None:
        self._house, rng = house, house.rng
        taken = {*filter(house.site.has_kind, OBJECT_KINDS), *_PLURAL}
        self._kinds = _shuffled([kind for kind in OBJECT_KINDS if kind not in taken], rng)
        groups = {kind.group for kind in OBJECT_KINDS.values()} - {_UNRULED}
        self._names = {"groups": _shuffled(sorted(groups), rng)}
        for sort in ("purposes", "events", "triggers"):
            self._names[sort] = _shuffled([*phrasebook()[sort]], rng)

    def names(self, sort: str, count: int) -> list[str]:
        """Some `groups`, `purposes`, `events` or `triggers`."""
        return [self._names[sort].pop() for _ in range(count)]

    def group_for_owners(self) -> str:
        """A group of which a sentence can say that they are someone's."""
        group = next(group for group in self._names["groups"] if group not in _UNOWNED)
        self._names["groups"].remove(group)
        return group

    def member(self, group: str) -> str:
        """A kind that is clearly of a group."""
        return self._take(lambda kind: OBJECT_KINDS[kind].group == group and kind not in _UNCLEAR)

    def kinds(self, count: int, *, seen: bool = False) -> list[str]:
        """Any kinds. With `seen`, those that are large enough to recognise in passing."""
        return [self._take(lambda kind: not seen or _is_large(kind)) for _ in range(count)]

    def things(self, count: int, *, seen: bool = False) -> list[Thing]:
        """Objects of different kinds, which start anywhere in the open."""
        return self._added([*map(Thing, self.kinds(count, seen=seen))])

    def look_alikes(self, count: int, *, outside: bool = False) -> list[Thing]:
        """Objects of one kind, in different colours."""
        kind = self._take(lambda k: k in _LOOK_ALIKES and (_is_large(k) or not outside))
        colors = self._house.rng.sample(phrasebook()["colors"], count)
        return self._added([Thing(kind, color) for color in colors], outside=outside)

    def rest(self) -> list[str]:
        """The kinds that are left."""
        left, self._kinds = self._kinds, []
        return left

    def _added(self, things: list[Thing], *, outside: bool = False) -> list[Thing]:
        """Add objects that a query may show together, in the order of their names."""
        house, in_order = self._house, sorted(things, key=lambda thing: str(thing.name))
        if not house.has_space(house.source, [thing.size(0) for thing in in_order], 0):
            raise UnsuitableError
        return [house.add(thing, () if outside else house.open_pieces) for thing in things]

    def _take(self, is_wanted: Callable[[str], bool]) -> str:
        """Look-alikes are scarce, so they go last."""
        kind = min(filter(is_wanted, self._kinds), key=_LOOK_ALIKES.__contains__, default=None)
        if kind is None:
            raise UnsuitableError
        self._kinds.remove(kind)
        return kind


def _is_large(kind: str) -> bool:
    return 2 * sorted(OBJECT_KINDS[kind].half_size)[1] >= _LEAST_SEEN


def _shuffled(items: list[str], rng: random.Random) -> list[str]:
    return rng.sample(items, len(items))
