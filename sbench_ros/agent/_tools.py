"""The tools of the planner. The model reads their docstrings and descriptions."""

from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from sbench_ros.contract._dialogue import Skill
from sbench_ros.contract._tool import Tool

_MOST_TARGET = 200


class ExecuteRskill(Tool):
    """Run one skill to its end."""

    skill: Literal["navigate", "pick", "place", "pick_and_place", "open", "close"]
    target: str = Field(
        description="navigate: a room. pick, pick_and_place: an object's id. "
        "place, open, close: a receptacle's id."
    )
    destination: str = Field(
        default="", description="pick_and_place: a receptacle's id. Otherwise empty."
    )

    @field_validator("skill", "target", "destination", mode="before")
    @classmethod
    def _plain(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return "" if value is None else value
        words = " ".join(value.split())
        if len(words) > _MOST_TARGET or not words.isprintable():
            raise ValueError("must be one short name")
        return words

    @model_validator(mode="after")
    def _has_targets(self) -> Self:
        if not (self.target or (self.skill == "place" and self.destination)):
            raise ValueError(f"{self.skill} needs a target")
        if self.skill == "pick_and_place" and not self.destination:
            raise ValueError("pick_and_place needs a destination")
        return self

    @property
    def command(self) -> Skill:
        destination = self.destination if self.skill in ("place", "pick_and_place") else ""
        return Skill(self.skill, self.target, destination)


class Wait(Tool):
    """Do nothing for a moment, and look again."""

    @property
    def command(self) -> Skill:
        return Skill("wait")


class Done(Tool):
    """The request is fulfilled."""


class Abort(Tool):
    """Give up, because you cannot tell what the user wants or cannot do it."""

    reason: str = Field(default="", description="Why, in a few words.")
