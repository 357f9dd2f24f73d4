import asyncio

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.skills.chunk_stream import (
    NO_ACTIONS,
    ChunkStream,
    FetchedChunk,
    RobotState,
    Trajectory,
)
from sbench_ros.skills.policy import PolicyError
from sbench_ros.skills.settings import ChunkSettings
from sbench_ros.world.playback import Playback
from sbench_ros.world.robot.action_chunk import ChunkError, checked, limited


class Bench:
    """A robot with the real playback, whose simulation only notes what it is told."""

    arm_limits = np.tile([-1e9, 1e9], (7, 1))
    gripping = False

    def __init__(self, latency_steps=None):
        self.is_realtime, self._latency = latency_steps is not None, latency_steps
        self.playback = Playback(self, is_embodied=True)
        self.step, self.told = 0, []

    def body(self):
        return self

    def actuate(self, action, physics_steps):
        self.told += [None if action is None else action[0]] * physics_steps

    def command(self, chunk):
        self.playback.take(chunk)

    async def play(self, steps=0, *, images=False):
        passed = min(steps, 1 if self.is_realtime else 76 - self.step % 76)
        self.playback.play(self.step, passed)
        self.step += passed
        return RobotState(self.step, images={"exo": 1} if images and passed == steps else {})

    def start_job(self, work):
        self._result = work()
        return self

    async def wait(self, *, or_canceled=False):
        for _ in range(self._latency or 0):
            await self.play(1)
        return True

    def result(self):
        return self._result

    def run(self, source, most=np.inf, stop=lambda _: "", **pace):
        self.stream = ChunkStream(self, source, ChunkSettings(**pace), stop)
        return asyncio.run(self.stream.run(most))

    @property
    def sequence(self):
        return [a for a, b in zip(self.told, [-1, *self.told], strict=False) if a != b]


def numbered(first, count):
    return np.arange(first, first + count)[:, None] * np.eye(8)[0]


class Counting:
    """A policy whose every action is its own number in the stream."""

    is_slow = True

    def __init__(self, horizon, refuse=()):
        self.horizon, self.refuse, self.asks = horizon, refuse, []

    def fetch(self, ask):
        self.asks.append(ask)
        is_refused = len(self.asks) in self.refuse
        return FetchedChunk(NO_ACTIONS if is_refused else numbered(ask.first, self.horizon))


PACES = {
    "length": st.integers(1, 24),
    "lead": st.integers(0, 12),
    "rate_hz": st.sampled_from([None, 30, 7, 50]),
}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(count=st.integers(1, 90), **PACES)
def test_a_trajectory_is_played_whole_in_order_and_without_a_break(count, **pace):
    bench = Bench()
    pace["length"] = max(pace["length"], 8)
    assert bench.run(Trajectory(numbered(0, count), pace["length"]), **pace) == "finished"
    assert [a for a in bench.sequence if a is not None] == list(range(count))
    assert None not in bench.sequence[:-1]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(horizon=st.integers(1, 30), latency=st.sampled_from([None, 0, 2, 9, 40]), **PACES)
def test_a_policy_gets_exactly_its_steps_and_no_stale_action_is_played(horizon, latency, **pace):
    bench = Bench(latency)
    assert bench.run(Counting(horizon), 50, **pace) == "out_of_steps"
    played = [a for a in bench.told if a is not None]
    assert played == sorted(played)
    assert set(played) == set(range(50))
    assert bench.stream.played == 50


def test_in_lockstep_the_next_chunk_is_asked_for_at_a_fixed_step_with_the_tail():
    bench, policy = Bench(), Counting(10)
    bench.run(policy, 20, length=8, lead=2)
    asked = [(a.sensed.step, a.delay, a.tail[:, 0].tolist()) for a in policy.asks]
    assert asked == [(0, 0, []), (6, 2, [6, 7, 8, 9]), (12, 2, [12, 13, 14, 15])]
    assert all(ask.sensed.images for ask in policy.asks)
    assert bench.playback.waited_steps == 0


@pytest.mark.parametrize(("rate_hz", "latency"), [(None, 10), (None, 12), (30, 5), (30, 7)])
def test_in_real_time_inference_of_half_a_chunk_or_a_little_more_leaves_no_gap(rate_hz, latency):
    bench = Bench(latency)
    bench.run(Counting(20), 128, length=20, rate_hz=rate_hz)
    assert bench.playback.waited_steps == 0
    assert None not in bench.sequence[1:-1]


def test_a_policy_that_is_too_slow_makes_the_arm_wait_and_that_is_counted():
    bench = Bench(30)
    bench.run(Counting(8), 32)
    assert bench.playback.waited_steps > 30


def test_the_arm_holds_through_a_refused_chunk_which_still_uses_up_steps():
    bench = Bench()
    assert bench.run(Counting(8, refuse=(2,)), 24) == "out_of_steps"
    assert bench.sequence == [*range(8), None, *range(16, 24)]
    assert bench.stream.refused == 1
    assert Bench().run(Counting(8, refuse=range(99)), 24) == "out_of_steps"


@pytest.mark.parametrize("latency", [None, 0])
def test_a_cancel_does_not_hide_a_fault_of_the_call_in_flight(latency):
    class Failing(Bench):
        def result(self):
            if self.step:
                raise PolicyError
            return super().result()

    bench, policy = Failing(latency), Counting(10)
    with pytest.raises(PolicyError):
        bench.run(policy, 20, stop=lambda _: "canceled" * (len(policy.asks) > 1))


def test_after_a_stop_nothing_more_is_played():
    bench = Bench()
    source = Trajectory(numbered(0, 99), 8)
    assert bench.run(source, stop=lambda now: "canceled" * (now.step >= 12)) == "canceled"
    asyncio.run(bench.play(5))
    assert bench.sequence == [*range(12), None]


@pytest.mark.parametrize(
    "actions",
    [[[np.nan] * 8], [[np.inf] * 8], [[0] * 7], [0] * 8, np.zeros((0, 8)), "no", [[0] * 8, [0]]],
)
def test_a_malformed_chunk_is_refused(actions):
    with pytest.raises(ChunkError):
        checked(actions)


def test_joint_limits_bind_the_arm_and_the_gripper_but_not_the_base():
    actions = limited(np.array([[9.0] * 11, [-9.0] * 11]), np.tile([-1, 2], (7, 1)))
    assert actions.tolist() == [[2] * 7 + [1] + [9] * 3, [-1] * 7 + [0] + [-9] * 3]


@pytest.mark.parametrize(
    ("closure", "touching", "drops"),
    [
        ([1] * 6, "110000", 1),
        ([1] * 6, "110011", 0),
        ([1, 1, 0.9, 0, 0, 0], "111000", 0),
        ([1] * 6, "000000", 0),
    ],
)
def test_a_drop_is_a_lasting_loss_of_contact_while_the_gripper_is_not_opening(
    closure, touching, drops
):
    bench = Bench()

    def feel(now):
        bench.gripping = touching[min(now.step, 5)] == "1"
        return ""

    bench.gripping = touching[0] == "1"
    bench.run(Trajectory(np.outer(closure, np.eye(8)[7]), 1), stop=feel, length=1)
    assert bench.playback.drops == drops
