"""Generated suites are sound, whatever the seed."""

import random

import pytest

from sbench_ros.core.plugins import plugin_names
from sbench_ros.episodes.generator import generate
from sbench_ros.episodes.suite_writer import write_suite
from support.runs import sbench


def test_a_pair_of_every_family_from_its_own_seed_validates(tmp_path):
    rng, episodes = random.Random("quick"), []
    for family in plugin_names("families"):
        drawn = generate(family, 1, rng.randrange(2**31), rng.randrange(3))
        one = rng.choice([episode for episode in drawn if "twin" in episode])
        index = rng.randrange(len(one["queries"]))
        pair = [episode for episode in drawn if episode["id"] in (one["id"], one["twin"])]
        episodes += [episode | {"queries": [episode["queries"][index]]} for episode in pair]
    write_suite(episodes, tmp_path / "suite")
    assert "Queries: 12." in sbench("validate", tmp_path / "suite").stdout


@pytest.mark.soak
@pytest.mark.timeout(0)
@pytest.mark.parametrize("seed", range(100, 104))
def test_a_whole_house_of_any_seed_validates(tmp_path, seed):
    write_suite(generate("all", 1, seed, seed % 10), tmp_path / "suite")
    assert "Queries: 59." in sbench("validate", tmp_path / "suite").stdout


@pytest.mark.soak
@pytest.mark.timeout(0)
def test_standard_validates():
    assert "Episodes: 244." in sbench("validate", "standard").stdout
