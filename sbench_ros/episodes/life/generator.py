"""Generates a pair of twin lives. The same arguments give the same two episodes."""

import random
from collections import Counter
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.core.parallel import tracked
from sbench_ros.episodes.compiler import compile_episode
from sbench_ros.episodes.generation.builder import UnsuitableError
from sbench_ros.episodes.generation.homes import draw_home
from sbench_ros.episodes.generation.house_site import HouseSite
from sbench_ros.episodes.generator import EpisodeData, Generated
from sbench_ros.episodes.life.days import Days
from sbench_ros.episodes.life.household import Household
from sbench_ros.episodes.life.look_alikes import When
from sbench_ros.episodes.life.queries import QueryChooser, ability_of
from sbench_ros.episodes.life.rivals import Pace, Question
from sbench_ros.episodes.life.twinned import SIDES, for_side
from sbench_ros.episodes.life.wording import TEST, TRAIN
from sbench_ros.episodes.resolved import LIFE
from sbench_ros.episodes.schema import Episode

VERSION = 1  # Of this generator, and so of the named suites of lives.

_TRAIN_SEEDS = 2**31  # Those below are kept for test suites.
_ATTEMPTS = 150  # About one in five works.


def generate_life(
    house: int,
    seed: int,
    days: int,
    split: str = TEST,
    scene: HouseSite | None = None,
) -> list[Generated]:
    """The two lives in the house of that number, each also compiled. Raises `InputError`."""
    episodes = life_episodes(house, seed, days, split, scene)
    return [(e, compile_episode(Episode.model_validate(e), Path(), "builtin")) for e in episodes]


def life_episodes(
    house: int, seed: int, days: int, split: str = TEST, scene: HouseSite | None = None
) -> list[EpisodeData]:
    """The files of those lives, as data."""
    own_seed = f"{LIFE}:{seed + _TRAIN_SEEDS * (split == TRAIN)}:{house}"
    rng = random.Random(own_seed)
    site = scene or draw_home(rng)
    life, anchors = _first_day(site, own_seed, split)
    for _ in tracked(range(1, days), days - 1, "Generating days"):
        life.write_day()
    chooser = QueryChooser(life.house, life.sets, own_seed)
    asked = {_name(anchor, "anchor"): anchor for anchor in anchors}
    numbers: Counter[str] = Counter()
    for question in chooser.others(anchors)[0]:
        numbers[ability_of(question)] += 1
        asked[_name(question, numbers[ability_of(question)])] = question
    names = [f"{LIFE}{days}-{house:02}-{letter}" for letter in "ab"]
    # Which twin gets which labels is drawn too, so that an id says nothing.
    sides = rng.sample(SIDES, len(SIDES))
    return [
        {
            "format": 1,
            "id": name,
            "family": LIFE,
            "suite": {"name": f"generated-{LIFE}-{split}", "version": VERSION},
            "twin": twin,
            "house": site.house,
            **({"remove": site.unknown_objects} if site.unknown_objects else {}),
            "objects": for_side(life.house.objects, side),
            "context": for_side(life.house.steps, side),
            "queries": [
                chooser.query(question, key, side, split)
                | ({"anchor": True} if question in anchors else {})
                for key, question in asked.items()
            ],
        }
        for name, twin, side in zip(names, reversed(names), sides, strict=True)
    ]


def _first_day(site: HouseSite, seed: str, split: str) -> tuple[Days, list[Question]]:
    """Draw first days until one is a sound life by itself. Returns it, and its anchors."""
    doors = sum(bool(piece.doors) for piece in site.usable)
    is_large = len(site.rooms) >= 6 and doors >= 4 and len(site.usable) - doors >= 12
    for attempt in range(_ATTEMPTS * is_large):
        try:
            life = Days(Household(site, random.Random(f"{seed}:{attempt}"), split))
            life.write_day()
            chooser = QueryChooser(life.house, life.sets, seed)
            lasting = [s for s in life.sets if s.pace is Pace.ONCE or isinstance(s, When)]
            anchors = chooser.anchors(lasting)
        except UnsuitableError:
            continue
        if chooser.others(anchors)[1]:
            return life, anchors
    raise InputError(
        f"a life cannot be set in this house, which has {len(site.rooms)} rooms and "
        f"{len(site.usable)} usable receptacles, {doors} of them with doors. It needs at least "
        "6 rooms, 4 receptacles with doors and 12 without, and open space for 100 objects"
    )


def _name(question: Question, suffix: object) -> str:
    return f"{ability_of(question).replace(' ', '-')}-{suffix}"
