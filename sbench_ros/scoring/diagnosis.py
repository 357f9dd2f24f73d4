"""Why a query failed, and the evidence for that. docs/scoring.md explains how it is decided."""

from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict

Cause = Literal["write", "read", "stale", "conduct", "control", "protocol", "overflow"]
CAUSES: tuple[Cause, ...] = get_args(Cause)
UNDECIDED = "undecided"


class Diagnosis(BaseModel):
    """The diagnosis of one scored row. A success has no cause, but in Routine has its findings."""

    model_config = ConfigDict(frozen=True)

    cause: Cause | None = None  # None for a failure that is undecided.
    evidence: tuple[str, ...] = ()  # Short sentences. Of an undecided failure, they say why.
    quotes: tuple[str, ...] = ()  # Lines of the memory, exactly as they were shown.
    # Whether memory states every rule that the query needs. None if that is undecided, or if it
    # needs none: outside Routine, and where giving up is right.
    induced: bool | None = None
    needs_rule: bool = False
    # Whether the evidence is in memory: in Routine, that of every rule that the query needs, and
    # elsewhere that of the decision which failed. None if undecided.
    has_evidence: bool | None = None
    went_to_old_place: bool = False  # It first looked where the object once was.
    asked_again: bool = False  # `sbench diagnose` gave it a second try.
    # Where the first wrong placement of a Routine query went.
    misplaced: Literal["other_rule", "unrelated"] | None = None
    model_labelled: bool = False  # A judge's verdict went into `cause` or `induced`.

    @property
    def label(self) -> str:
        """A failure's cause, as reports name it."""
        return self.cause or UNDECIDED


class SecondTry(BaseModel):
    """How a failed query went when it was asked again with its evidence, as that try's row says."""

    success: bool
    object_match: bool
    cause: str | None = None
    faults: tuple[str, ...] = ()

    def settle(self, first: Diagnosis) -> Diagnosis:
        """The first try's diagnosis, with the cause that this try shows."""
        cause: Cause | None
        if self.success or self.object_match:
            cause = "stale" if first.went_to_old_place else "write"
            how = "it succeeded" if self.success else "it knew the answer"
        elif self.cause in ("overflow", "protocol", "control"):
            cause, how = None, f"it failed by {self.cause}, which shows nothing of memory"
        else:
            cause, how = "read", "it failed again"
        evidence = (*first.evidence, f"Asked again with its evidence supplied, {how}.")
        changes = {"cause": cause or first.cause, "evidence": evidence, "asked_again": True}
        return first.model_copy(update=changes)
