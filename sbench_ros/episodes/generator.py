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
from sbench_ros.episodes.family import (
    Family,
    VariantGenerator,
    all_families,
    family_names,
    subfamily_names,
)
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
    """Every design of the family in each house; in a scene, so many times. Raises `InputError`."""
    families = _families(fold(family))
    groups = sorted({kind.group for kind in OBJECT_KINDS.values()})
    random.Random(seed).shuffle(groups)
    episodes = []
    for house in range(houses):
        site = scene or draw_site(random.Random(f"{seed}:{house}"))
        turned = [groups[(index + house) % len(groups)] for index in range(len(groups))]
        for each in families:
            episodes += _fit(each, site, f"{seed}:{house}:{each.name}", house, turned, distractors)
    return episodes


def _families(name: str) -> list[Family]:
    names = {"all", *family_names(), *subfamily_names()}
    if name not in names:
        raise InputError(f"--family: {unknown('family', name, sorted(names))}")
    return [family for family in all_families() if name in ("all", family.name, family.parent)]


def _fit(
    family: Family,
    site: HouseSite,
    seed: str,
    house: int,
    groups: list[str],
    distractors: int,
) -> list[EpisodeData]:
    """Draws again until everything fits on the furniture."""
    cause = "too few rooms, or kinds of receptacle"
    for attempt in range(_ATTEMPTS):
        try:
            return [
                episode
                for design in family.generators
                for episode in _siblings(
                    family, design, site, f"{seed}:{attempt}", house, groups, distractors
                )
            ]
        except UnsuitableError:
            continue
        except Problem as problem:
            cause = str(problem)
    raise InputError(f"{family.name} cannot be set in this house: {cause}")


def _siblings(
    family: Family,
    design: VariantGenerator,
    site: HouseSite,
    seed: str,
    house: int,
    groups: list[str],
    distractors: int,
) -> Iterator[EpisodeData]:
    names = [f"{design.name}-{house:02}-{side}" for side in _SIDES]
    for side in range(design.sides):
        builder = EpisodeBuilder(site, seed, design.name, side, groups, distractors)
        design.write(builder)
        episode = builder.episode(family, names[side], names[1 - side] if side < 2 else None)
        for query in episode["queries"]:
            if "match" in query:
                query["match"] = f"{query['match']} {house:02}-{_SIDES[side]}"
        compile_episode(Episode.model_validate(episode), Path(), "builtin")
        yield episode
