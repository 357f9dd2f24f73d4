"""Why a query failed, and the evidence for that. docs/scoring.md explains how it is decided."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

Cause = Literal["write", "read", "stale", "conduct", "control", "protocol", "overflow"]
CAUSES: tuple[Cause, ...] = get_args(Cause)
UNDECIDED = "undecided"


class Diagnosis(BaseModel):
    """The diagnosis of one scored row. A success has no cause, but in Routine has `induced`."""

    model_config = ConfigDict(frozen=True)

    cause: Cause | None = None  # None for a failure that is undecided.
    evidence: tuple[str, ...] = ()  # Short sentences. Of an undecided failure, they say why.
    quotes: tuple[str, ...] = ()  # Lines of the memory, exactly as they were shown.
    # Whether memory states every rule that the query needs. None if that is undecided, or if it
    # needs none: outside Routine, and where giving up is right.
    induced: bool | None = None
    needs_rule: bool = False
    has_evidence: bool | None = None  # Whether the evidence is in memory. None if undecided.
    went_to_old_place: bool = False  # It first looked where the object once was.
    asked_again: bool = False  # `sbench diagnose` decided the cause.
    # Where the first wrong placement of a Routine query went.
    misplaced: Literal["other_rule", "unrelated"] | None = None
    model_labelled: bool = False  # A judge's verdict went into `cause` or `induced`.

    @property
    def label(self) -> str:
        """A failure's cause, as reports name it."""
        return self.cause or UNDECIDED
