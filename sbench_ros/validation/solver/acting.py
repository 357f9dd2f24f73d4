"""How the ideal solver reaches a goal, one skill at a time."""

from collections.abc import Generator, Iterator, Sequence

from sbench_ros.core.dialogue import Outcome, Skill
from sbench_ros.episodes.resolved import NamedPlace
from sbench_ros.validation.solver.goals import Goal, PlannedMove, Spot
from sbench_ros.validation.solver.knowledge import KnownReceptacle, KnownWorld


def skills_for(goal: Goal, known: KnownWorld, rooms: Sequence[str]) -> Generator[Skill, None, str]:
    """Yields each skill, and returns the outcome. `known` must be kept up to date in between."""
    if not (goal.moves or goal.doors):
        return Outcome.ABORT
    closed = {key for key, piece in known.receptacles.items() if piece.door == "closed"}
    for move in goal.moves:
        if not (yield from _take(move, known, rooms)):
            return Outcome.ABORT
        if move.goal:
            if not (piece := (yield from _reach(move.goal, known, rooms))):
                return Outcome.ABORT
            yield from _open(piece.id, known)
            yield Skill("place", piece.id)
    # What it opened on the way is a change too, where doors are to be restored.
    opened = [key for key in sorted(closed) if known.receptacles[key].door == "open"]
    wanted = {spot: "close" for spot in opened if goal.doors} | dict(goal.doors)
    for spot, skill in wanted.items():
        if piece := (yield from _reach(spot, known, rooms)):
            yield Skill(skill, piece.id)
    return Outcome.DONE


def _take(
    move: PlannedMove, known: KnownWorld, rooms: Sequence[str]
) -> Generator[Skill, None, bool]:
    if isinstance(move.source, NamedPlace):
        if piece := (yield from _reach(move.source, known, rooms)):
            yield from _open(piece.id, known)
    elif move.source:
        yield from _go(move.source.room, known)
        yield from _open(move.source.at, known)
    here = (item for item in known.views[known.room] if not item.is_receptacle)
    named = (i for i in here if move.kind in (i.kind, f"{i.color} {i.kind}"))
    found = next((item for item in named if move.id in ("", item.id)), None)
    if found:
        yield Skill("pick", found.id)
    return found is not None


def _reach(
    spot: Spot, known: KnownWorld, rooms: Sequence[str]
) -> Generator[Skill, None, KnownReceptacle | None]:
    """Drive to a receptacle. One that it has never seen is looked for room by room."""

    def find() -> KnownReceptacle | None:
        if isinstance(spot, str):
            return known.receptacles[spot]
        fitting = (piece for piece in known.receptacles.values() if piece.fits(spot))
        return min(fitting, key=lambda piece: piece.room != known.room, default=None)

    named = [spot.room] if not isinstance(spot, str) and spot.room else []
    for room in named or [room for room in reversed(rooms) if room not in known.views]:
        if find():
            break
        yield from _go(room, known)
    if piece := find():
        yield from _go(piece.room, known)
    return piece


def _go(room: str, known: KnownWorld) -> Iterator[Skill]:
    if room != known.room:
        yield Skill("navigate", room)


def _open(receptacle: str, known: KnownWorld) -> Iterator[Skill]:
    if receptacle in known.receptacles and known.receptacles[receptacle].door == "closed":
        yield Skill("open", receptacle)
