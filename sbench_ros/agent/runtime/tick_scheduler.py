"""Decides when the reasoner ticks, and on which events. docs/agents.md has the rules."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from sbench_ros.core.dialogue import Event

MIN_INTERVAL_S = 0.1
LONGEST_CHAIN = 4
MOST_WAITING = 32
LONGEST_TEXT = 500

HEARTBEAT = "heartbeat"
OUTSIDE = "event"

# Tiers are letters, and the earlier outranks the later.
SAFETY = "A"
_UNFORCED = "E"


@dataclass(frozen=True)
class TickCause:
    """A reason to tick. The reasoner's own have the name of their trigger."""

    event: Event
    trigger: str = OUTSIDE
    others: int = 0  # How many earlier events, dropped from a full queue, it stands for.

    @property
    def tier(self) -> str:
        return self.event.tier


@dataclass(frozen=True)
class TickBatch:
    """What one tick is for: its causes, top tier first, or else the heartbeat at a step."""

    causes: tuple[TickCause, ...] = ()
    step: int | None = None

    @property
    def tier(self) -> str:
        return self.causes[0].tier if self.causes else _UNFORCED

    @property
    def trigger(self) -> str:
        """The tick's trigger. The reasoner's own come first, as they say what to decide."""
        own = (cause.trigger for cause in self.causes if cause.trigger != OUTSIDE)
        return next(own, OUTSIDE if self.causes else HEARTBEAT)

    @property
    def events(self) -> tuple[Event, ...]:
        """The events that came from outside the reasoner."""
        return tuple(
            replace(c.event, text=f"{c.event.text} (and {c.others} more)") if c.others else c.event
            for c in self.causes
            if c.trigger == OUTSIDE
        )


class TickScheduler:
    """Queues events and heartbeats, and releases one tick at a time.

    A tick is in flight from `take` to `finish`. Only `is_preempted` is for other threads. `now`
    gives seconds in real time; lockstep has no clock, and no minimum interval.
    """

    def __init__(self, now: Callable[[], float] | None = None) -> None:
        self._now = now
        self._began = -math.inf
        self._waiting: list[TickCause] = []
        self._beat: int | None = None
        self._chain = self._since_beat = 0
        self._in_flight: TickBatch | None = None
        self._is_outranked = self._is_discarded = False

    @property
    def causes(self) -> tuple[TickCause, ...]:
        """Every cause that no finished tick has handled."""
        return (*(self._in_flight.causes if self._in_flight else ()), *self._waiting)

    @property
    def has_safety_event(self) -> bool:
        return any(cause.tier == SAFETY for cause in self._waiting)

    def post(self, cause: TickCause) -> None:
        event = Event(cause.event.source[:LONGEST_TEXT], cause.event.text[:LONGEST_TEXT])
        self._queue([replace(cause, event=event)])
        if self._in_flight and cause.tier < self._in_flight.tier:
            self._is_outranked = True

    def beat(self, step: int) -> None:
        """Queue a heartbeat. Withdraw the last one first, if it may still be waiting."""
        self._beat, self._chain, self._since_beat = step, 0, 0

    def withdraw_beat(self) -> int | None:
        """Drop the waiting heartbeat, if there is one, and return its step."""
        step, self._beat = self._beat, None
        return step

    def wait_s(self, *, expects_beat: bool = True) -> float | None:
        """How long until `take` has a tick. None if only an event or a heartbeat can bring one."""
        if self._in_flight or not (self._is_forced(expects_beat) or self._beat is not None):
            return None
        if self._now is None or self.has_safety_event:
            return 0.0
        return max(0.0, self._began + MIN_INTERVAL_S - self._now())

    def take(self, *, expects_beat: bool = True) -> TickBatch | None:
        """Begin the tick that is due, if one is. No chain waits for a beat that cannot come."""
        if self.wait_s(expects_beat=expects_beat) != 0.0:
            return None
        if self._is_forced(expects_beat) and not self._is_beat_overdue():
            self._in_flight = TickBatch(tuple(sorted(self._waiting, key=lambda cause: cause.tier)))
            self._waiting = []
            self._chain += 1
            self._since_beat += 1
        else:
            self._in_flight = TickBatch(step=self.withdraw_beat())
        self._is_outranked = self._is_discarded = False
        if self._now:
            self._began = self._now()
        return self._in_flight

    def is_preempted(self) -> bool:
        """Whether a higher tier arrived. If so, discard the call: its events are requeued."""
        if self._is_outranked:
            self._is_discarded = True
        return self._is_discarded

    def finish(self) -> None:
        """End the tick. Post its follow-up events first, since they continue its chain."""
        finished, self._in_flight = self._in_flight, None
        if finished and self._is_discarded:
            later, self._waiting = self._waiting, []
            self._queue([*finished.causes, *later])
        if not self._waiting:
            self._chain = 0

    def _is_forced(self, expects_beat: bool) -> bool:
        is_held = self._chain >= LONGEST_CHAIN and expects_beat and not self.has_safety_event
        return bool(self._waiting) and not is_held

    def _is_beat_overdue(self) -> bool:
        """Whether events are starving a heartbeat. In lockstep even a cancel waits for it."""
        must_yield = self._now is not None and self.has_safety_event
        return self._beat is not None and self._since_beat >= LONGEST_CHAIN and not must_yield

    def _queue(self, causes: Iterable[TickCause]) -> None:
        """Queue causes, but no repeats. A full tier's last slot has the latest and a count."""
        for cause in causes:
            if cause in self._waiting and not cause.others:
                continue
            peers = [c for c in self._waiting if c.tier == cause.tier and c.trigger == OUTSIDE]
            others = cause.others
            if cause.trigger == OUTSIDE and len(peers) >= MOST_WAITING:
                self._waiting.remove(peers[-1])
                others += peers[-1].others + 1
            self._waiting.append(replace(cause, others=others))
