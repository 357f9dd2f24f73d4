"""Chooses which of a life's questions are asked, and writes them as queries."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sbench_ros.episodes.generation.builder import UnsuitableError
from sbench_ros.episodes.life.household import Household
from sbench_ros.episodes.life.rivals import Question, RivalSet
from sbench_ros.episodes.life.twinned import SIDES, for_side
from sbench_ros.episodes.life.wording import Wording
from sbench_ros.episodes.resolved import NOTHING_KNOWN

QUARTERS = 4
LEAST_IN_A_QUARTER = 0.15  # Of the queries that are no anchors, by their last evidence.

_UNKNOWN_PAIRS = 2 / 7  # Each has no answer in one twin, so one query in seven has none.
_INDIRECT = 1 / 3  # The least share of queries that need a step with none of their nouns.
# The cost of a question that one end of the life answers, where it is not 2. Many queries have no
# answer, and `when` has many such questions, so that it would get more than its share.
_AT_AN_END = {NOTHING_KNOWN: 1, "when": 3}
_LONG_LIFE = 14  # Days.
_SWAPS = 25  # For each query.
_MINUTES_LATER = 30  # Than the last step.


class QueryChooser:
    """Works on a life as it stands after its last day so far."""

    def __init__(self, house: Household, sets: Iterable[RivalSet], seed: str) -> None:
        self._house, self._seed = house, seed
        self._questions: dict[str, list[Question]] = defaultdict(list)
        self._quarters: dict[Question, list[tuple[int, int] | None]] = {}
        for question in (question for rivals in sets for question in rivals.questions()):
            if self._has_space(question):
                self._questions[ability_of(question)].append(question)
                facts = question.facts
                self._quarters[question] = [self._span(f.evidence) if f else None for f in facts]

    def anchors(self, sets: Sequence[RivalSet]) -> list[Question]:
        """One question of each set, after the first day. Raises `UnsuitableError`."""
        anchors, rng = [], random.Random(self._seed)
        for rivals in sets:
            own = [q for q in self._questions[rivals.ability] if q.rivals is rivals]
            if not (spread := [question for question in own if not self._is_at_an_end(question)]):
                raise UnsuitableError
            anchors.append(rng.choice(spread))
        return anchors

    def others(self, anchors: Sequence[Question]) -> tuple[list[Question], bool]:
        """The rest, and whether both twins then have every share that is wanted."""
        taken = {_key(anchor) for anchor in anchors}
        pools = {
            ability: [question for question in questions if _key(question) not in taken]
            for ability, questions in sorted(self._questions.items())
        }
        day = self._house.day
        rng = random.Random(f"{self._seed}:{day}")
        each = 1 if day == 1 else 2 if day < _LONG_LIFE else 3
        counts = {ability: min(each, len(pool)) for ability, pool in pools.items()}
        known = len(anchors) + sum(counts.values()) - counts.get(NOTHING_KNOWN, 0)
        wanted = 2 * int(known * _UNKNOWN_PAIRS / (1 - _UNKNOWN_PAIRS) / 2)
        counts[NOTHING_KNOWN] = min(wanted, len(pools.setdefault(NOTHING_KNOWN, [])))
        chosen = [q for ability, n in counts.items() for q in rng.sample(pools[ability], n)]
        cost = self._cost(chosen, anchors)
        for _ in range(_SWAPS * len(chosen)):
            index = rng.randrange(len(chosen))
            if (other := rng.choice(pools[ability_of(chosen[index])])) not in chosen:
                swapped = [*chosen[:index], other, *chosen[index + 1 :]]
                if (after := self._cost(swapped, anchors)) <= cost:
                    chosen, cost = swapped, after
        return chosen, not cost[0]

    def query(self, question: Question, name: str, side: int, split: str) -> dict[str, Any]:
        """A question as one twin's query. Its words do not depend on the life's length."""
        house, rivals, fact = self._house, question.rivals, question.facts[side]
        words = Wording(random.Random(f"{self._seed}:{_key(question)}"), split)
        request = rivals.request(question, words)
        query: dict[str, Any] = {
            "id": name,
            "family": rivals.family,
            "ability": ability_of(question),
        }
        query |= {
            "day": house.day,
            "time": house.time_in(_MINUTES_LATER),
            "start_in": house.source.room,
        }
        at = {"at": house.source.name}
        evidence = fact.evidence if fact else []
        channels = (fact or next(filter(None, question.facts))).channels
        more = {
            "say": [{"say": request.text, "means": request.means}],
            "clear": [thing.name for thing in request.shown if thing.room],
            "add": {
                thing.name: ({"kind": thing.kind, "color": thing.color} if thing.color else {}) | at
                for thing in request.shown
            },
            "chance": request.chance,
            "expect": fact.expect if fact else {"abstain": True},
            "evidence": {
                "channel": channels,
                "steps": evidence,
                "rivals": sorted({*rivals.events} - {*evidence}),
            },
        }
        data: dict[str, Any] = for_side(query | request.keys | more, side)
        return {key: value for key, value in data.items() if value}

    def _has_space(self, question: Question) -> bool:
        for side in SIDES:
            moves = fact.moves if (fact := question.facts[side]) else ()
            for piece in {piece.name: piece for _, piece in moves}.values():
                sizes = [thing.size(side) for thing, goal in moves if goal is piece]
                shown = question.rivals.request(question, Wording(random.Random(0), "test")).shown
                if not self._house.has_space(piece, sizes, side, shown):
                    return False
        return True

    def _span(self, evidence: Sequence[int]) -> tuple[int, int]:
        """The quarters in which the evidence begins and ends."""
        ends, total = self._house.ends, self._house.prompts
        first, last = (
            QUARTERS * (ends[step] - 1) // total for step in (min(evidence), max(evidence))
        )
        return first, last

    def _is_at_an_end(self, question: Question) -> bool:
        """Whether the first quarter alone answers it in both twins, or the last does."""
        spans = {span for span in self._quarters[question] if span}
        return spans in ({(0, 0)}, {(QUARTERS - 1, QUARTERS - 1)})

    def _cost(self, chosen: Sequence[Question], anchors: Sequence[Question]) -> tuple[int, int]:
        """How far it is from the wanted shares, and then how much the two ends would answer."""
        least = math.ceil(LEAST_IN_A_QUARTER * len(chosen))
        last = Counter(
            (side, span[1]) for q in chosen for side, span in enumerate(self._quarters[q]) if span
        )
        lacking = sum(
            max(0, least - last[s, quarter]) for s in SIDES for quarter in range(QUARTERS)
        )
        for side in SIDES:
            facts = [question.facts[side] for question in (*chosen, *anchors)]
            indirect = sum(fact.is_indirect for fact in facts if fact)
            lacking += max(0, math.ceil(_INDIRECT * len(facts)) - indirect)
        blanks = [sum(q.facts[side] is None for q in chosen) for side in SIDES]
        at_ends = sum(_AT_AN_END.get(ability_of(q), 2) for q in chosen if self._is_at_an_end(q))
        return lacking + abs(blanks[0] - blanks[1]) // 2, at_ends


def ability_of(question: Question) -> str:
    return question.rivals.ability if all(question.facts) else NOTHING_KNOWN


def _key(question: Question) -> tuple[str, str, str, int]:
    return question.rivals.ability, question.rivals.pace.name, question.label, question.day
