"""Plays an episode's queries in the symbolic world, by the ideal solver or by a control."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from sbench_ros.agent.baselines.reference.language import group_of
from sbench_ros.core.catalogue import object_kind
from sbench_ros.core.dialogue import Answer, Outcome, Prompt, Skill
from sbench_ros.episodes.resolved import ResolvedEpisode, ResolvedQuery, SentenceMeaning
from sbench_ros.episodes.symbolic_robot import SymbolicRobot
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.episodes.unit import Unit
from sbench_ros.protocol.episode_loop import ask_query, play_context
from sbench_ros.protocol.symbolic_unit import SymbolicUnit, run_at_once
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.success import faults
from sbench_ros.scoring.trace import Trace
from sbench_ros.validation._recording import TrueObservation, UnitHistory
from sbench_ros.validation.solver.acting import skills_for
from sbench_ros.validation.solver.controls import IDEAL, Control, Remember
from sbench_ros.validation.solver.english import catalogue_group, meaning_of
from sbench_ros.validation.solver.goals import Goal
from sbench_ros.validation.solver.knowledge import KnownReceptacle, KnownWorld, Percept
from sbench_ros.world.settings import WorldSettings

_SETTINGS = WorldSettings()


@dataclass(frozen=True)
class Play:
    """One query as it was played: each request's skills and outcome, and the verdict."""

    responses: list[tuple[list[Skill], str]]
    history: UnitHistory
    faults: list[str]


class EpisodePlayer:
    """`context` is what the robot perceived on the real graph. Without it, that is symbolic too."""

    def __init__(self, episode: ResolvedEpisode, context: UnitHistory | None = None) -> None:
        self._episode, self._layout = episode, episode.scene_spec.layout
        self._world = SymbolicWorld(self._layout)
        self._world.apply(episode.context.start)
        unit = SymbolicUnit(SymbolicRobot(self._world, _SETTINGS, logs=False))
        run_at_once(play_context(episode.context, unit))
        self.context = context or _history(unit)
        self._groups = {native.prop.kind: native.group for native in self._layout.natives}
        self._memories: dict[Remember, KnownWorld] = {}
        self._plays: dict[tuple[str, Goal], Play] = {}

    def play(self, query: ResolvedQuery, control: Control = IDEAL) -> Play:
        if control.remember not in self._memories:
            self._memories[control.remember] = control.remember(self._percepts)
        known = self._memories[control.remember].fork()
        # A control is given the floor plan, so that only its idea is tested.
        if control is not IDEAL:
            known.receptacles = self._floor_plan | known.receptacles
        return self._play(query, known, control)

    def play_from(self, query: ResolvedQuery, is_kept: Callable[[int], bool]) -> Play:
        """Play as the ideal solver, which has perceived only the steps of some stamps."""
        kept = (percept for stamp, percept in enumerate(self._percepts, 1) if is_kept(stamp))
        return self._play(query, KnownWorld.of(kept), IDEAL)

    def _play(self, query: ResolvedQuery, known: KnownWorld, control: Control) -> Play:
        world = self._world.fork()
        world.apply(query.start)
        unit = _SolverUnit(self, SymbolicRobot(world, _SETTINGS, logs=False), query, known, control)
        run_at_once(ask_query(query, unit))
        return unit.repeats or self._judged(query, unit)

    def meaning(self, text: str, given: SentenceMeaning | None) -> SentenceMeaning:
        return given or meaning_of(text, self._episode.scene_spec)

    def group_of(self, kind: str) -> str:
        """Common sense: by the scene, the catalogue, or else the reference agent's lexicon."""
        listed = object_kind(kind, self._episode.scene_spec.kinds).group
        return self._groups.get(kind) or listed or catalogue_group(group_of(kind))

    def earlier_play(self, query: ResolvedQuery, goal: Goal) -> Play | None:
        """Most controls agree with some other, and a goal need not be played twice."""
        return self._plays.get((query.id, goal)) if len(query.requests) == 1 else None

    @property
    def rooms(self) -> list[str]:
        return list(self._layout.room_named)

    def _judged(self, query: ResolvedQuery, unit: "_SolverUnit") -> Play:
        robot, episode = unit.robot, self._episode
        trace = Trace(
            robot.states,
            robot.records,
            [Answer(outcome) for _, outcome in unit.responses],
            stops=[seen.index for seen, _ in robot.seen if not seen.passing],
            prompted=[prompt.observation for prompt in unit.prompts],
        )
        meta = episode.meta.of_query(query)
        about = Unit.model_construct(meta=meta, scene_spec=episode.scene_spec, query=query)
        play = Play(unit.responses, _history(unit), faults(ScoredQuery(about, query, trace)))
        self._plays[query.id, unit.goal] = play
        return play

    @cached_property
    def _percepts(self) -> list[Percept]:
        return list(self._perceived())

    def _perceived(self) -> Iterator[Percept]:
        steps = [None, *(step for step in self._episode.context.steps if step.is_prompted)]
        ends = pairwise([0, *(prompt.observation for prompt in self.context.prompts)])
        for step, prompt, (start, end) in zip(steps, self.context.prompts, ends, strict=True):
            seen = tuple(moment.observation for moment in self.context.moments[start:end])
            means = self.meaning(step.text, step.means) if step and step.text else None
            yield Percept(means, prompt.skill, seen, step.day if step else 0)

    @cached_property
    def _floor_plan(self) -> dict[str, KnownReceptacle]:
        pieces = self._world.receptacles.values()
        return {
            p.id: KnownReceptacle(p.id, p.kind, p.room, p.position, p.door, p.door) for p in pieces
        }


class _SolverUnit(SymbolicUnit):
    def __init__(
        self,
        player: EpisodePlayer,
        robot: SymbolicRobot,
        query: ResolvedQuery,
        known: KnownWorld,
        control: Control,
    ) -> None:
        super().__init__(robot, query.budget)
        self._player, self._query, self._known, self._control = player, query, known, control
        self.responses: list[tuple[list[Skill], str]] = []
        self.goal = Goal()
        self.repeats: Play | None = None
        self._perceived = 0

    def answer(self, prompt: Prompt) -> str:
        player, known, request = (
            self._player,
            self._known,
            self._query.requests[len(self.responses)],
        )
        means = player.meaning(request.text, request.means)
        self._perceive(Percept(means))
        self.goal = self._control.decide(known, player.group_of, means, prompt.indicated)
        self.repeats = player.earlier_play(self._query, self.goal)
        if self.repeats:
            return Outcome.DONE
        skills, planned = [], skills_for(self.goal, known, player.rooms)
        try:
            while self.try_skill(skill := next(planned)) is not None:
                skills.append(skill)
                self._perceive(Percept(skill=skill))
            outcome: str = Outcome.STOPPED
        except StopIteration as end:
            outcome = end.value
        self.responses.append((skills, outcome))
        return outcome

    def _perceive(self, percept: Percept) -> None:
        new, self._perceived = self.robot.seen[self._perceived :], len(self.robot.seen)
        self._known.perceive(replace(percept, observations=tuple(seen for seen, _ in new)))


def _history(unit: SymbolicUnit) -> UnitHistory:
    robot = unit.robot
    moments = (
        TrueObservation(seen, state)
        for (seen, _), state in zip(robot.seen, robot.states, strict=True)
    )
    return UnitHistory(tuple(moments), tuple(robot.records), tuple(unit.prompts))
