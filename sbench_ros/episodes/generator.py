"""Generates suites. The same arguments give the same episodes, each checked as it is made."""

import hashlib
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sbench_ros.core.catalogue import basic_kinds
from sbench_ros.core.document import Problem
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.episodes.compiler import CompiledEpisode, compile_episode
from sbench_ros.episodes.family import Family, all_families, family_names, subfamily_names
from sbench_ros.episodes.generation.builder import EpisodeBuilder, UnsuitableError
from sbench_ros.episodes.generation.house_site import HouseSite, draw_site
from sbench_ros.episodes.resolved import LIFE
from sbench_ros.episodes.schema import Episode

EpisodeData = dict[str, Any]
Generated = tuple[EpisodeData, CompiledEpisode]

VERSION = 2  # Of the generators, and so of the named suites.
MOST_DISTRACTORS = 200
MOST_HOUSES = 1000
_ATTEMPTS = 60
_SIDES = "abc"
# A spoon may well be one of "the dishes", so no house has both groups.
_CONFUSABLE = ("dishes", "kitchen utensils")


def generate(
    family: str, houses: int, seed: int, distractors: int, scene: HouseSite | None = None
) -> list[EpisodeData]:
    """Generate every variant of a family in each of `houses` houses, or raise `InputError`.

    `family` may be several, with commas. With a `scene`, that scene is used so many times.
    """
    return [
        e for n in range(houses) for e, _ in generate_house(family, n, seed, distractors, scene)
    ]


def generate_house(
    family: str, house: int, seed: int, distractors: int, scene: HouseSite | None = None
) -> list[Generated]:
    """The episodes that `generate` makes in the house of that number, each also compiled."""
    site, groups = scene or draw_site(random.Random(f"{seed}:{house}")), _groups(seed, house)
    return [
        episode
        for each in _families([fold(name) for name in family.split(",")])
        for episode in _fit(each, site, f"{seed}:{house}:{each.name}", house, groups, distractors)
    ]


def suite_hash(episodes: list[EpisodeData]) -> str:
    return hashlib.sha256(json.dumps(episodes).encode()).hexdigest()[:16]


def _groups(seed: int, house: int) -> list[str]:
    """The groups in the order of their roles, which rotates from house to house."""
    groups = sorted({kind.group for kind in basic_kinds().values()} - {_CONFUSABLE[1]})
    random.Random(seed).shuffle(groups)
    rounds, turn = divmod(house, len(groups))
    groups[groups.index(_CONFUSABLE[0])] = _CONFUSABLE[rounds % 2]
    return groups[turn:] + groups[:turn]


def _families(wanted: list[str]) -> list[Family]:
    names = {"all", *family_names(), *subfamily_names()}
    for name in (name for name in wanted if name not in names):
        raise InputError(f"--family: {unknown('family', name, sorted({*names, LIFE}))}")
    return [family for family in all_families() if {"all", family.name, family.parent} & {*wanted}]


def _fit(
    family: Family, site: HouseSite, seed: str, house: int, groups: list[str], distractors: int
) -> list[Generated]:
    """Generate a family's episodes in one house, drawing again until everything fits."""
    cause = "too few rooms, or kinds of receptacle in view"
    for attempt in range(_ATTEMPTS):
        try:
            drawn = list(_draw(family, site, f"{seed}:{attempt}", house, groups, distractors))
        except UnsuitableError:
            continue
        except Problem as problem:
            cause = str(problem)
            continue
        if not (unseen := _unseen(drawn) if site.layout.scene else ""):
            return drawn
        cause = f"no frame shows {unseen}"
    raise InputError(f"{family.name} cannot be set in this house: {cause}")


def _unseen(drawn: list[Generated]) -> str:
    from sbench_ros.episodes.generation.visibility import unseen_evidence  # It imports MuJoCo.

    return next(filter(None, (unseen_evidence(made.episode) for _, made in drawn)), "")


def _draw(
    family: Family, site: HouseSite, seed: str, house: int, groups: list[str], distractors: int
) -> Iterator[Generated]:
    for variant in family.generators:
        names = [f"{variant.name}-{house:02}-{side}" for side in _SIDES]
        for side in range(variant.sides):
            builder = EpisodeBuilder(site, seed, variant.name, side, groups)
            variant.write(builder)
            twin = names[1 - side] if side < 2 else None
            episode = builder.episode(family, names[side], twin, distractors)
            episode["suite"] = {"name": "generated", "version": VERSION}
            for query in episode["queries"]:
                if "match" in query:
                    query["match"] = f"{query['match']} {house:02}-{_SIDES[side]}"
            yield episode, compile_episode(Episode.model_validate(episode), Path(), "builtin")
