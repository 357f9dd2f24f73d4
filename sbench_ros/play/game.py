"""One player's way through their episodes: watch a context, and then carry out each query."""

from collections.abc import Sequence
from dataclasses import dataclass

from sbench_ros.agent.turn import Action, Turn
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.interactive.run import InteractiveRun
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.narration import Narrator
from sbench_ros.play.assignment import Assignment
from sbench_ros.play.progress import Progress, read_progress, write_progress
from sbench_ros.scoring.row import Row

LOOK_BACK, UNAIDED = "look-back", "unaided"  # The arms: whether the context stays at hand.


@dataclass(frozen=True)
class NarratedStep:
    """A step of a context, with the sentences that the `history` arm would keep of it."""

    experience: Experience
    sentences: Sequence[str]


class Game:
    """The state that the pages show. It is stored before each action is carried out."""

    def __init__(self, run: InteractiveRun, assignment: Assignment, player: int) -> None:
        self.run, self.episodes, self._repeat = run, assignment.episodes, assignment.repeat
        self._arm = run.plan.settings.arm_names[0]
        self._path = run.plan.out / f"player-{player}.json"
        self.progress = read_progress(self._path)
        self.steps: list[NarratedStep] = []
        self.turn: Turn | None = None
        self._load_episode()
        if self.episode and self.progress.query in self.queries_left:
            self._play(self.progress.query, self.progress.actions)

    @property
    def rows(self) -> list[Row]:
        own = {episode.meta.episode for episode in self.episodes}
        return [row for row in self.run.rows if row.episode in own and row.repeat == self._repeat]

    @property
    def episode(self) -> ResolvedEpisode | None:
        """The episode in play. None once all are done."""
        unplayed = self._unplayed()
        unfinished = [episode for episode in self.episodes if unplayed[episode.meta.episode]]
        begun = (each for each in unfinished if each.meta.episode == self.progress.episode)
        return next(begun, unfinished[0] if unfinished else None)

    @property
    def episode_number(self) -> int:
        return 1 + sum(not queries for queries in self._unplayed().values())

    @property
    def queries_left(self) -> list[str]:
        return self._unplayed()[episode.meta.episode] if (episode := self.episode) else []

    @property
    def may_look_back(self) -> bool:
        return self._arm == LOOK_BACK

    @property
    def shows_context(self) -> bool:
        return bool(self.episode) and (self.may_look_back or not self.progress.query)

    @property
    def moment(self) -> str:
        """Changes with each action, so that a second click or an old tab can be ignored."""
        return f"{len(self.rows)}-{len(self.run.actions) if self.turn else 'ready'}"

    def watch(self, step: int) -> None:
        if not self.progress.query:
            self._store(step=step)

    def begin_query(self) -> None:
        self._store(query=(query := self.queries_left[0]), actions=())
        self._play(query, ())

    def act(self, action: Action) -> None:
        self._store(actions=(*self.run.actions, action))
        self._go_on(self.run.act(action))

    def _play(self, query: str, actions: Sequence[Action]) -> None:
        self._go_on(self.run.begin(self.progress.episode, self._repeat, query, actions))

    def _go_on(self, result: Turn | Row) -> None:
        self.turn = result if isinstance(result, Turn) else None
        episode = self.episode
        if not episode or episode.meta.episode != self.progress.episode:
            self._load_episode()

    def _load_episode(self) -> None:
        if not (episode := self.episode):
            self._path.unlink(missing_ok=True)
            self.run.close()
            return
        if (name := episode.meta.episode) != self.progress.episode:
            self.progress = Progress(episode=name)
        narrator, context = Narrator(), self.run.context(name, self._repeat)
        self.steps = [NarratedStep(step, list(narrator.sentences(step))) for step in context]

    def _unplayed(self) -> dict[str, list[str]]:
        """The ids of the queries that have no row, by episode."""
        done = {(row.episode, row.query) for row in self.rows}
        return {
            e.meta.episode: [q.id for q in e.queries if (e.meta.episode, q.id) not in done]
            for e in self.episodes
        }

    def _store(self, **changes: object) -> None:
        self.progress = self.progress.model_copy(update=changes)
        write_progress(self._path, self.progress)
