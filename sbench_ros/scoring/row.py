"""One row of results.jsonl, as a pure function of a unit and its recorded messages."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field

from sbench_ros.core.dialogue import ModelCall
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.episodes.unit import ContextReport, Cost, Unit, Usage
from sbench_ros.scoring.agreement import Agreement, agreement
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.causes import explain
from sbench_ros.scoring.cost import cost_of
from sbench_ros.scoring.decision_errors import knew_the_answer
from sbench_ros.scoring.decisions import procedure_match
from sbench_ros.scoring.diagnosis import Diagnosis
from sbench_ros.scoring.evidence_recall import was_recalled
from sbench_ros.scoring.statements import line_key, stamps_of
from sbench_ros.scoring.success import SCORING, faults, violations
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import CONTINUED, OVER_BUDGET


class Row(BaseModel):
    """The result of one query. docs/results.md explains each field."""

    format: Literal[1] = 1
    scoring: int = 1
    suite: str | None = None
    suite_version: int | None = None
    episode: str
    twin: str | None
    house: str
    query: str
    family: str
    subfamily: str | None
    mode: str
    variant: str | None
    match: str | None = None
    channel: str | None = None
    text_only: bool = False
    start: Literal["as_left", "cleared"]
    agent: str | None = None  # These three are added when the row goes into results.jsonl.
    model: str | None = None
    planner: str | None = None
    arm: str
    perception: str
    repeat: int
    status: Literal["scored", "error"]
    success: bool | None = None
    object_match: bool | None = None
    procedure_match: bool | None = None
    chance: float | None
    cause: str | None = None
    privileged: bool
    bag: str | None = None
    faults: tuple[str, ...] = ()
    shortfall: Literal["violation", "incomplete"] | None = None
    outcome: str | None = None
    skills: int | None = None
    budget: int
    breaches: tuple[str, ...] = ()
    usage: dict[str, Usage] = Field(default_factory=dict)
    context_usage: dict[str, Usage] = Field(default_factory=dict)
    error: str | None = None
    cost: dict[str, Cost] = Field(default_factory=dict)
    context_cost: dict[str, Cost] = Field(default_factory=dict)
    verdicts: Agreement | None = None
    diagnosis: Diagnosis | None = None
    ability: str | None = None
    anchor: bool = False
    evidence: tuple[int, ...] | None = None
    age: int | None = None
    rivals: int | None = None
    context_steps: int | None = None
    recalled: bool | None = None


def error_row(unit: Unit, error: str | None) -> Row:
    """The row of a query that could not be scored."""
    query = unit.query
    if query is None:
        raise ValueError("a context has no row")
    evidence = query.evidence
    return Row(
        **vars(unit.meta),
        scoring=SCORING,
        channel=" and ".join(evidence.channels) if evidence else None,
        query=query.id,
        mode=query.mode,
        variant=query.variant,
        match=query.match,
        start="cleared" if query.cleared else "as_left",
        arm=unit.arm,
        perception=unit.perception,
        repeat=unit.repeat,
        status="error",
        chance=query.chance,
        privileged=unit.privileged,
        budget=query.budget,
        context_cost=unit.context_report.cost,
        error=error,
        ability=query.ability,
        anchor=query.anchor,
        evidence=evidence.steps if evidence and evidence.steps else None,
        age=evidence.age if evidence else None,
        rivals=evidence.rivals if evidence else None,
        context_steps=query.context_steps,
    )


def report_context(unit: Unit, trace: Trace) -> ContextReport:
    cost = cost_of(trace.calls, unit.prices)
    written = {line_key(line): stamp for line, stamp in stamps_of(trace.writes).items()}
    return ContextReport(
        usage=_usage(trace.calls), breaches=trace.breaches, cost=cost, written=written
    )


def score(unit: Unit, trace: Trace) -> Row:
    """Judge a query that ran to its end."""
    row, query = error_row(unit, None), unit.query
    assert query is not None
    case = ScoredQuery(unit, query, trace)
    found, expect, decisions = faults(case), case.expect, case.decisions
    run = [record for record in trace.skills if record.status not in (OVER_BUDGET, CONTINUED)]
    diagnosis = explain(unit, trace, failed=bool(found))
    breaches = tuple(sorted({*trace.breaches, *unit.context_report.breaches}))
    verdict = {
        "status": "scored",
        "success": not found,
        "object_match": knew_the_answer(case),
        "procedure_match": procedure_match(expect, decisions),
        "cause": diagnosis.cause,
        "diagnosis": diagnosis,
        "privileged": unit.privileged or bool(breaches),
        "bag": f"{unit.path}/bag",
        "faults": tuple(found),
        "shortfall": _shortfall(expect, trace) if found and expect.avoid else None,
        "outcome": str(trace.answers[-1].outcome),
        "skills": len(run),
        "breaches": breaches,
        "usage": _usage(trace.calls),
        "context_usage": unit.context_report.usage,
        "cost": cost_of(trace.calls, unit.prices),
        "verdicts": agreement(trace, decisions.records),
        "recalled": was_recalled(query, trace.reads[0].stamps if trace.reads else ()),
    }
    return row.model_copy(update=verdict)


def _shortfall(expect: Expectation, trace: Trace) -> str:
    return "violation" if any(violations(expect, trace.history)) else "incomplete"


def _usage(calls: Sequence[ModelCall]) -> dict[str, Usage]:
    roles = sorted({call.role for call in calls})
    by_role = {role: [call for call in calls if call.role == role] for role in roles}
    return {
        role: Usage(
            calls=len(made),
            cached=sum(call.cached for call in made),
            invalid=sum(bool(call.problem) for call in made),
            repaired=sum(bool(call.repairs) for call in made),
            prompt_tokens=sum(call.prompt_tokens for call in made),
            completion_tokens=sum(call.completion_tokens for call in made),
            seconds=round(sum(call.seconds for call in made), 3),
            answered_by=tuple(sorted({call.details.answered_by for call in made} - {""})),
        )
        for role, made in by_role.items()
    }
