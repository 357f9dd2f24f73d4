"""The meaning of a sentence whose episode gives none, as the reference agent understands it."""

from sbench_ros.agent.baselines.reference.language import Destination, Vocabulary, understand
from sbench_ros.core.catalogue import basic_kinds
from sbench_ros.episodes.resolved import (
    FIRST_STEP,
    LEFT_BY_ROBOT,
    MOVED_BY_ROBOT,
    NamedPlace,
    SentenceMeaning,
)
from sbench_ros.world.layout import SceneSpec

_ACTS = {"resume": "resume", "usual": "routine", "back": "restore", "hold": "fetch"}
_GROUPS = {kind.group for kind in basic_kinds().values()}


def meaning_of(text: str, scene_spec: SceneSpec) -> SentenceMeaning:
    layout, kinds = scene_spec.layout, frozenset(prop.kind for prop in scene_spec.shapes)
    read = understand(
        text, Vocabulary(tuple(layout.room_named), tuple(layout.receptacle_kinds), kinds)
    )
    first = read.orders[0]
    words = [
        (word, order.goals)
        for order in read.orders
        for word in (
            *(f"{color} {kind}".strip() for kind, color in order.kinds.items()),
            *map(catalogue_group, sorted(order.groups)),
        )
    ]
    what = tuple(word for word, _ in words)
    source = _named(first.source) if first.source else None
    if read.intent == "door":
        return SentenceMeaning(
            "open" if "open" in read.text else "close", to=(source,) if source else ()
        )
    if read.intent in _ACTS and not (read.intent == "usual" and first.goals):
        own = LEFT_BY_ROBOT if read.intent == "back" and what else MOVED_BY_ROBOT
        only = own if read.is_of_own_deed else FIRST_STEP if "first" in read.text else ""
        return SentenceMeaning(_ACTS[read.intent], what, source=source, name=read.name, only=only)
    if read.uses:
        return SentenceMeaning("use", tuple(kind for used in read.uses for kind in used.kinds))
    if len(first.goals) > 1:
        return SentenceMeaning("choose", what, tuple(map(_named, first.goals)))
    if placed := [(word, _named(goals[0])) for word, goals in words if goals]:
        named, goals = zip(*placed, strict=True)
        return SentenceMeaning("put", named, goals, source, read.name)
    return SentenceMeaning(
        "put" if first.goals else "tidy", what, tuple(map(_named, first.goals)), source
    )


def catalogue_group(group: str) -> str:
    """The catalogue's name for one of the reference agent's groups."""
    return next((name for name in _GROUPS if name.endswith(group)), group)


def _named(place: Destination) -> NamedPlace:
    return NamedPlace(place.kind, place.room)
