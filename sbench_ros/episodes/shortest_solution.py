"""The fewest skills that meet an expectation, which sets a query's default budget."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from sbench_ros.episodes.resolved import Expectation
from sbench_ros.episodes.symbolic_world import SymbolicWorld

_MOST_STATES = 100_000


class _PendingMove(NamedTuple):
    """An object to be moved. Equal moves can be made in any order, so they are tried once."""

    room: str
    source: str
    destinations: tuple[str, ...]
    rank: int  # Its place in the expected order, or -1.


class _State(NamedTuple):
    room: str
    moves: tuple[_PendingMove, ...]
    closed: frozenset[str]
    holding: bool = False


def shortest_solution(start: SymbolicWorld, expect: Expectation) -> int | None:
    """The fewest skills with perfect knowledge, by A*. None if the search is too large."""
    moves = [
        _PendingMove(
            start.objects[name].room,
            support if support in start.closed else "",
            destinations,
            expect.order.index(name) if name in expect.order else -1,
        )
        for name, destinations in expect.placed.items()
        if (support := start.objects[name].support) not in destinations
    ]
    tie = count()
    first = _State(start.room, tuple(sorted(moves)), frozenset(start.closed))
    frontier = [(0, 0, next(tie), 0, first)]
    done: set[_State] = set()
    while frontier and len(done) < _MOST_STATES:
        *_, cost, state = heapq.heappop(frontier)
        if state in done:
            continue
        done.add(state)
        doors = set(expect.closed) <= state.closed and not state.closed & set(expect.open)
        if doors and not state.moves and state.holding == bool(expect.held):
            return cost
        for skills, after in _successors(state, start, expect):
            estimate = cost + skills + sum(_lower_bound(move, start) for move in after.moves)
            heapq.heappush(frontier, (estimate, len(after.moves), next(tie), cost + skills, after))
    return None


def _lower_bound(move: _PendingMove, start: SymbolicWorld) -> int:
    rooms = {start.layout.receptacle_named[name].room for name in move.destinations}
    return 1 if move.room in rooms else 3


def _successors(
    state: _State, start: SymbolicWorld, expect: Expectation
) -> Iterator[tuple[int, _State]]:
    pieces = start.layout.receptacle_named
    next_rank = min((move.rank for move in state.moves if move.rank >= 0), default=-1)
    for move in sorted(set(state.moves)):
        if move.rank not in (-1, next_rank):
            continue
        index = state.moves.index(move)
        left = state.moves[:index] + state.moves[index + 1 :]
        for destination in move.destinations:
            room = pieces[destination].room
            opened = state.closed & {move.source, destination}
            skills = (state.room != move.room) + len(opened) + (1 if room == move.room else 3)
            yield skills, _State(room, left, state.closed - opened)
    for door in (*expect.open, *expect.closed):
        if (door in state.closed) == (door in expect.open):
            room = pieces[door].room
            yield 1 + (state.room != room), state._replace(room=room, closed=state.closed ^ {door})
    if expect.held and not state.moves and not state.holding:
        room = start.objects[expect.held].room
        opened = state.closed & {start.objects[expect.held].support}
        yield 1 + (state.room != room) + len(opened), _State(room, (), state.closed - opened, True)
