"""One scored query, with the ground truth and lookups that its diagnosis uses."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from sbench_ros.core.catalogue import object_kind
from sbench_ros.core.name_matching import fold
from sbench_ros.episodes.family import family_of
from sbench_ros.episodes.history import History, Placement
from sbench_ros.episodes.resolved import Expectation, ResolvedQuery
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.decisions import Decisions
from sbench_ros.scoring.expectation import as_answered
from sbench_ros.scoring.notes import NoteReader
from sbench_ros.scoring.requests import RequestSpan, asked_about, request_spans
from sbench_ros.scoring.trace import Trace
from sbench_ros.scoring.vocabulary import of_sort
from sbench_ros.skills.skill_record import OVER_BUDGET, SkillRecord
from sbench_ros.world.log_sentences import mention
from sbench_ros.world.state import WorldState


@dataclass(frozen=True)
class SkillStep:
    record: SkillRecord
    before: WorldState
    after: WorldState
    request: RequestSpan


class ScoredQuery:
    def __init__(self, unit: Unit, query: ResolvedQuery, trace: Trace) -> None:
        self.unit, self.query, self.trace = unit, query, trace
        self.kinds = unit.scene_spec.kinds
        self.knowledge = family_of(unit.meta).knowledge
        self.past = query.past or History()
        self.history = trace.history
        self.start, self.end = self.history[0], self.history[-1]
        self.expect: Expectation = as_answered(query, trace)
        self.spans = request_spans(query, trace, self.kinds)
        self.decisions = Decisions.of(trace)
        self.requests = [request.text for request in query.requests]
        self.is_over_budget = any(record.status == OVER_BUDGET for record in trace.skills)

    @cached_property
    def reader(self) -> NoteReader:
        return NoteReader(self.start, self.past, [*self.past.said, *self.requests], self.kinds)

    @cached_property
    def asked_about(self) -> frozenset[str]:
        return asked_about(self.query, self.start, self.kinds)

    @cached_property
    def steps(self) -> list[SkillStep]:
        """Each skill, with the states before and after it."""
        # The robot stops to look for each request and at the end of each skill.
        stops = self.trace.stops or list(range(1, len(self.history) + 1))
        spans = [
            (self.history[before - 1], self.history[after - 1], self._span_at(after - 1))
            for before, after in pairwise(stops)
            if after not in self.trace.prompted and after <= len(self.history)
        ]
        return [SkillStep(r, *span) for r, span in zip(self.decisions.records, spans, strict=False)]

    def _span_at(self, state: int) -> RequestSpan:
        return next(span for span in self.spans if state <= span.last)

    def thing(self, name: str) -> str:
        return mention(self.start.object_named[name])

    def place(self, stay: Placement) -> str:
        if piece := self.start.receptacle_named.get(stay.at):
            return f"{piece.relation} {mention(piece)} in the {piece.room}"
        return f"on the floor in the {stay.room}" if stay.at else f"in the {stay.room}"

    def kinds_of(self, receptacles: tuple[str, ...]) -> list[str]:
        return list(dict.fromkeys(self.start.receptacle_named[name].kind for name in receptacles))

    def destination(self, receptacles: tuple[str, ...]) -> str:
        pieces = [self.start.receptacle_named[name] for name in receptacles]
        return " or ".join(dict.fromkeys(f"{p.relation} the {p.kind}" for p in pieces))

    def names(self, text: str, sort: str) -> list[str]:
        return of_sort(self.reader.vocabulary.tokens(text), sort)

    def request_naming(self, name: str) -> int | None:
        kind = self.start.object_named[name].kind
        naming = (i for i, text in enumerate(self.requests) if kind in self.names(text, "object"))
        return next(naming, None)

    def is_dictated(self, name: str) -> bool:
        """Whether a request names the object, and no destination but a right one."""
        index = self.request_naming(name)
        named = set() if index is None else set(self.names(self.requests[index], "piece"))
        return bool(named) and named <= set(self.kinds_of(self.query.expect.placed[name]))

    def groups_of(self, name: str) -> list[str]:
        """The groups whose rule may cover an object. An author's groups list no members."""
        rules = {fold(group): right for group, right in (self.past.rules or {}).items()}
        listed = object_kind(self.start.object_named[name].kind, self.kinds).group
        right = set(self.query.expect.placed.get(name, ()))
        fitting = [group for group in rules if right & set(rules[group])]
        return [listed] if listed and (listed in fitting or not fitting) else fitting
