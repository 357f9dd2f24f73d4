"""The fewest skills that meet an expectation, which sets a query's default budget."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from sbench_ros.episodes.resolved import Expectation
from sbench_ros.episodes.symbolic_world import SymbolicWorld

_MOST_STATES = 100_000


class _PendingMove(NamedTuple):
    """An object to be moved. Jobs that are equal can be done in any order, so they count once."""

    room: str
    source: str
    destinations: tuple[str, ...]
    rank: int  # Its place in the expected order, or -1.


class _State(NamedTuple):
    room: str
    jobs: tuple[_PendingMove, ...]
    closed: frozenset[str]
    holding: bool = False


def shortest_solution(start: SymbolicWorld, expect: Expectation) -> int | None:
    """With perfect knowledge. None when the query is too large to search."""
    jobs = [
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
    frontier = [
        (0, 0, next(tie), 0, _State(start.room, tuple(sorted(jobs)), frozenset(start.closed)))
    ]
    done: set[_State] = set()
    while frontier and len(done) < _MOST_STATES:
        *_, cost, state = heapq.heappop(frontier)
        if state in done:
            continue
        done.add(state)
        doors = set(expect.closed) <= state.closed and not state.closed & set(expect.open)
        if doors and not state.jobs and state.holding == bool(expect.held):
            return cost
        for skills, after in _moves(state, start, expect):
            estimate = cost + skills + sum(_least(job, start) for job in after.jobs)
            heapq.heappush(frontier, (estimate, len(after.jobs), next(tie), cost + skills, after))
    return None


def _least(job: _PendingMove, start: SymbolicWorld) -> int:
    rooms = {start.layout.receptacle_named[name].room for name in job.destinations}
    return 1 if job.room in rooms else 3


def _moves(
    state: _State, start: SymbolicWorld, expect: Expectation
) -> Iterator[tuple[int, _State]]:
    pieces = start.layout.receptacle_named
    next_rank = min((job.rank for job in state.jobs if job.rank >= 0), default=-1)
    for job in sorted(set(state.jobs)):
        if job.rank not in (-1, next_rank):
            continue
        index = state.jobs.index(job)
        left = state.jobs[:index] + state.jobs[index + 1 :]
        for destination in job.destinations:
            room = pieces[destination].room
            opened = state.closed & {job.source, destination}
            skills = (state.room != job.room) + len(opened) + (1 if room == job.room else 3)
            yield skills, _State(room, left, state.closed - opened)
    for door in (*expect.open, *expect.closed):
        if (door in state.closed) == (door in expect.open):
            room = pieces[door].room
            yield 1 + (state.room != room), state._replace(room=room, closed=state.closed ^ {door})
    if expect.held and not state.jobs and not state.holding:
        room = start.objects[expect.held].room
        opened = state.closed & {start.objects[expect.held].support}
        yield 1 + (state.room != room) + len(opened), _State(room, (), state.closed - opened, True)
