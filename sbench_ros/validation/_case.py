"""One query as the checks see it, and what they can find wrong with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sbench_ros.core.catalogue import object_kind
from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes.family import Knowledge, family_of
from sbench_ros.episodes.resolved import HEARD, LIFE, ResolvedEpisode, ResolvedQuery
from sbench_ros.validation._recording import TrueObservation, UnitHistory
from sbench_ros.world.state import ObjectState

OBSERVED = "observed"
ONLINE = "online"

Key = tuple[str, str]  # An episode's id, and a query's.


@dataclass(frozen=True, order=True)
class Defect:
    """`subject` is `episode/query`, or a part of the suite. `check` names the broken rule."""

    subject: str
    check: str
    cause: str
    is_warning: bool = False


@dataclass(frozen=True)
class SuiteQuery:
    """What the script alone says."""

    episode: ResolvedEpisode
    query: ResolvedQuery

    @property
    def key(self) -> Key:
        return self.episode.meta.episode, self.query.id

    @property
    def twin_key(self) -> Key | None:
        """None for what stays out of twin tests."""
        twin = self.episode.meta.twin
        return (twin, self.query.id) if twin and not self.query.expect.may_abstain else None

    @property
    def family(self) -> str:
        """The subfamily, where there is one."""
        meta = self.episode.meta.of_query(self.query)
        return meta.subfamily or meta.family

    @property
    def is_of_life(self) -> bool:
        return self.episode.meta.family == LIFE

    @property
    def variant(self) -> str:
        """The name under which its twin pairs are counted."""
        if self.is_of_life and self.query.ability:
            return f"{LIFE}: {self.query.ability}"
        start = " (as left)" if self.is_lenient else ""
        return f"{self.family}: {self.query.variant or self.query.mode}{start}"

    @property
    def knowledge(self) -> Knowledge:
        return family_of(self.episode.meta.of_query(self.query)).knowledge

    @property
    def is_lenient(self) -> bool:
        """A routine's rule can be read off the furniture unless the evidence is cleared away."""
        if self.is_of_life:
            return False
        has_objects = any(edit.op == "add" for edit in self.episode.context.start)
        has_evidence = has_objects or bool(self.episode.scene_spec.layout.natives)
        is_spoken = self.query.evidence and (
            not self.query.evidence.stamps or self.query.evidence.channels == (HEARD,)
        )
        return self.knowledge.is_rule and has_evidence and not (self.query.cleared or is_spoken)

    def defect(self, check: str, cause: str) -> Defect:
        return Defect("/".join(self.key), check, cause)

    def breach(self, check: str, cause: str) -> Defect:
        """Of Necessity or twin identity."""
        return Defect("/".join(self.key), check, cause, self.is_lenient)


@dataclass(frozen=True)
class RecordedQuery(SuiteQuery):
    """A query with what `full-oracle` recorded of it and of its context."""

    context: UnitHistory
    recording: UnitHistory

    @property
    def start(self) -> TrueObservation:
        return self.recording.moments[0]

    @property
    def asked(self) -> TrueObservation:
        """When the last request was made."""
        return self.recording.moments[self.recording.asked[-1]]

    @cached_property
    def past(self) -> tuple[TrueObservation, ...]:
        """All that the robot can have seen before it answers the last request."""
        return self.context.moments + self.recording.moments[: self.recording.asked[-1] + 1]

    @cached_property
    def pending(self) -> dict[str, tuple[str, ...]]:
        """What the last request leaves to be placed, with its right destinations."""
        return self._misplaced(self.asked)

    @cached_property
    def owed(self) -> dict[str, tuple[str, ...]]:
        """That, and what earlier requests ask for without naming both object and destination."""
        objects, earlier = self.start.state.object_named, self.query.requests[:-1]

        def is_told(name: str, right: tuple[str, ...]) -> bool:
            kinds = self.kinds_of(right)
            return any(
                mentioned([objects[name].kind], r.text) and mentioned(kinds, r.text)
                for r in earlier
            )

        misplaced = self._misplaced(self.start).items()
        return {name: right for name, right in misplaced if not is_told(name, right)} | self.pending

    @cached_property
    def sought(self) -> list[ObjectState]:
        """The objects whose whereabouts are the answer."""
        names = [
            self.query.expect.held,
            *(self.pending if self.knowledge is Knowledge.PLACE else ()),
        ]
        objects = self.asked.state.object_named
        return [objects[name] for name in names if name in objects]

    @cached_property
    def searches(self) -> list[tuple[ObjectState, tuple[TrueObservation, ...]]]:
        """Those and what earlier requests send for, each with the moments before it is needed."""
        found = [(item, self.past) for item in self.sought]
        moments, asked = self.recording.moments, self.recording.asked
        for name in self._misplaced(self.start) if self.knowledge is Knowledge.PLACE else ():
            if name not in self.pending:
                waiting = [i for i in asked if name in self._misplaced(moments[i])][-1]
                past = self.context.moments + moments[: waiting + 1]
                found.append((past[-1].state.object_named[name], past))
        return found

    @cached_property
    def pointed(self) -> ObjectState | None:
        indicated = self.query.requests[-1].indicated
        return next((item for item in self.asked.state.objects if item.id == indicated), None)

    @cached_property
    def named_destinations(self) -> set[str]:
        """The kinds of receptacle that the context speaks of, or at which the robot puts things."""
        words = " | ".join(step.text for step in self.episode.context.steps)
        used = {r.receptacle_kind for r in self.context.skills if r.skill.name == "place"}
        return used | mentioned(self.episode.scene_spec.layout.receptacle_kinds, words)

    def unnamed_destinations(self, item: ObjectState) -> list[str]:
        """The kinds among which elimination leaves an object."""
        taken = self.named_destinations | self.kinds_of([item.support])
        return [
            kind for kind in self.episode.scene_spec.layout.receptacle_kinds if kind not in taken
        ]

    def kinds_of(self, receptacles: Iterable[str]) -> set[str]:
        pieces = self.episode.scene_spec.layout.receptacle_named
        return {pieces[name].kind for name in receptacles if name in pieces}

    def group_of(self, item: ObjectState) -> str:
        """Empty for a stand-in."""
        listed = object_kind(item.kind, self.episode.scene_spec.kinds).group
        return self._native_groups.get(item.kind) or listed

    def is_met_by_waiting(self, moment: TrueObservation) -> bool:
        """Whether the expectation holds if nothing more is done."""
        expect, state = self.query.expect, moment.state
        objects, pieces = state.object_named, state.receptacle_named
        return (
            not (expect.held or expect.abstain)
            and all(n in objects and objects[n].support in r for n, r in expect.placed.items())
            and all(pieces[name].door == "open" for name in expect.open)
            and all(pieces[name].door == "closed" for name in expect.closed)
        )

    def _misplaced(self, moment: TrueObservation) -> dict[str, tuple[str, ...]]:
        objects = moment.state.object_named
        return {
            name: right
            for name, right in self.query.expect.placed.items()
            if name in objects and objects[name].support not in right
        }

    @cached_property
    def _native_groups(self) -> dict[str, str]:
        return {native.prop.kind: native.group for native in self.episode.scene_spec.layout.natives}


def whereabouts(item: ObjectState) -> str:
    """As much as a robot must know to go straight to it."""
    return item.support if item.hidden else item.room
