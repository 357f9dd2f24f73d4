"""Named suites: made when first asked for, and pinned by hash so that a name means one thing."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

from sbench_ros.episodes.generator import VERSION, EpisodeData, generate, suite_hash
from sbench_ros.episodes.life.suites import LIVES, named_lives
from sbench_ros.episodes.suite_writer import write_suite

# By name, so that a family that is added or installed later does not change a suite.
_FAMILIES = "finding,placement,procedure,prohibition,restoring,resuming"


def _one_query_each(family: str, count: int) -> Iterator[EpisodeData]:
    """One-query episodes: a set of siblings a house, taking variants and queries in turn."""
    episodes = generate(family, houses=count // 2, seed=2, distractors=2)
    for house, (_, in_house) in enumerate(groupby(episodes, lambda e: e["id"].split("-")[-2])):
        variants = [list(sides) for _, sides in groupby(in_house, lambda e: e["id"][:-2])]
        asked = [
            (sides, index)
            for sides in variants
            for index, query in enumerate(sides[0]["queries"])
            if not query["id"].endswith("-as-left")
        ]
        sides, index = asked[house % len(asked)]
        for episode in sides[:count]:
            query = {k: v for k, v in episode["queries"][index].items() if k != "match"}
            yield episode | {"queries": [query]}
        count -= len(sides[:count])


def _routine() -> list[EpisodeData]:
    counts = {"placement": 40, "procedure": 30, "prohibition": 20}
    return [episode for item in counts.items() for episode in _one_query_each(*item)]


def _standard() -> list[EpisodeData]:
    """Every house has the main queries. A third have the siblings, and a third those `as_left`."""
    episodes = []
    for episode in generate(_FAMILIES, houses=12, seed=3, distractors=2):
        *_, house, side = episode["id"].split("-")
        turn = int(house) % 3
        if turn == 2 or side != "c":
            queries = [q for q in episode["queries"] if not (turn and q["id"].endswith("-as-left"))]
            episodes.append(episode | {"queries": queries})
    return episodes


_SUITES: dict[str, tuple[Callable[[], list[EpisodeData]], str]] = {
    "smoke": (lambda: generate(_FAMILIES, houses=1, seed=1, distractors=0), "54bca7dde0cebfbd"),
    "routine": (_routine, "08ab7706be7cb8e5"),
    "standard": (_standard, "de2663f875d4752c"),
    "hard": (lambda: generate(_FAMILIES, houses=4, seed=4, distractors=100), "28d64d0f9045ec1a"),
}
NAMES = ("demo", *_SUITES, *LIVES)


def named_episodes(name: str) -> list[EpisodeData]:
    if name in LIVES:
        return named_lives(name)
    make, pinned = _SUITES[name]
    episodes = [episode | {"suite": {"name": name, "version": VERSION}} for episode in make()]
    if (found := suite_hash(episodes)) != pinned:
        raise RuntimeError(f"the suite {name} came out as {found}, but is pinned to {pinned}")
    return episodes


@contextmanager
def named_folder(name: str) -> Iterator[Path]:
    """Write a named suite to a temporary folder, and yield that."""
    with tempfile.TemporaryDirectory() as folder:
        write_suite(named_episodes(name), Path(folder))
        yield Path(folder)
