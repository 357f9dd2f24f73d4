"""Times a path: one pose of the base for each period, from rest to rest."""

import math
from itertools import pairwise

import numpy as np

from sbench_ros.skills.manipulation import DRIVING_RADIUS
from sbench_ros.skills.navigation.path_planner import SLACK, PathPlanner
from sbench_ros.world.arrays import Vector
from sbench_ros.world.robot.action_chunk import Actions

SPEED = 0.7  # m/s
TURN = 1.2  # rad/s
RAMP = 0.8  # s from rest to either

_PIECE = 0.05  # m


def paced(
    planner: PathPlanner, corners: Vector, yaws: tuple[float, float], period_s: float
) -> Actions:
    """Time a path. The holonomic base turns as it goes: the short way, and where it has room."""
    pieces = [
        np.linspace(a, b, 1 + max(1, math.ceil(math.dist(a, b) / _PIECE)))[1:]
        for a, b in pairwise(corners)
    ]
    points = np.vstack([corners[:1], *pieces])
    bends = np.cumsum([len(piece) for piece in pieces])[:-1]
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    gaps = planner.map.gap_at(points).clip(max=DRIVING_RADIUS)
    room = np.minimum(gaps[1:], gaps[:-1])
    shares = (lengths + 1e-9) * (room >= room.max() - SLACK)
    turns = math.remainder(yaws[1] - yaws[0], math.tau) * shares / shares.sum()
    poses = np.column_stack([points, yaws[0] + np.concatenate([[0], turns.cumsum()])])
    seconds = np.maximum(lengths / SPEED, np.abs(turns) / TURN)

    # Averaging bounds the acceleration, but cuts corners. At one that is too tight, it stops.
    stops = np.zeros(len(points), dtype=bool)
    values = np.column_stack([poses, gaps, np.arange(len(points))])
    while True:
        rows = _averaged(values, seconds, stops, period_s)
        cut = rows[planner.map.gap_at(rows[:, :2]) < rows[:, 3] - 3 * SLACK, 4]
        flying = bends[~stops[bends]]
        apart = np.abs(flying[:, None] - cut).min(axis=1, initial=np.inf)
        if not (apart <= SPEED * RAMP / _PIECE).any():
            rows[-1, :3] = poses[-1]
            return rows[:, :3]
        stops[flying[apart.argmin()]] = True


def _averaged(values: Vector, seconds: Vector, stops: Vector, period_s: float) -> Vector:
    count = math.ceil(RAMP / period_s)
    arrivals = np.concatenate([[0], (seconds + stops[:-1] * count * period_s).cumsum()])
    times = np.column_stack([arrivals, arrivals + stops * count * period_s]).ravel()
    ticks = period_s * np.arange(2 - count, math.ceil(times[-1] / period_s) + count + 1)
    columns = (np.interp(ticks, times, column.repeat(2)) for column in values.T)
    return np.column_stack([np.convolve(c, np.full(count, 1 / count), "valid") for c in columns])
