"""The tools that the ledger adds. The model reads their docstrings and descriptions."""

import re
from typing import Self

from pydantic import Field, model_validator

from sbench_ros.agent import tools
from sbench_ros.agent.tools import Words
from sbench_ros.core.tool import Tool

# Only as words by themselves, so that "all-purpose cleaner" is one thing.
_COLLECTIVE = re.compile(
    r"(?<![\w-])(all|every|each|both|everything|objects|items|things)(?![\w-])", re.IGNORECASE
)


def is_collective(text: str) -> bool:
    return bool(_COLLECTIVE.search(text))


class ExecuteTaskSkill(tools.ExecuteRskill):
    """Run one skill for the active task."""

    shown_name = "ExecuteRskill"

    finishes_task: bool = Field(
        default=False, description="Whether this skill should complete the task."
    )
    patience_s: float = Field(
        default=0, ge=0, le=3600, description="Cancel it after this long. 0 for the usual."
    )


class Subtask(Tool):
    object_ref: Words = Field(description="The one thing that it is about, as named in text.")
    text: Words = Field(description="What is to be true of it, such that one could see it.")

    @model_validator(mode="after")
    def _is_grounded(self) -> Self:
        if self.object_ref.casefold() not in self.text.casefold():
            raise ValueError(f"the text must name {self.object_ref!r}")
        if found := _COLLECTIVE.search(self.text):
            raise ValueError(f"{found[0]!r} is not one thing; give each a subtask of its own")
        return self


class DecomposeMission(Tool):
    """Split work into tasks about one thing each."""

    subtasks: list[Subtask] = Field(min_length=1, max_length=50)
    target_task_id: str = Field(
        default="",
        max_length=50,
        description="The active task, to split it. Empty to replace all unfinished tasks.",
    )


class LocateInView(Tool):
    """Find a thing in this room."""

    query: Words = Field(description="An id, or a kind with or without a colour.")
    search: bool = Field(
        default=False,
        description="If it is not in view, spend up to 5 skills on containers, then other rooms.",
    )


class QueryScene(Tool):
    """Ask a question about what the cameras show now."""

    question: Words


class QueryTaskProgress(Tool):
    """Check the active task against what is in view. If it is finished, it is ticked off."""


class EmitPrompt(Tool):
    """Say something to the user."""

    text: Words
