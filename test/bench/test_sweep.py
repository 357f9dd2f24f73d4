"""The arithmetic of the measurements of whole runs, and each of them in small."""

import pytest

from sbench_ros.bench import BenchOptions, MeasurementError, _start, _sweep, _turnaround, _workers
from sbench_ros.bench._footprint import Footprint
from sbench_ros.bench._slow_mock_server import SlowServer
from sbench_ros.nodes.timing_probe import SkillTiming, Timestamp, Timings


def test_a_gap_lies_between_two_goals_of_one_request():
    laps = [SkillTiming(*map(Timestamp, times)) for times in [(1, 2), (2.01, 3), (6, 7), (7.02, 8)]]
    heard = Timings(prompts_s=[0, 5], laps=laps)
    assert _turnaround.gaps_ms(heard) == pytest.approx([10, 20])


def test_all_of_the_workers_time_is_inside_or_outside_mujoco():
    spent = dict.fromkeys(("stepping_s", "stepping_cpu_s", "rendering_cpu_s", "renders"), 1)
    inside, outside = _sweep._skills(spent | {"rendering_s": 3}, 10, 9, asked=150, played=50)
    assert (inside.ours, outside.ours, outside.met) == (20, 30, False)


def test_memory_has_a_growth_only_once_both_marks_are_reached():
    early, late = {50: Footprint(400, 600, 320)}, {500: Footprint(410, 900, 360)}
    assert [figure.name for figure in _sweep._memory(early)] == ["memory-50"]
    figures = [(figure.ours, figure.met) for figure in _sweep._memory(early | late)]
    assert figures == [(400, True), (410, True), (12.5, False)]


def test_the_one_worker_starts_only_once_and_must_do_one_repeats_calls(monkeypatch):
    runs = {1: (15, SlowServer("", [(3, 13)], {})), 8: (50, SlowServer("", [(4, 15)] * 24, {}))}
    monkeypatch.setattr(_workers, "_run", lambda jobs, repeats: runs[jobs])
    [figure] = _workers.measure(BenchOptions(1))
    assert (figure.ours, figure.theirs, figure.met) == (50, 245, False)
    runs[8][1].calls.pop()
    with pytest.raises(MeasurementError, match="made 23 calls"):
        list(_workers.measure(BenchOptions(1)))


@pytest.mark.soak
def test_each_measurement_of_a_whole_run_gives_its_figures(monkeypatch):
    for name, value in {"_EARLY": 1, "_LATE": 2, "_MOST_JOBS": 2}.items():
        monkeypatch.setattr(_sweep, name, value)
    monkeypatch.setattr(_workers, "_WORKERS", 2)
    monkeypatch.setattr(_workers, "_REPEATS", 2)
    monkeypatch.setattr(_workers, "_CALL_S", 0.01)
    options = BenchOptions(1, suite="demo")
    modules = _start, _turnaround, _sweep, _workers
    figures = {f.name: f.ours for module in modules for f in module.measure(options)}
    assert figures.pop("memory-growth") > -50
    assert list(figures) == [
        *("start", "turnaround", "sweep", "skill-mujoco", "skill-outside"),
        *("memory-1", "memory-2", "workers"),
    ]
    assert all(value > 0 for value in figures.values())
