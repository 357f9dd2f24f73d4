"""Generates suites. The same arguments give the same episodes, each checked as it is made."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.core.document import Problem
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.episodes.compiler import compile_episode
from sbench_ros.episodes.family import Family, all_families, family_names, subfamily_names
from sbench_ros.episodes.generation.builder import EpisodeBuilder, UnsuitableError
from sbench_ros.episodes.generation.house_site import HouseSite, draw_site
from sbench_ros.episodes.schema import Episode

EpisodeData = dict[str, Any]

MOST_DISTRACTORS = 200
MOST_HOUSES = 1000
_ATTEMPTS = 60
_SIDES = "abc"


def generate(
    family: str, houses: int, seed: int, distractors: int, scene: HouseSite | None = None
) -> list[EpisodeData]:
    """Generate every variant of a family in each of `houses` houses, or raise `InputError`.

    With a `scene`, that scene is used so many times.
    """
    families = _families(fold(family))
    groups = sorted({kind.group for kind in OBJECT_KINDS.values()})
    random.Random(seed).shuffle(groups)
    episodes = []
    for house in range(houses):
        site = scene or draw_site(random.Random(f"{seed}:{house}"))
        rotated = [groups[(index + house) % len(groups)] for index in range(len(groups))]
        for each in families:
            episodes += _fit(each, site, f"{seed}:{house}:{each.name}", house, rotated, distractors)
    return episodes


def _families(name: str) -> list[Family]:
    names = {"all", *family_names(), *subfamily_names()}
    if name not in names:
        raise InputError(f"--family: {unknown('family', name, sorted(names))}")
    return [family for family in all_families() if name in ("all", family.name, family.parent)]


def _fit(
    family: Family, site: HouseSite, seed: str, house: int, groups: list[str], distractors: int
) -> list[EpisodeData]:
    """Generate a family's episodes in one house, drawing again until everything fits."""
    cause = "too few rooms, or kinds of receptacle"
    for attempt in range(_ATTEMPTS):
        try:
            return list(_draw(family, site, f"{seed}:{attempt}", house, groups, distractors))
        except UnsuitableError:
            continue
        except Problem as problem:
            cause = str(problem)
    raise InputError(f"{family.name} cannot be set in this house: {cause}")


def _draw(
    family: Family, site: HouseSite, seed: str, house: int, groups: list[str], distractors: int
) -> Iterator[EpisodeData]:
    for variant in family.generators:
        names = [f"{variant.name}-{house:02}-{side}" for side in _SIDES]
        for side in range(variant.sides):
            builder = EpisodeBuilder(site, seed, variant.name, side, groups, distractors)
            variant.write(builder)
            episode = builder.episode(family, names[side], names[1 - side] if side < 2 else None)
            for query in episode["queries"]:
                if "match" in query:
                    query["match"] = f"{query['match']} {house:02}-{_SIDES[side]}"
            compile_episode(Episode.model_validate(episode), Path(), "builtin")
            yield episode
