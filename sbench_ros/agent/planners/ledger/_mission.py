"""The tasks of one request, and the levels of recovery that each goes through as it fails."""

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
    """One task of a mission."""

    id: str
    text: str
    status: TaskStatus = TaskStatus.PENDING
    attempts: int = 0
    rung: RecoveryLevel = RecoveryLevel.FIRST
    failed: Attempt | None = None  # The latest attempt, if it failed and nothing has run since.
    searched: int = 0

    @property
    def can_be_split(self) -> bool:
        return self.id.count(".") < MOST_DEPTH

    @property
    def may_act(self) -> bool:
        return self.rung not in (RecoveryLevel.REPLAN, RecoveryLevel.HAND_OFF)

    def allows(self, attempt: Attempt) -> bool:
        if self.failed is None or self.rung == RecoveryLevel.RETRY:
            return True
        if self.rung == RecoveryLevel.PARAMETERS:
            failed = self.failed
            return (attempt.skill, attempt.patience_s) != (failed.skill, failed.patience_s)
        return attempt.skill.name != self.failed.skill.name

    def fail(self, attempt: Attempt, *, may_retry: bool) -> None:
        """Count a failure, and escalate. No retry helps a skill that was refused or stalled."""
        self.status, self.failed = TaskStatus.ACTIVE, attempt
        self.attempts += 1
        if self.attempts >= MOST_ATTEMPTS:
            self.rung = RecoveryLevel.SUBSTITUTE
        elif self.rung == RecoveryLevel.FIRST and not may_retry:
            self.rung = RecoveryLevel.RETRY
        self.escalate()

    def escalate(self) -> None:
        levels = [r for r in RecoveryLevel if r != RecoveryLevel.REPLAN or self.can_be_split]
        self.rung = levels[min(levels.index(self.rung) + 1, len(levels) - 1)]


class MissionError(Exception):
    """The ledger cannot be changed in that way. The model is told why."""


@dataclass
class Mission:
    """A request's tasks: the finished ones, then the active one, then the pending ones."""

    tasks: list[Task] = field(default_factory=list)

    @classmethod
    def of(cls, goal: str) -> "Mission":
        return cls([Task("t1", goal, TaskStatus.ACTIVE)])

    @property
    def active(self) -> Task | None:
        active = (TaskStatus.ACTIVE, TaskStatus.VERIFYING)
        return next((task for task in self.tasks if task.status in active), None)

    def close(self, status: TaskStatus) -> None:
        """End the active task, and take up the next."""
        if task := self.active:
            task.status = status
        self._take_up_next()

    def _take_up_next(self) -> None:
        if following := next((t for t in self.tasks if t.status == TaskStatus.PENDING), None):
            following.status = TaskStatus.ACTIVE

    def decompose(self, texts: list[str], target: str) -> None:
        """Split the active task, or replace all that are unfinished.

        A task that has failed can only be split, so that it gets no new attempts for free.
        """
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
            finished = (TaskStatus.DONE, TaskStatus.ABANDONED)
            self.tasks = [t for t in self.tasks if t.status in finished]
            first = 1 + max((int(t.id[1:].partition(".")[0]) for t in self.tasks), default=0)
            self.tasks += [Task(f"t{n}", text) for n, text in enumerate(texts, first)]
        self._take_up_next()
