"""Splits a query into its requests: when each ran, and which objects were its work."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sbench_ros.core.catalogue import ObjectKind, object_kind
from sbench_ros.core.name_matching import mentioned, plurals
from sbench_ros.episodes.resolved import ResolvedQuery, ResolvedRequest
from sbench_ros.scoring.trace import Trace
from sbench_ros.world.state import WorldState


@dataclass(frozen=True)
class RequestSpan:
    """One request that was made. `first` and `last` are indices of the trace's states."""

    first: int
    last: int
    work: frozenset[str]  # The objects that it may move.
    due: frozenset[str] = frozenset()  # Those that must be in their places when it ends.
    fetches: bool = False  # It is the one that asks for the object to be held.


@dataclass(frozen=True)
class Mentions:
    """The objects that a request may mean by a kind, a group or pointing."""

    possible: frozenset[str]
    certain: frozenset[str]  # Pointed at, or the only one that fits a kind and colour.
    has_group: bool


def mentions(
    request: ResolvedRequest,
    state: WorldState,
    among: Collection[str],
    kinds: Mapping[str, ObjectKind],
) -> Mentions:
    """Which of these objects a request names, by its `means` if it has one, or else its words."""
    items = [state.object_named[name] for name in among]
    by_kind: dict[str, set[str]] = defaultdict(set)
    by_group: dict[str, set[str]] = defaultdict(set)
    for item in items:
        for word in (item.kind, *plurals(item.kind)):
            by_kind[word].add(item.name)
            by_kind[f"{item.color} {word}"].add(item.name)
        if group := object_kind(item.kind, kinds).group:
            by_group[group].add(item.name)
    # Longer names hide the words in them, as "toy car" hides "car".
    others = {
        *(name for item in state.objects for name in (item.kind, f"{item.color} {item.kind}")),
        *(name for piece in state.receptacles for name in (piece.kind, piece.room)),
    }
    text = ", ".join(request.means.what) if request.means else request.text
    words = mentioned({*by_kind, *by_group, *others}, text)
    fits = [by_kind[word] for word in words & by_kind.keys()]
    fits += [{item.name} for item in items if item.id == request.indicated]
    groups = [by_group[word] for word in words & by_group.keys()]
    certain = frozenset[str]().union(*(fit for fit in fits if len(fit) == 1))
    return Mentions(certain.union(*fits, *groups), certain, bool(groups))


def asked_about(
    query: ResolvedQuery, start: WorldState, kinds: Mapping[str, ObjectKind]
) -> frozenset[str]:
    """Every object that one of the requests names or points at."""
    named = (mentions(each, start, start.object_named, kinds).possible for each in query.requests)
    return frozenset[str]().union(*named)


def request_spans(
    query: ResolvedQuery, trace: Trace, kinds: Mapping[str, ObjectKind]
) -> list[RequestSpan]:
    """The span of each request that was made."""
    start, held = trace.states[0], query.expect.held
    named = [mentions(request, start, query.expect.targets, kinds) for request in query.requests]
    works = [_work(index, named, frozenset(query.expect.targets)) for index in range(len(named))]
    naming = [index for index, each in enumerate(named) if held in each.possible]
    fetching = max(naming or [i for i, work in enumerate(works) if held in work], default=None)
    firsts = [observation - 1 for observation in trace.prompted] or [0]
    ends = [*firsts[1:], len(trace.states)]
    return [
        RequestSpan(first, end - 1, works[i], _due(query, i, named, start), i == fetching)
        for i, (first, end) in enumerate(zip(firsts, ends, strict=True))
    ]


def _work(index: int, named: Sequence[Mentions], targets: frozenset[str]) -> frozenset[str]:
    """The targets that a request names.

    One that names none, such as "Tidy the rest", may move any that no later request names. Those
    that no request names are left to such a one, unless a group may include them.
    """
    own = named[index]
    if not own.possible:
        return targets.difference(*(later.certain for later in named[index + 1 :]))
    if own.has_group or all(each.possible for each in named):
        return own.possible | targets.difference(*(each.possible for each in named))
    return own.possible


def _due(
    query: ResolvedQuery, index: int, named: Sequence[Mentions], start: WorldState
) -> frozenset[str]:
    """The objects to which a request, other than the last, gives their expected places."""
    request, later = query.requests[index], [each.possible for each in named[index + 1 :]]
    if not later or request.interrupted_after:
        return frozenset()
    is_urgent = index > 0 and query.requests[index - 1].interrupted_after > 0

    def is_final(name: str) -> bool:
        """A later request that names nothing may be "Put it back", or "Put it on the desk"."""
        right = query.expect.placed[name]
        kinds = [start.receptacle_named[piece].kind for piece in right]
        is_moved = start.object_named[name].support not in right
        return all(later) or (is_moved and bool(is_urgent or mentioned(kinds, request.text)))

    own = named[index].certain.difference(*later) & query.expect.placed.keys()
    return frozenset(filter(is_final, own))
