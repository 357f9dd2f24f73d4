"""The tasks of one request, and the ladder that each climbs when it fails."""

from dataclasses import dataclass, field
from enum import StrEnum

from sbench_ros.core.dialogue import Skill

MOST_ATTEMPTS = 3
MOST_DEPTH = 2


class TaskStatus(StrEnum):
    PENDING = "pending"
    ACTIVE = "active"
    VERIFYING = "verifying"
    DONE = "done"
    ABANDONED = "abandoned"


class RecoveryLevel(StrEnum):
    """What may be tried next."""

    FIRST = "first"
    RETRY = "retry"  # Anything, the same call too.
    PARAMETERS = "parameters"  # Not the same call.
    SUBSTITUTE = "substitute"  # Not the same skill.
    REPLAN = "replan"  # No skill: the task must be split.
    HAND_OFF = "hand_off"  # The user is told, and the task is abandoned.


@dataclass(frozen=True)
class Attempt:
    skill: Skill
    finishes_task: bool = False
    patience_s: float = 0.0


@dataclass
class Task:
    """`failed` is the latest attempt, for as long as it was a failure and nothing has run since."""

    id: str
    text: str
    status: TaskStatus = TaskStatus.PENDING
    attempts: int = 0
    rung: RecoveryLevel = RecoveryLevel.FIRST
    failed: Attempt | None = None
    searched: int = 0

    @property
    def can_be_split(self) -> bool:
        return self.id.count(".") < MOST_DEPTH

    def allows(self, attempt: Attempt) -> bool:
        if self.failed is None or self.rung == RecoveryLevel.RETRY:
            return True
        if self.rung == RecoveryLevel.PARAMETERS:
            return (attempt.skill, attempt.patience_s) != (
                self.failed.skill,
                self.failed.patience_s,
            )
        return attempt.skill.name != self.failed.skill.name

    def fail(self, attempt: Attempt, *, may_retry: bool) -> None:
        """Retrying cannot help a skill that was refused or has stalled."""
        self.status, self.failed = TaskStatus.ACTIVE, attempt
        self.attempts += 1
        if self.attempts >= MOST_ATTEMPTS:
            self.rung = RecoveryLevel.SUBSTITUTE
        elif self.rung == RecoveryLevel.FIRST and not may_retry:
            self.rung = RecoveryLevel.RETRY
        self.climb()

    def climb(self) -> None:
        rungs = [
            rung for rung in RecoveryLevel if rung != RecoveryLevel.REPLAN or self.can_be_split
        ]
        self.rung = rungs[min(rungs.index(self.rung) + 1, len(rungs) - 1)]


class MissionError(Exception):
    """The ledger cannot be changed in that way. The model is told why."""


@dataclass
class Mission:
    """Finished tasks come first, then the one that is being worked on, then the pending ones."""

    tasks: list[Task] = field(default_factory=list)

    @classmethod
    def of(cls, goal: str) -> "Mission":
        return cls([Task("t1", goal, TaskStatus.ACTIVE)])

    @property
    def active(self) -> Task | None:
        return next(
            (t for t in self.tasks if t.status in (TaskStatus.ACTIVE, TaskStatus.VERIFYING)), None
        )

    def close(self, status: TaskStatus) -> None:
        """End the active task, and take up the next."""
        if task := self.active:
            task.status = status
        self._take_up_next()

    def _take_up_next(self) -> None:
        if following := next((t for t in self.tasks if t.status == TaskStatus.PENDING), None):
            following.status = TaskStatus.ACTIVE

    def decompose(self, texts: list[str], target: str) -> None:
        """A task that has failed can only be split, so that it gets no new attempts for free."""
        task = self.active
        if target and (task is None or target != task.id):
            now = f"is {task.id}" if task else "is none; leave target_task_id empty"
            raise MissionError(f"Only the active task can be split, and that {now}.")
        if task and (target or task.rung != RecoveryLevel.FIRST):
            if not task.can_be_split:
                raise MissionError(f"{task.id} cannot be split any further.")
            place = self.tasks.index(task)
            children = [Task(f"{task.id}.{n}", text) for n, text in enumerate(texts, 1)]
            self.tasks[place : place + 1] = children
        else:
            self.tasks = [
                t for t in self.tasks if t.status in (TaskStatus.DONE, TaskStatus.ABANDONED)
            ]
            first = 1 + max((int(t.id[1:].partition(".")[0]) for t in self.tasks), default=0)
            self.tasks += [Task(f"t{n}", text) for n, text in enumerate(texts, first)]
        self._take_up_next()
