"""The tick gate: when the reasoner ticks, and on which events. docs/ticks.md has the rules."""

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
    others: int = 0
    """How many earlier events it stands for, which found no room."""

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
        """One of the reasoner's own if there is one, since that says what the tick must decide."""
        own = (cause.trigger for cause in self.causes if cause.trigger != OUTSIDE)
        return next(own, OUTSIDE if self.causes else HEARTBEAT)

    @property
    def events(self) -> tuple[Event, ...]:
        """Those from outside."""
        return tuple(
            replace(c.event, text=f"{c.event.text} (and {c.others} more)") if c.others else c.event
            for c in self.causes
            if c.trigger == OUTSIDE
        )


class TickScheduler:
    """One tick is in flight from `take` to `finish`. Only `is_preempted` is for other threads."""

    def __init__(self, now: Callable[[], float] | None = None) -> None:
        """`now` gives seconds in real time. Lockstep has no clock, and no minimum interval."""
        self._now = now
        self._began = -math.inf
        self._waiting: list[TickCause] = []
        self._beat: int | None = None
        self._chain = self._since_beat = 0
        self._flying: TickBatch | None = None
        self._is_outranked = self._is_discarded = False

    @property
    def causes(self) -> tuple[TickCause, ...]:
        """All that no finished tick has taken."""
        return (*(self._flying.causes if self._flying else ()), *self._waiting)

    @property
    def has_safety_event(self) -> bool:
        return any(cause.tier == SAFETY for cause in self._waiting)

    def post(self, cause: TickCause) -> None:
        event = Event(cause.event.source[:LONGEST_TEXT], cause.event.text[:LONGEST_TEXT])
        self._queue([replace(cause, event=event)])
        if self._flying and cause.tier < self._flying.tier:
            self._is_outranked = True

    def beat(self, step: int) -> None:
        """Withdraw the last one first, if it may still be waiting."""
        self._beat, self._chain, self._since_beat = step, 0, 0

    def withdraw_beat(self) -> int | None:
        """The step of the heartbeat that was waiting, and now gets no tick."""
        step, self._beat = self._beat, None
        return step

    def wait_s(self, *, expects_beat: bool = True) -> float | None:
        """How long until `take` has a tick. None if only an event or a heartbeat can bring one."""
        if self._flying or not (self._is_forced(expects_beat) or self._beat is not None):
            return None
        if self._now is None or self.has_safety_event:
            return 0.0
        return max(0.0, self._began + MIN_INTERVAL_S - self._now())

    def take(self, *, expects_beat: bool = True) -> TickBatch | None:
        """Begin the tick that is due, if one is. No chain waits for a beat that cannot come."""
        if self.wait_s(expects_beat=expects_beat) != 0.0:
            return None
        if self._is_forced(expects_beat) and not self._is_beat_overdue():
            self._flying = TickBatch(tuple(sorted(self._waiting, key=lambda cause: cause.tier)))
            self._waiting = []
            self._chain += 1
            self._since_beat += 1
        else:
            self._flying = TickBatch(step=self.withdraw_beat())
        self._is_outranked = self._is_discarded = False
        if self._now:
            self._began = self._now()
        return self._flying

    def is_preempted(self) -> bool:
        """Whoever is told yes must discard the tick's call, since its events will wait again."""
        if self._is_outranked:
            self._is_discarded = True
        return self._is_discarded

    def finish(self) -> None:
        """Post what the tick itself gave rise to first, since that continues its chain."""
        flown, self._flying = self._flying, None
        if flown and self._is_discarded:
            later, self._waiting = self._waiting, []
            self._queue([*flown.causes, *later])
        if not self._waiting:
            self._chain = 0

    def _is_forced(self, expects_beat: bool) -> bool:
        is_held = self._chain >= LONGEST_CHAIN and expects_beat and not self.has_safety_event
        return bool(self._waiting) and not is_held

    def _is_beat_overdue(self) -> bool:
        """No flood may starve a heartbeat. In lockstep even a cancel waits for it."""
        must_yield = self._now is not None and self.has_safety_event
        return self._beat is not None and self._since_beat >= LONGEST_CHAIN and not must_yield

    def _queue(self, causes: Iterable[TickCause]) -> None:
        """A repeat adds nothing. In a full tier, the last place holds the latest and a count."""
        for cause in causes:
            if cause in self._waiting and not cause.others:
                continue
            peers = [c for c in self._waiting if c.tier == cause.tier and c.trigger == OUTSIDE]
            others = cause.others
            if cause.trigger == OUTSIDE and len(peers) >= MOST_WAITING:
                self._waiting.remove(peers[-1])
                others += peers[-1].others + 1
            self._waiting.append(replace(cause, others=others))
