"""The tools that the arm offers the planner. The model reads their docstrings and descriptions."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from sbench_ros.core.name_matching import fold
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arms.sectioned.entry import DEFAULT_IMPORTANCE, Op, Section
from sbench_ros.memory.arms.sectioned.store import check_operation


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


_Words = Annotated[str, AfterValidator(_not_blank)]
_Limit = Annotated[int, Field(ge=1, le=100)]


def _choice(value: Any) -> Any:
    return fold(value).replace(" ", "_") if isinstance(value, str) else value


class MemoryWrite(Tool):
    """Edit your memory. update replaces the target; supersede keeps it as stale."""

    op: Op
    section: Section
    content: str = Field(default="", description="Empty for delete.")
    target: str = Field(default="", description="An entry's exact content. Empty for add.")
    importance: float = Field(default=DEFAULT_IMPORTANCE, ge=0, le=1)

    _respelled = field_validator("op", "section", mode="before")(_choice)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        check_operation(self.op, self.section, self.content, self.target)
        return self


class MemorySearch(Tool):
    """Find entries with any word of the query, hidden and archived ones too."""

    query: _Words
    section: Section | None = None
    limit: _Limit = 5

    @field_validator("section", mode="before")
    @classmethod
    def _empty_is_all(cls, value: Any) -> Any:
        return _choice(value) or None


class RecallObject(Tool):
    """Where you have seen a thing, by its kind, colour or id."""

    query: _Words
    limit: _Limit = 5


class ResolvePlace(Tool):
    """Where a room or receptacle is, and the way there."""

    reference: _Words
