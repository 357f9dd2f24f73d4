"""What passes between the agent and the harness, apart from observations."""

import json
from dataclasses import dataclass
from enum import StrEnum

from sbench_ros.core.model import ReplyDetails
from sbench_ros.core.perception import Frame


@dataclass(frozen=True)
class Skill:
    """One thing that the robot can be told to do. With no name, it stands for none."""

    name: str = ""
    target: str = ""
    destination: str = ""

    def __str__(self) -> str:
        return f"{self.name}({', '.join(filter(None, (self.target, self.destination)))})"


@dataclass(frozen=True)
class Prompt:
    """A request to carry out, or a piece of context to remember."""

    observation: int
    is_request: bool = False
    text: str = ""
    indicated: str = ""
    skill: Skill = Skill()
    budget: int = 0
    speaker: str = ""
    time: str = ""


class Outcome(StrEnum):
    """How the agent finished with a prompt. Answer.msg explains each."""

    REMEMBERED = "remembered"
    DONE = "done"
    ABORT = "abort"
    STOPPED = "stopped"
    PROTOCOL = "protocol"
    OVERFLOW = "overflow"
    ERROR = "error"
    UNREACHABLE = "unreachable"
    MISCONFIGURED = "misconfigured"


ERRORS = (Outcome.ERROR, Outcome.UNREACHABLE, Outcome.MISCONFIGURED)


@dataclass(frozen=True)
class Answer:
    """The agent's report that it has finished with a prompt."""

    outcome: str
    message: str = ""
    is_looping: bool = False


@dataclass(frozen=True)
class Event:
    """Something for the reasoner to attend to. Event.msg explains the sources."""

    source: str
    text: str = ""

    @property
    def tier(self) -> str:
        """The priority, from A, the most urgent, to D."""
        return {"safety": "A", "skill": "B", "critic": "C"}.get(self.source, "D")


@dataclass(frozen=True)
class Speech:
    """What the agent says to the user."""

    text: str


@dataclass(frozen=True)
class TaskVerdict:
    """The agent's own judgement of one attempt at a task."""

    observation: int
    task: str
    text: str
    skill: Skill
    progress: float
    tier: str
    complete: bool


@dataclass(frozen=True)
class Tick:
    """One tick of the reasoner, with at most one tool call."""

    step: int
    trigger: str
    outcome: str
    reason: str = ""
    tool: str = ""
    arguments_json: str = ""


@dataclass(frozen=True)
class MemoryEvent:
    """How one write changed what the memory shows."""

    stamp: int
    added: tuple[str, ...]
    removed: tuple[str, ...]


@dataclass(frozen=True)
class MemoryRead:
    """What the planner was shown of its memory. MemoryRead.msg explains each field."""

    observation: int
    lines: tuple[str, ...]
    is_lookup: bool = False
    has_acted: bool = False
    has_pictures: bool = False
    has_more: bool = False
    has_graph: bool = False
    stamps: tuple[int, ...] = ()


@dataclass(frozen=True)
class MemoryFile:
    """One file of a saved memory."""

    name: str
    data: bytes


DETAILS_KEY = "sbench_details"


@dataclass(frozen=True)
class ModelCall:
    """One request to the agent's model, and the reply.

    `reply_json` is the assistant's message, with any `ReplyDetails` under `DETAILS_KEY`.
    """

    role: str
    request_json: str
    reply_json: str
    frames: tuple[Frame, ...] = ()
    repairs: tuple[str, ...] = ()
    problem: str = ""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    cached: bool = False

    @property
    def details(self) -> ReplyDetails:
        """The reply's details. Empty if it has none, as an external agent's may not."""
        return details_in(json.loads(self.reply_json) if DETAILS_KEY in self.reply_json else None)


def details_in(reply: object) -> ReplyDetails:
    """The details of a recorded reply."""
    details = reply.get(DETAILS_KEY, {}) if isinstance(reply, dict) else {}
    return ReplyDetails.model_validate(details)
