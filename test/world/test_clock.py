from sbench_ros.core.clock import STEP_NS
from sbench_ros.world.wall_clock import WallClock


def test_reading_the_clock_late_makes_it_drift_by_nothing():
    times = [5, *(5 + step * STEP_NS + STEP_NS * 9 // 10 for step in range(10_000))]
    clock = WallClock(iter(times).__next__)
    assert [clock.step for _ in range(10_000)] == list(range(10_000))
