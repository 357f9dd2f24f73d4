"""`sbench generate`."""

import os
from pathlib import Path
from typing import Any

import yaml

from sbench_ros.config.share_folder import share_folder
from sbench_ros.core.document import Problem
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import unknown
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.episodes.generator import MOST_DISTRACTORS, MOST_HOUSES, generate
from sbench_ros.episodes.house_lookup import scene_source
from sbench_ros.episodes.named_suites import NAMES, named_episodes
from sbench_ros.episodes.suite_writer import require_empty, write_suite

_DEFAULTS = {"family": "all", "houses": 2, "seed": 0, "distractors": 2}
_RANGES = {"houses": (1, MOST_HOUSES), "seed": (0, 2**31 - 1), "distractors": (0, MOST_DISTRACTORS)}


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


def generator_arguments(given: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, checked, with defaults for the rest."""
    arguments: dict[str, Any] = _DEFAULTS | given
    for name, (least, most) in _RANGES.items():
        if not least <= (value := arguments[name]) <= most:
            raise InputError(f"--{name}: should be from {least} to {most}, but is {value}")
    return arguments


def _generated(given: dict[str, Any], out: Path) -> list[dict[str, Any]]:
    scene = given.pop("scene", None)
    arguments = generator_arguments(given)
    if scene is None:
        return generate(**arguments)
    source = scene_source(scene)
    if source is None:
        raise InputError(f"--scene: {scene!r} is neither an XML file nor DATASET/SPLIT/INDEX")
    try:
        site = HouseSite.of({"molmospaces": source}, Path())
    except Problem as problem:
        raise InputError(f"--scene: {problem}") from None
    episodes = generate(**arguments, scene=site)
    # In a file, a path is relative to that file.
    written = os.path.relpath(source, out.resolve()) if isinstance(source, str) else source
    return [episode | {"house": {"molmospaces": written}} for episode in episodes]
