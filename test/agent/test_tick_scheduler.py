import pytest

from sbench_ros.agent.runtime.tick_scheduler import (
    LONGEST_TEXT,
    MOST_WAITING,
    TickCause,
    TickScheduler,
)
from sbench_ros.core.dialogue import Event


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def post(scheduler, *sources):
    for source in sources:
        scheduler.post(TickCause(Event(source, "something")))


def sources(batch):
    return [event.source for event in batch.events]


def chain(scheduler, **options):
    """How many ticks run when an event arrives during each, up to ten."""
    post(scheduler, "user")
    for count in range(10):
        if not scheduler.take(**options):
            return count
        post(scheduler, f"user {count}")
        scheduler.finish()
    return 10


def test_one_tick_takes_all_that_waits_with_the_top_tier_first():
    scheduler = TickScheduler()
    post(scheduler, "user", "critic", "skill", "critic", "safety")
    assert sources(scheduler.take()) == ["safety", "skill", "critic", "user"]
    scheduler.finish()
    assert scheduler.take() is None


def test_a_tick_has_the_reasoners_own_trigger_if_there_is_one():
    scheduler = TickScheduler()
    post(scheduler, "safety")
    assert scheduler.take().trigger == "event"
    scheduler.post(TickCause(Event("skill"), "skill_ended"))
    post(scheduler, "safety")
    scheduler.finish()
    batch = scheduler.take()
    assert (batch.trigger, sources(batch)) == ("skill_ended", ["safety"])


@pytest.mark.parametrize(
    ("arrives", "preempts"), [("safety", True), ("skill", True), ("critic", False), ("x", False)]
)
def test_only_a_higher_tier_preempts_and_then_the_ticks_events_wait_again(arrives, preempts):
    scheduler = TickScheduler()
    scheduler.post(TickCause(Event("critic", "first")))
    scheduler.take()
    post(scheduler, arrives)
    assert scheduler.take() is None
    assert scheduler.is_preempted() is preempts
    scheduler.finish()
    assert sources(scheduler.take()) == [arrives] + ["critic"] * preempts


def test_an_event_that_comes_too_late_to_discard_the_call_does_not_repeat_the_tick():
    scheduler = TickScheduler()
    post(scheduler, "user")
    scheduler.take()
    assert not scheduler.is_preempted()
    post(scheduler, "safety")
    scheduler.finish()
    assert sources(scheduler.take()) == ["safety"]


def test_after_four_ticks_in_a_chain_lower_tiers_wait_for_the_heartbeat():
    scheduler = TickScheduler()
    assert chain(scheduler) == 4
    post(scheduler, "skill")
    assert scheduler.wait_s() is None
    scheduler.beat(76)
    assert sources(scheduler.take()) == ["skill", "user 3"]
    scheduler.finish()
    batch = scheduler.take()
    assert (batch.trigger, batch.step) == ("heartbeat", 76)


def test_safety_goes_after_a_full_chain():
    scheduler = TickScheduler()
    chain(scheduler)
    post(scheduler, "safety")
    assert sources(scheduler.take()) == ["safety", "user 3"]


def test_a_chain_does_not_wait_for_a_heartbeat_that_cannot_come():
    assert chain(TickScheduler(), expects_beat=False) == 10


def test_in_lockstep_no_flood_keeps_a_heartbeat_from_its_tick():
    scheduler, triggers = TickScheduler(), []
    scheduler.beat(76)
    post(scheduler, "safety")
    for _ in range(6):
        triggers.append(scheduler.take().trigger)
        post(scheduler, "safety")
        scheduler.finish()
    assert triggers == ["event"] * 4 + ["heartbeat", "event"]


def test_in_real_time_a_steady_stream_of_events_does_not_starve_a_heartbeat():
    clock = Clock()
    scheduler, triggers = TickScheduler(clock), []
    scheduler.beat(76)
    for _ in range(6):
        post(scheduler, "user")
        clock.now += 1
        triggers.append(scheduler.take().trigger)
        scheduler.finish()
    assert triggers == ["event"] * 4 + ["heartbeat", "event"]


def test_the_minimum_interval_defers_all_but_safety_in_real_time_only():
    clock = Clock()
    realtime, lockstep = TickScheduler(clock), TickScheduler()
    for scheduler in (realtime, lockstep):
        post(scheduler, "user")
        scheduler.take()
        scheduler.finish()
        post(scheduler, "skill")
    clock.now = 0.04
    assert lockstep.take()
    assert realtime.take() is None
    assert realtime.wait_s() == pytest.approx(0.06)
    clock.now = 0.1
    assert sources(realtime.take()) == ["skill"]
    realtime.finish()
    post(realtime, "safety")
    assert realtime.take()


def test_a_flood_is_counted_and_crowds_out_nothing_else():
    scheduler = TickScheduler()
    scheduler.post(TickCause(Event("request"), "request"))
    post(scheduler, "safety")
    for number in range(1000):
        scheduler.post(TickCause(Event("user", f"{number}")))
    scheduler.post(TickCause(Event("critic", "x" * 10_000)))
    batch = scheduler.take()
    assert (batch.trigger, len(batch.events)) == ("request", MOST_WAITING + 2)
    assert sources(batch)[:2] == ["safety", "critic"]
    assert len(batch.events[1].text) == LONGEST_TEXT
    assert batch.events[-1].text == f"999 (and {1000 - MOST_WAITING} more)"
