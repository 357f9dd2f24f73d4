"""How long one scripted pick-and-place takes through the graph."""

import statistics
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple
from importlib import resources
from pathlib import Path

from sbench_ros.bench._graph import simulated_s, timed_run
from sbench_ros.bench.figure import BenchOptions, Figure, MeasurementError, TimeSpent
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.episodes.suite import load_suite
from sbench_ros.storage.unit_folder import UnitFolder
from sbench_ros.world.backends.gl import choose_gl
from sbench_ros.world.backends.molmospaces import check_install
from sbench_ros.world.backends.molmospaces.install_check import VERSION
from sbench_ros.world.backends.robot_files import find_robot
from sbench_ros.world.snapshot import Snapshot

EPISODE = Path(str(resources.files("sbench_ros.bench") / "pick-and-place.yaml"))

_PEER = f"MolmoSpaces {VERSION}"
_ROUNDS_A_RUN = 33
_TARGET = 0.25
_OURS = "One pick_and_place goal from acceptance to result, scripted, driving, with the bag on"
_THEIRS = "its planner, already standing in reach, from planning until done, without cameras"


def measure(options: BenchOptions) -> Iterator[Figure]:
    runs, absent = max(1, options.rounds // _ROUNDS_A_RUN), _why_absent(options.robot_dir)
    [episode] = load_suite([EPISODE], "builtin")
    spent: dict[str, list[TimeSpent]] = defaultdict(list)
    for _ in range(runs):
        ours, start = _through_graph("--world", "builtin")
        spent["builtin"].append(ours)
        if not absent:
            robot = find_robot(options.robot_dir)
            ours, start = _through_graph("--world", "molmospaces", "--robot-dir", str(robot))
            spent["molmospaces"].append(ours)
            for side in ("whole", "bare"):
                spent[side].append(by_planner(episode, start, robot, is_bare=side == "bare"))

    def figure(name: str, world: str, peer: str, how: str, target: float | None) -> Figure:
        sides = [_median(spent[side]) for side in (world, peer) if spent[side]]
        method = (
            f"{how} Median of {runs}, in turns. "
            f"CPU: {' against '.join(f'{side.cpu_s:.1f} s' for side in sides)}. "
            f"Simulated: {' against '.join(f'{side.simulated_s:.1f} s' for side in sides)}."
        )
        walls = [1000 * side.wall_s for side in sides]
        return Figure(name, "ms", method, *walls, peer=_PEER, target=target, absent=absent)

    how = f"{_OURS}, on builtin. Theirs is {_THEIRS}. Neither includes loading."
    yield figure("pick", "builtin", "whole", how, _TARGET)
    if not absent:
        how = "As pick, with ours on molmospaces."
        yield figure("pick-molmospaces", "molmospaces", "whole", how, _TARGET)
        how = "As pick, but their task does not judge success at every step."
        yield figure("pick-bare", "builtin", "bare", how, None)


def by_planner(
    episode: ResolvedEpisode, start: Snapshot, robot_dir: Path, *, is_bare: bool
) -> TimeSpent:
    """Time MolmoSpaces' planner on the last query of the episode."""
    choose_gl()
    from sbench_ros.bench._molmo_planner import time_planner

    [(item, [destination])] = episode.queries[-1].expect.placed.items()
    layout = episode.scene_spec.layout
    return time_planner(layout, start, item, destination, robot_dir, is_bare=is_bare)


def _through_graph(*flags: str) -> tuple[TimeSpent, Snapshot]:
    """Time our graph on the last query, and return also the state that it started from.

    Each sample has a graph of its own, because one would keep the frames of the sample before.
    """
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")
        run = timed_run([str(EPISODE), "--executor", "scripted", "--arms", "blind", *flags], out)
        row, lap = run.rows[-1], run.laps[-1]
        if row.skills != 1:
            raise MeasurementError(f"The agent took {row.skills} skills, and not one.")
        bag = out / str(row.bag)
        start = UnitFolder(bag.parents[2] / "context").read_snapshot()
        wall_s, cpu_s = lap.end.wall_s - lap.start.wall_s, lap.end.cpu_s - lap.start.cpu_s
        return TimeSpent(wall_s, cpu_s, simulated_s(bag)), Snapshot.model_validate_json(start)


def _why_absent(robot_dir: str) -> str:
    try:
        check_install()
    except InputError as error:
        return f"{str(error)[0].upper()}{str(error)[1:]}"
    return "" if robot_dir else "The benchmark downloads nothing: name a robot with --robot-dir."


def _median(samples: list[TimeSpent]) -> TimeSpent:
    columns = zip(*map(astuple, samples), strict=True)
    return TimeSpent(*map(statistics.median, columns))
