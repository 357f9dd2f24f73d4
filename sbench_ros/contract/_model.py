"""What an agent's model is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Picture:
    """A JPEG image in a prompt, with the line of text that introduces it."""

    caption: str
    jpeg: bytes


Part = str | Picture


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

    @property
    def text(self) -> str:
        """The user message as a model without vision reads it."""
        return "\n".join(part if isinstance(part, str) else part.caption for part in self.parts)


@dataclass(frozen=True)
class ModelReply:
    """The assistant's message in the chat-completions shape, however malformed."""

    message: Mapping[str, Any]
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    cached: bool = False


class Model(Protocol):
    """Whatever decides: rules or a model server. A new one is built for every unit of work."""

    def complete(self, request: ModelRequest) -> ModelReply:
        """Answer the request, or raise `ModelError`."""


class ModelError(Exception):
    """No reply could be had for this request. The unit ends in error and is not scored."""


class ModelUnreachableError(ModelError):
    """The server did not give a reply, however often it was asked."""


class ModelMisconfiguredError(ModelError):
    """Every request would fail alike: the URL, the key or the model's name is wrong."""
