"""Splits a query into its requests: when each ran, and which objects were its work."""

from dataclasses import dataclass

from sbench_ros.core.name_matching import mentioned
from sbench_ros.episodes.resolved import ResolvedQuery
from sbench_ros.scoring.trace import Trace
from sbench_ros.world.state import WorldState


@dataclass(frozen=True)
class RequestSpan:
    """One request that was made. `first` and `last` are indices of the trace's states."""

    first: int
    last: int
    work: frozenset[str]  # The objects that it may move.
    due: frozenset[str]  # Those that must be in their places when it ends.


def request_spans(query: ResolvedQuery, trace: Trace) -> list[RequestSpan]:
    """A request's work is the targets that it names.

    One that names none, such as "Tidy the rest", may move any that no later request names.
    """
    start, targets = trace.states[0], frozenset(query.expect.targets)
    if len(trace.prompted) < 2 and len(query.requests) < 2:
        return [RequestSpan(0, len(trace.states) - 1, targets, frozenset())]
    named = [_named(query, index, start) for index in range(len(query.requests))]
    unnamed = targets.difference(*named) if all(named) else frozenset()
    firsts = [observation - 1 for observation in trace.prompted] or [0]
    spans = []
    for index, (first, end) in enumerate(
        zip(firsts, [*firsts[1:], len(trace.states)], strict=True)
    ):
        later, request = named[index + 1 :], query.requests[index]
        work = named[index] | unnamed if named[index] else targets.difference(*later)
        # A later request that names nothing may undo this one, unless this one gave the last place.
        due = {
            name
            for name in named[index].difference(*later) & query.expect.placed.keys()
            if all(later) or mentioned(_kinds(query.expect.placed[name], start), request.text)
        }
        is_checked = later and not request.interrupted_after
        spans.append(RequestSpan(first, end - 1, work, frozenset(due if is_checked else ())))
    return spans


def _named(query: ResolvedQuery, index: int, start: WorldState) -> frozenset[str]:
    request = query.requests[index]
    kinds = mentioned({item.kind for item in start.objects}, request.text)
    items = (start.object_named[name] for name in query.expect.targets)
    return frozenset(
        item.name for item in items if item.kind in kinds or item.id == request.indicated
    )


def _kinds(receptacles: tuple[str, ...], state: WorldState) -> list[str]:
    return [state.receptacle_named[name].kind for name in receptacles]
