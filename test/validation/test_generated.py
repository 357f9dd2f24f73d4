"""Generated suites are sound, whatever the seed."""

import random

import pytest

from sbench_ros.core.plugins import plugin_names
from sbench_ros.episodes.generator import generate
from sbench_ros.episodes.life.suites import LIVES
from sbench_ros.episodes.named_suites import NAMES
from sbench_ros.episodes.suite_writer import write_suite
from support.runs import sbench


@pytest.mark.soak
def test_a_pair_of_every_family_from_its_own_seed_validates(tmp_path):
    rng, episodes = random.Random("quick"), []
    for family in plugin_names("families"):
        drawn = generate(family, 1, rng.randrange(2**31), rng.randrange(3))
        one = rng.choice([episode for episode in drawn if "twin" in episode])
        index = rng.randrange(len(one["queries"]))
        pair = [episode for episode in drawn if episode["id"] in (one["id"], one["twin"])]
        episodes += [episode | {"queries": [episode["queries"][index]]} for episode in pair]
    write_suite(episodes, tmp_path / "suite")
    assert "Sound. Queries checked: 12." in sbench("validate", tmp_path / "suite").stdout


@pytest.mark.parametrize(("houses", "distractors"), [(3, 2), (1, 20), (1, 100)])
def test_the_solver_wins_every_query_of_fresh_houses_and_no_control_does(houses, distractors):
    flags = ("--houses", houses, "--seed", 4711, "--distractors", distractors)
    report = sbench("validate", "--quick", *flags).stdout
    assert f"Sound. Queries checked: {63 * houses}." in report
    assert ("first 60 events" in report) == (distractors == 100)


@pytest.mark.soak
@pytest.mark.timeout(0)
@pytest.mark.parametrize("seed", range(100, 104))
def test_a_whole_house_of_any_seed_validates(tmp_path, seed):
    write_suite(generate("all", 1, seed, seed % 10), tmp_path / "suite")
    assert "Sound. Queries checked: 63." in sbench("validate", tmp_path / "suite").stdout


@pytest.mark.soak
@pytest.mark.timeout(0)
@pytest.mark.parametrize("name", NAMES)
def test_a_named_suite_validates(name):
    assert "Sound." in sbench("validate", name, *["--quick"] * (name in LIVES)).stdout
