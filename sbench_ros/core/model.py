"""What an agent's model is asked, and what it answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from pydantic import BaseModel, ConfigDict, NonNegativeInt

TRIAL_TEXT = "This is only a trial of the connection. Make one short call."
"""What the user says in the requests of the preflight."""


@dataclass(frozen=True)
class Picture:
    """A JPEG image in a prompt, with the line of text that introduces it."""

    caption: str
    jpeg: bytes
    stamps: tuple[int, ...] = ()  # Of the experiences that it comes from, where an arm says.


class Stamped(str):
    """A text from an arm, with the stamps of the experiences that it comes from."""

    stamps: tuple[int, ...]

    def __new__(cls, text: str, *stamps: int) -> Self:
        stamped = super().__new__(cls, text)
        stamped.stamps = stamps
        return stamped


Part = str | Picture


def stamps_in(parts: Iterable[Part]) -> tuple[int, ...]:
    """The stamps that these parts bear, each once and in order."""
    return tuple(sorted({int(stamp) for part in parts for stamp in getattr(part, "stamps", ())}))


def as_text(parts: Iterable[Part]) -> list[str]:
    """The parts, with each picture replaced by its caption."""
    return [part if isinstance(part, str) else part.caption for part in parts]


@dataclass(frozen=True)
class ToolSpec:
    """A tool on offer. `parameters` is a flat, strict JSON Schema."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class ModelRequest:
    """One prompt, built afresh: a system message and one user message, with no history."""

    role: str
    system: str
    parts: tuple[Part, ...]
    tools: tuple[ToolSpec, ...]
    skills_left: int = 0  # For the explorer, a control. It is never sent to a model.
    # Only in a request that an arm's library makes: its `tool_choice` and `response_format`.
    library_fields: Mapping[str, Any] | None = None

    @property
    def text(self) -> str:
        """The user message as a model without vision reads it."""
        return "\n".join(as_text(self.parts))


class ReplyDetails(BaseModel):
    """What a server's response says beside its message and its two token counts."""

    model_config = ConfigDict(frozen=True)

    answered_by: str = ""  # The model, provider and build that the response names.
    cached_tokens: NonNegativeInt = 0  # Those of the prompt's that the provider had cached.
    problem: str = ""  # Why the reply is invalid whatever its message holds, for the model.
    was_refused: bool = False  # The server refused the model's call, and counted nothing.
    # Of the tries that were paid for and not used.
    discarded_prompt_tokens: NonNegativeInt = 0
    discarded_completion_tokens: NonNegativeInt = 0


@dataclass(frozen=True)
class ModelReply:
    """The assistant's message in the chat-completions shape, however malformed."""

    message: Mapping[str, Any]
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    cached: bool = False
    details: ReplyDetails = field(default_factory=ReplyDetails)


class Model(Protocol):
    """A source of replies: rules or a model server. One is built for every unit of work."""

    def complete(self, request: ModelRequest) -> ModelReply:
        """Answer the request, or raise `ModelError`."""


class ModelError(Exception):
    """No reply could be had for this request. The unit ends in error and is not scored."""

    spent_tokens: tuple[int, int] = (0, 0)  # Of prompts and of replies, paid for all the same.


class ModelOverflowError(ModelError):
    """The prompt does not fit the model's window. If memory is in it, that is the arm's failure."""


class ModelUnreachableError(ModelError):
    """The server did not give a reply, however often it was asked."""


class ModelMisconfiguredError(ModelError):
    """Every request would fail alike: the URL, the key or the model's name is wrong."""
