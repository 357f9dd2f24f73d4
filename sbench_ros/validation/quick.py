"""The quick validation: the ideal solver and its controls in the symbolic world, on every core."""

import gc
import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

from sbench_ros.core.processes import end_with_parent
from sbench_ros.episodes.generator import generate_house
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.episodes.suite import paired_episodes
from sbench_ros.validation.validator import Findings, check_symbolically, twin_groups

Checked = tuple[list[ResolvedEpisode], Findings]


def check_suite(episodes: Sequence[ResolvedEpisode]) -> Checked:
    found = Findings()
    for part in _on_every_core(check_symbolically, twin_groups(episodes)):
        found.add(part)
    return list(episodes), found


def check_generated(family: str, houses: int, seed: int, distractors: int) -> Checked:
    """Check what `sbench generate` would make of these arguments. Raises `InputError`."""
    episodes, found = [], Findings()
    for made, part in _on_every_core(
        partial(_check_house, family, seed, distractors), range(houses)
    ):
        episodes += made
        found.add(part)
    return episodes, found


def _check_house(family: str, seed: int, distractors: int, house: int) -> Checked:
    episodes = paired_episodes(
        [compiled for _, compiled in generate_house(family, house, seed, distractors)]
    )
    found = Findings()
    for twins in twin_groups(episodes):
        found.add(check_symbolically(twins))
    return episodes, found


def _on_every_core(work: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
    cores = len(os.sched_getaffinity(0))
    with ProcessPoolExecutor(cores, get_context("fork"), _start_worker) as pool:
        return list(pool.map(work, items))


def _start_worker() -> None:
    end_with_parent()
    gc.set_threshold(100_000)  # Plays make millions of small objects, and hardly a cycle.
