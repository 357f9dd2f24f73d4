"""What the ideal solver infers from a long history: who owns what, and what held when."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from sbench_ros.episodes.resolved import (
    MOST_USED,
    PUT_AFTER,
    SEEN_WITH,
    NamedPlace,
    SentenceMeaning,
)
from sbench_ros.validation.solver.knowledge import KnownObject, KnownPlace, KnownWorld

GroupOf = Callable[[str], str]


def is_description(means: SentenceMeaning) -> bool:
    """Whether a request describes one of several look-alikes, in place of naming it."""
    return bool(means.what) and bool(means.owner or means.only in (PUT_AFTER, SEEN_WITH))


def described(known: KnownWorld, means: SentenceMeaning) -> str | None:
    """The colour and kind of the look-alike that a request describes."""
    kind = means.what[0]
    if means.only == PUT_AFTER:
        moved = [item for item, place in known.moves if known.days[place.time - 1] == means.day]
        others = [index for index, item in enumerate(moved) if item.is_called(means.other)]
        after = moved[others[-1] + 1 :] if others else []
        return next((f"{item.color} {kind}" for item in after if item.kind == kind), None)
    if means.only == SEEN_WITH:
        other = next((o for o in known.objects.values() if o.is_called(means.other)), None)
        view = known.seen_in.get(other.id, ()) if other else ()
        beside = (i for i in view if other and i.kind == kind and i.support == other.place.at)
        return next((f"{item.color} {kind}" for item in beside), None)
    act = "use" if means.only == MOST_USED else "own"
    names = [
        name
        for _, said in known.heard
        if (said.act, said.owner) == (act, means.owner)
        for name in said.what
        if name.partition(" ")[2] == kind
    ]
    if not names:
        return None
    return Counter(names).most_common(1)[0][0] if means.only == MOST_USED else names[-1]


def told_place(known: KnownWorld, name: str, item: KnownObject | None) -> NamedPlace | None:
    """Where someone said that they left a thing, unless it has since been seen to move."""
    for time, said in reversed(known.heard):
        if said.act == "left" and name in said.what:
            return said.to[0] if item is None or item.place.time <= time else None
    return None


def planned(known: KnownWorld, name: str) -> SentenceMeaning | None:
    """The latest job of that name that was to wait, without what has been taken off it."""
    dropped: set[str] = set()
    for _, said in reversed(known.heard):
        if said.name == name and said.act == "cancel":
            dropped.update(said.what)
        elif said.name == name and said.act == "plan":
            kept = [index for index, word in enumerate(said.what) if word not in dropped]
            what = tuple(said.what[index] for index in kept)
            return replace(said, what=what, to=tuple(said.to[i % len(said.to)] for i in kept))
    return None


def failed_steps(known: KnownWorld, name: str) -> Iterator[tuple[str, NamedPlace]]:
    """Of the latest job of that name, what had not arrived when someone next spoke."""
    orders = [
        i for i, (_, said) in enumerate(known.heard) if (said.act, said.name) == ("put", name)
    ]
    for order in orders[-1:]:
        (start, job), (end, _) = known.heard[order : order + 2]
        made = [(item, place) for item, place in known.moves if start < place.time < end]
        for index, word in enumerate(job.what):
            goal = job.to[index % len(job.to)]
            if not any(o.is_called(word) and known.receptacles[p.at].fits(goal) for o, p in made):
                yield word, goal


def place_before(known: KnownWorld, item: KnownObject, event: str) -> list[KnownPlace]:
    """Where a thing was last seen before the latest event of that name. Empty if unknown."""
    times = [time for time, said in known.heard if (said.act, said.name) == ("event", event)]
    return [place for place in item.places if times and place.time <= times[-1]][-1:]


def ruled_home(known: KnownWorld, group_of: GroupOf, group: str, owner: str) -> NamedPlace | None:
    """By an owner's exception, or else by the latest rule or correction for the group."""
    general = None
    for time, said in reversed(known.heard):
        if said.act == "rule" and group in said.what and said.owner in ("", owner):
            home = said.to[said.what.index(group) % len(said.to)]
            if said.owner or not owner:
                return home
            general = general or home
        elif said.act == "correct" and not general and group in map(group_of, said.what):
            items = (o for o in known.objects.values() if any(map(o.is_called, said.what)))
            shown = next((p for o in items for p in o.places if p.time > time and p.at), None)
            piece = shown and known.receptacles[shown.at]
            general = NamedPlace(piece.kind, piece.room) if piece else None
            if general and not owner:
                break
    return general
