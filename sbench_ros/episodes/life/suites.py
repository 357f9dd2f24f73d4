"""The named suites of lives. Each house is pinned by hash, so a few can be made alone."""

import hashlib
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sbench_ros.core.parallel import on_every_core
from sbench_ros.episodes.compiler import compile_episode
from sbench_ros.episodes.generator import EpisodeData
from sbench_ros.episodes.life.generator import VERSION, life_episodes
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.episodes.schema import Episode
from sbench_ros.episodes.suite import paired_episodes

_SEED = 5  # Of all three, so that a longer life begins with the shorter one.


@dataclass(frozen=True)
class LifeSuite:
    days: int
    hashes: str  # Of each house, with spaces between them.

    @property
    def houses(self) -> int:
        return len(self.hashes.split())


LIVES = {
    "life-day": LifeSuite(
        1,
        "9987a5 be12ec a7e1ee 805015 a44655 4ce1db 4717e4 538f64 65a53a 6e9d62 d6cb5c 30d927 "
        "534df0 5111e7 46a293 201451 2a6620 763cf5 764668 17095b 261e1c 21b296 c98b86 a55159 "
        "0d36e9 779218 eccb17 3492fb c34c09 809e25",
    ),
    "life-week": LifeSuite(
        7,
        "4202ac 659bb5 d03abe fba2e5 cf5f2e 1a8ed6 62dfde 461991 64e620 5217bb ca2f87 5c7ffa "
        "aa808f a2f2aa bca8ae ac2b93 8af348 92507f 687a4e d60459 369d62 ab2686 66bb81 e056f8 "
        "9db1ed 7472f7 64f288 07b086 4614f5 909be7",
    ),
    "life-month": LifeSuite(
        28,
        "5dfefc 0c6633 d23d1e 28c954 37fc0a a97646 458194 bd1f94 bed489 f4a5b6 0976a4 0332e4",
    ),
}


def house_hash(name: str, house: int) -> tuple[list[EpisodeData], str]:
    """The twins in one house of a suite, and their hash."""
    suite = {"suite": {"name": name, "version": VERSION}}
    twins = [episode | suite for episode in life_episodes(house, _SEED, LIVES[name].days)]
    return twins, hashlib.sha256(json.dumps(twins).encode()).hexdigest()[:6]


def named_lives(name: str) -> list[EpisodeData]:
    """The files of a whole suite, as data."""
    houses = on_every_core(partial(_pinned, name), range(LIVES[name].houses), f"Generating {name}")
    return [episode for twins in houses for episode in twins]


def load_lives(name: str, world: str, limit: int | None = None) -> list[ResolvedEpisode]:
    """A suite's episodes, or only those of as many first houses as `limit` episodes need."""

    def load(house: int) -> list[ResolvedEpisode]:
        twins = map(Episode.model_validate, _pinned(name, house))
        return paired_episodes(compile_episode(each, Path(), world) for each in twins)

    houses = range(LIVES[name].houses)[: limit and (limit + 1) // 2]
    return [
        episode for twins in on_every_core(load, houses, f"Generating {name}") for episode in twins
    ]


def _pinned(name: str, house: int) -> list[EpisodeData]:
    (twins, found), pinned = house_hash(name, house), LIVES[name].hashes.split()[house]
    if found != pinned:
        raise RuntimeError(
            f"house {house} of {name} came out as {found}, but is pinned to {pinned}"
        )
    return twins
