import pytest

from sbench_ros.agent.runtime.tick_scheduler import LONGEST_TEXT, MOST_WAITING, Cause, Gate
from sbench_ros.core.dialogue import Event


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def post(gate, *sources):
    for source in sources:
        gate.post(Cause(Event(source, "something")))


def sources(batch):
    return [event.source for event in batch.events]


def chain(gate, **options):
    """How many ticks run when an event arrives during each, up to ten."""
    post(gate, "user")
    for count in range(10):
        if not gate.take(**options):
            return count
        post(gate, f"user {count}")
        gate.finish()
    return 10


def test_one_tick_takes_all_that_waits_with_the_top_tier_first():
    gate = Gate()
    post(gate, "user", "critic", "skill", "critic", "safety")
    assert sources(gate.take()) == ["safety", "skill", "critic", "user"]
    gate.finish()
    assert gate.take() is None


def test_a_tick_has_the_reasoners_own_trigger_if_there_is_one():
    gate = Gate()
    post(gate, "safety")
    assert gate.take().trigger == "event"
    gate.post(Cause(Event("skill"), "skill_ended"))
    post(gate, "safety")
    gate.finish()
    batch = gate.take()
    assert (batch.trigger, sources(batch)) == ("skill_ended", ["safety"])


@pytest.mark.parametrize(
    ("arrives", "preempts"), [("safety", True), ("skill", True), ("critic", False), ("x", False)]
)
def test_only_a_higher_tier_preempts_and_then_the_ticks_events_wait_again(arrives, preempts):
    gate = Gate()
    gate.post(Cause(Event("critic", "first")))
    gate.take()
    post(gate, arrives)
    assert gate.take() is None
    assert gate.is_preempted() is preempts
    gate.finish()
    assert sources(gate.take()) == [arrives] + ["critic"] * preempts


def test_an_event_that_comes_too_late_to_discard_the_call_does_not_repeat_the_tick():
    gate = Gate()
    post(gate, "user")
    gate.take()
    assert not gate.is_preempted()
    post(gate, "safety")
    gate.finish()
    assert sources(gate.take()) == ["safety"]


def test_after_four_ticks_in_a_chain_lower_tiers_wait_for_the_heartbeat():
    gate = Gate()
    assert chain(gate) == 4
    post(gate, "skill")
    assert gate.wait_s() is None
    gate.beat(76)
    assert sources(gate.take()) == ["skill", "user 3"]
    gate.finish()
    batch = gate.take()
    assert (batch.trigger, batch.step) == ("heartbeat", 76)


def test_safety_goes_after_a_full_chain():
    gate = Gate()
    chain(gate)
    post(gate, "safety")
    assert sources(gate.take()) == ["safety", "user 3"]


def test_a_chain_does_not_wait_for_a_heartbeat_that_cannot_come():
    assert chain(Gate(), expects_beat=False) == 10


def test_in_lockstep_no_flood_keeps_a_heartbeat_from_its_tick():
    gate, triggers = Gate(), []
    gate.beat(76)
    post(gate, "safety")
    for _ in range(6):
        triggers.append(gate.take().trigger)
        post(gate, "safety")
        gate.finish()
    assert triggers == ["event"] * 4 + ["heartbeat", "event"]


def test_in_real_time_a_steady_stream_of_events_does_not_starve_a_heartbeat():
    clock = Clock()
    gate, triggers = Gate(clock), []
    gate.beat(76)
    for _ in range(6):
        post(gate, "user")
        clock.now += 1
        triggers.append(gate.take().trigger)
        gate.finish()
    assert triggers == ["event"] * 4 + ["heartbeat", "event"]


def test_the_minimum_interval_defers_all_but_safety_in_real_time_only():
    clock = Clock()
    realtime, lockstep = Gate(clock), Gate()
    for gate in (realtime, lockstep):
        post(gate, "user")
        gate.take()
        gate.finish()
        post(gate, "skill")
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
    gate = Gate()
    gate.post(Cause(Event("request"), "request"))
    post(gate, "safety")
    for number in range(1000):
        gate.post(Cause(Event("user", f"{number}")))
    gate.post(Cause(Event("critic", "x" * 10_000)))
    batch = gate.take()
    assert (batch.trigger, len(batch.events)) == ("request", MOST_WAITING + 2)
    assert sources(batch)[:2] == ["safety", "critic"]
    assert len(batch.events[1].text) == LONGEST_TEXT
    assert batch.events[-1].text == f"999 (and {1000 - MOST_WAITING} more)"
