"""`sbench generate`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from sbench_ros.config.share_folder import share_folder
from sbench_ros.core.document import Problem
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.core.parallel import on_every_core
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.episodes.generator import MOST_DISTRACTORS, MOST_HOUSES, Generated, generate_house
from sbench_ros.episodes.house_lookup import scene_source
from sbench_ros.episodes.life.generator import generate_life
from sbench_ros.episodes.life.wording import SPLITS, TEST
from sbench_ros.episodes.named_suites import NAMES, named_episodes
from sbench_ros.episodes.resolved import LIFE
from sbench_ros.episodes.schema import MOST_DAYS
from sbench_ros.episodes.suite_writer import require_empty, write_suite
from sbench_ros.world.backends.gl import check_gl

_DEFAULTS = {"family": "all", "houses": 2, "seed": 0, "distractors": 2, "days": 1, "split": TEST}
_RANGES = {"houses": (1, MOST_HOUSES), "seed": (0, 2**31 - 1), "distractors": (0, MOST_DISTRACTORS)}
_RANGES |= {"days": (1, MOST_DAYS)}


def generate_suite(out: Path, suite: str | None, **options: Any) -> int:
    given = {name: value for name, value in options.items() if value is not None}
    require_empty(out)
    if suite is None:
        episodes = _generated(given, out)
    elif given:
        raise InputError(f"--suite: a named suite is fixed, so it takes no --{next(iter(given))}")
    elif suite not in NAMES:
        raise InputError(f"--suite: {unknown('suite', suite, NAMES)}")
    elif suite == "demo":
        files = sorted((share_folder() / "examples").glob("*.yaml"))
        episodes = [yaml.safe_load(file.read_bytes()) for file in files]
    else:
        episodes = named_episodes(suite)
    write_suite(episodes, out)
    queries = sum(len(episode["queries"]) for episode in episodes)
    print(f"{len(episodes)} episodes with {queries} queries, in {out}")
    return 0


def house_generator(
    given: dict[str, Any], scene: HouseSite | None = None
) -> tuple[Callable[[int], list[Generated]], int]:
    """What makes the episodes of one house, by the flags that were given, and how many houses."""
    flags: dict[str, Any] = _DEFAULTS | given
    for name, (least, most) in _RANGES.items():
        if not least <= (value := flags[name]) <= most:
            raise InputError(f"--{name}: should be from {least} to {most}, but is {value}")
    families, seed = [fold(name) for name in flags["family"].split(",")], flags["seed"]
    is_life = LIFE in families
    if is_life and len(families) > 1:
        raise InputError(f"--family: a {LIFE} has queries of every family, so it takes no other")
    for name in given.keys() & ({"distractors"} if is_life else {"days", "split"}):
        raise InputError(f"--{name} {'does not go' if is_life else 'goes only'} with --family life")
    if (split := fold(flags["split"])) not in SPLITS:
        raise InputError(f"--split: {unknown('split', split, SPLITS)}")

    def generate(house: int) -> list[Generated]:
        if is_life:
            return generate_life(house, seed, flags["days"], split, scene)
        return generate_house(flags["family"], house, seed, flags["distractors"], scene)

    return generate, flags["houses"]


def _generated(given: dict[str, Any], out: Path) -> list[dict[str, Any]]:
    scene, site = given.pop("scene", None), None
    house_generator(given)  # A wrong flag is named before a scene is read.
    if scene is not None:
        if (source := scene_source(scene)) is None:
            raise InputError(f"--scene: {scene!r} is neither an XML file nor DATASET/SPLIT/INDEX")
        check_gl()  # Before the scene is read, which imports MuJoCo.
        try:
            site = HouseSite.of({"molmospaces": source}, Path())
        except Problem as problem:
            raise InputError(f"--scene: {problem}") from None
    generate, houses = house_generator(given, site)
    made = on_every_core(lambda n: [data for data, _ in generate(n)], range(houses), "Generating")
    episodes = [episode for in_house in made for episode in in_house]
    if site is None:
        return episodes
    # In a file, a path is relative to that file.
    written = os.path.relpath(source, out.resolve()) if isinstance(source, str) else source
    return [episode | {"house": site.house | {"molmospaces": written}} for episode in episodes]
