"""The named suites of lives. Each house is pinned by hash, so a few can be made alone."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sbench_ros.core.parallel import on_every_core
from sbench_ros.episodes.compiler import compile_episode
from sbench_ros.episodes.generator import EpisodeData, suite_hash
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
        "30075a 902abf a7e1ee 775ecf a44655 4ce1db 4717e4 1ba757 65a53a 6e9d62 d6cb5c d108f9 "
        "3e796c 5111e7 b4573e 201451 50f29e e05065 764668 320b1a aa6407 73b6bd c98b86 a55159 "
        "d3c1ea d23c5f eccb17 cbea05 a72c8c 7627da",
    ),
    "life-week": LifeSuite(
        7,
        "d5045b d66748 ea3b33 ee2c87 69e826 0e56a1 413756 83ed44 75c0d4 5217bb 340e98 e63ad9 "
        "b4e997 9458e2 09ebc8 83768c d1c1a1 7b8582 687a4e 7c014b 1f03be e8ba7c 7eacf7 e056f8 "
        "d5b362 6e8b73 769d3c 6ffaae 17ca70 0240a3",
    ),
    "life-month": LifeSuite(
        28,
        "611ddf aa6b68 6b505c 930bfc 79e277 82a06c 98cd34 0147ba 97410b c648fa 7ede90 85052a",
    ),
}


def house_hash(name: str, house: int) -> tuple[list[EpisodeData], str]:
    """The twins in one house of a suite, and their hash."""
    suite = {"suite": {"name": name, "version": VERSION}}
    twins = [episode | suite for episode in life_episodes(house, _SEED, LIVES[name].days)]
    return twins, suite_hash(twins)[:6]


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
