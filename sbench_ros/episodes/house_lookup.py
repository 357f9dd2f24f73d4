"""Finds the house that a command line names: an episode, a scene, or a MolmoSpaces house."""

import re
from pathlib import Path

from sbench_ros.core.document import Problem
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.houses import find_house
from sbench_ros.episodes.schema import House
from sbench_ros.episodes.suite import load_suite
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.state import Edit

_PUBLISHED = re.compile(r"(?P<dataset>[\w-]+)/(?P<split>\w+)/(?P<index>\d+)")


def scene_source(words: str) -> str | dict[str, str | int] | None:
    """What `house.molmospaces` would say for these words. None if they name no scene."""
    if published := _PUBLISHED.fullmatch(words):
        return {**published.groupdict(), "index": int(published["index"])}
    return words if words.lower().endswith(".xml") else None


def look_up_house(words: str, categories: str | None = None) -> tuple[SceneSpec, tuple[Edit, ...]]:
    """The scene, and the edits that put an episode's objects in it. Raises `InputError`."""
    source = scene_source(words)
    if source is None:
        episode = load_suite([Path(words)])[0]
        return episode.scene_spec, episode.context.start
    try:
        house = House.model_validate({"molmospaces": source, "categories": categories})
        return SceneSpec(find_house(house, Path()), ()), ()
    except Problem as problem:
        raise InputError(str(problem)) from None
