"""The rows that no model may be fed: a query's answer, its evidence and its labels."""

from collections.abc import Iterator, Mapping, Sequence

from sbench_ros.core.dialogue import Answer, Outcome
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.episodes.unit import Unit
from sbench_ros.export._inputs import TableRow
from sbench_ros.export._schemas import TABLES
from sbench_ros.scoring.expectation import as_answered
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.success import SCORING
from sbench_ros.scoring.trace import Trace
from sbench_ros.world.layout import Layout
from sbench_ros.world.state import WorldState


def answer_row(row: Row, unit: Unit, start: WorldState) -> TableRow:
    """A query's answer, without its keys. Nothing in it depends on what the run's agent did."""
    query, layout = unit.query, unit.scene_spec.layout
    assert query
    expect, evidence = query.expect, query.evidence
    if row.scoring == SCORING:  # Its doors count only if the request speaks of them.
        expect = as_answered(query, Trace([start], answers=[Answer(Outcome.DONE)]))
    is_labelled = bool(evidence and evidence.stamps)
    return row.model_dump(include=set(TABLES["answers"].names)) | {
        "expect": _by_ids(expect, layout),
        "things": list(_things(start)),
        "interrupted_after": [request.interrupted_after for request in query.requests],
        "evidence_stamps": evidence.stamps if evidence and is_labelled else None,
        "rival_stamps": evidence.rival_stamps if evidence and is_labelled else None,
    }


def _by_ids(expect: Expectation, layout: Layout) -> TableRow:
    def places(named: Mapping[str, Sequence[str]]) -> list[TableRow]:
        return [
            {"object": layout.object_id(name), "receptacles": [*map(layout.receptacle_id, pieces)]}
            for name, pieces in named.items()
        ]

    return vars(expect) | {
        "held": expect.held and layout.object_id(expect.held),
        "placed": places(expect.placed),
        "avoid": places(expect.avoid),
        "order": [*map(layout.object_id, expect.order)],
        "untouched": [*map(layout.object_id, expect.untouched)],
        "open": [*map(layout.receptacle_id, expect.open)],
        "closed": [*map(layout.receptacle_id, expect.closed)],
    }


def _things(start: WorldState) -> Iterator[TableRow]:
    yield from map(vars, start.receptacles)
    for item in start.objects:
        under = start.receptacle_named.get(item.support)
        yield vars(item) | {"support": under.id if under else item.support}
