"""Object match and procedure match, scored on the commands whatever the gripper did."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.skills import DOORS, PICKING, PLACING
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import CONTINUED, OVER_BUDGET, REFUSED, SkillRecord
from sbench_ros.world.state import CLOSED, WorldState


@dataclass(frozen=True)
class Decisions:
    """What the agent commanded in one query.

    `first_moves` has, for each object, the first skill that gave it a destination. `loaded` has the
    indices of each `place` that began with something in the gripper.
    """

    records: tuple[SkillRecord, ...]
    picked: tuple[str, ...]
    first_moves: dict[str, SkillRecord]
    start: WorldState
    gave_up: bool
    loaded: frozenset[int]

    @classmethod
    def of(cls, trace: Trace) -> "Decisions":
        run = [record for record in trace.skills if record.status != OVER_BUDGET]
        records = tuple(_with_intent(run))
        picked = (r.item for r in records if r.skill.name in PICKING and r.item)
        moves: dict[str, SkillRecord] = {}
        for record in (r for r in records if r.skill.name in PLACING and r.item):
            first = moves.setdefault(record.item, record) if record.receptacle_kind else None
            # A kind that was named from another room is made exact by the next move to that kind.
            if first and not first.receptacle and record.receptacle_kind == first.receptacle_kind:
                moves[record.item] = record
        for record in _mistaken(records):
            moves.setdefault(record.item, record)
        gave_up = trace.answers[-1].outcome == Outcome.ABORT
        loaded = frozenset(i for i, r in enumerate(run) if r.skill.name == "place" and r.item)
        return cls(records, tuple(dict.fromkeys(picked)), moves, trace.states[0], gave_up, loaded)

    @property
    def taken(self) -> list[str]:
        """The objects in the order of the first attempt at each, so a failed grasp does no harm."""
        handled = (r.item for r in self.records if r.item and r.skill.name in PICKING + PLACING)
        return list(dict.fromkeys(handled))

    def aims_at(self, record: SkillRecord, receptacles: Sequence[str]) -> bool:
        """Whether a skill aims at these. A bare kind does if all of that kind are listed."""
        if record.receptacle:
            return record.receptacle in receptacles
        of_kind = (r.name for r in self.start.receptacles if r.kind == record.receptacle_kind)
        return all(name in receptacles for name in of_kind)

    def was_put_back(self, name: str) -> bool:
        return self.first_moves[name].receptacle == self.start.object_named[name].support


def object_match(expect: Expectation, decisions: Decisions) -> bool:
    """Whether the right objects were each first sent to a right destination, in the right order."""
    moves = decisions.first_moves
    if expect.abstain:
        return all(decisions.was_put_back(name) for name in moves)
    taken = [name for name in decisions.taken if name in expect.order]
    if set(decisions.picked) & set(expect.untouched) or taken != list(expect.order[: len(taken)]):
        return False
    # The request names the thing, so what there is to know is where it is.
    begun = (r.item for r in decisions.records if r.skill.name in PICKING and r.status != REFUSED)
    if expect.held and expect.held not in begun:
        return False
    for name, right in expect.placed.items():
        is_there = decisions.start.object_named[name].support in right
        if not (decisions.aims_at(moves[name], right) if name in moves else is_there):
            return False
    return _doors_match(expect, decisions)


def procedure_match(expect: Expectation, decisions: Decisions) -> bool:
    """Whether no skill was refused or pointless, each move was finished, and order was kept."""
    closed = {piece.name for piece in decisions.start.receptacles if piece.door == CLOSED}
    carrying = False
    for index, record in enumerate(decisions.records):
        if record.status == CONTINUED:
            continue
        name = record.skill.name
        # A physical skill can end half-way, with the object still in the gripper.
        carrying |= index in decisions.loaded
        into_closed = name in PLACING and record.receptacle in closed
        if record.status == REFUSED or into_closed or (name == "place" and not carrying):
            return False
        if name in DOORS:
            (closed.add if name == "close" else closed.discard)(record.receptacle)
        elif name in PICKING + PLACING:
            carrying = name == "pick"
    if expect.abstain:
        return True
    sequence = [name for name in decisions.first_moves if name in expect.order]
    in_order = sequence == [name for name in expect.order if name in sequence]
    start = decisions.start.object_named
    must_move = any(start[name].support not in right for name, right in expect.placed.items())
    acted = bool(decisions.first_moves) or not must_move
    # What was fetched may be kept in the gripper, or set down.
    is_finished = (
        (carrying or expect.held in decisions.first_moves) if expect.held else not carrying
    )
    return in_order and acted and is_finished


def _with_intent(records: Sequence[SkillRecord]) -> list[SkillRecord]:
    """The records, with each empty-handed `place` given the object of the last `pick`."""
    meant = ""
    completed = []
    for record in records:
        if record.skill.name == "pick":
            meant = record.item
        is_empty = record.skill.name == "place" and not record.item
        completed.append(replace(record, item=meant) if is_empty else record)
    return completed


def _mistaken(records: Sequence[SkillRecord]) -> Iterator[SkillRecord]:
    """Each `place` after a `pick` that took hold of another thing, as it was meant.

    The agent may instead be putting that thing back, so this counts only if it never tries again.
    """
    meant = ""
    for record in (r for r in records if r.status != REFUSED):
        if record.skill.name == "place" and meant not in ("", record.item):
            yield replace(record, item=meant)
        if record.skill.name in PICKING + PLACING:
            meant = record.item if record.skill.name == "pick" else ""


def _doors_match(expect: Expectation, decisions: Decisions) -> bool:
    closed = {piece.name: piece.door == CLOSED for piece in decisions.start.receptacles}
    for record in decisions.records:
        if record.skill.name in DOORS:
            closed[record.receptacle] = record.skill.name == "close"
    return all(closed[name] for name in expect.closed) and not any(closed[n] for n in expect.open)
