import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from sbench_ros.core.catalogue import BASIC_KINDS, COLORS, OBJECT_KINDS, RECEPTACLE_KINDS

ROOT = Path(__file__).parents[2]


def test_thirteen_groups_have_seven_kinds_or_more():
    sizes = Counter(kind.group for kind in OBJECT_KINDS.values())
    assert len(sizes) == 13
    assert min(sizes.values()) >= 7
    assert len(OBJECT_KINDS) == 113


def test_the_basic_kinds_come_first():
    assert tuple(OBJECT_KINDS)[:51] == BASIC_KINDS


def test_names_are_plain_and_mean_one_thing():
    groups = {kind.group for kind in OBJECT_KINDS.values()}
    names = [*OBJECT_KINDS, *RECEPTACLE_KINDS, *COLORS, *groups]
    assert len(set(names)) == len(names)
    assert [name for name in names if not re.fullmatch(r"[a-z]+([ -][a-z]+)*", name)] == []


def test_default_colours_exist():
    kinds = [*OBJECT_KINDS.values(), *RECEPTACLE_KINDS.values()]
    assert {kind.color for kind in kinds} <= set(COLORS)


@pytest.mark.parametrize("kind", RECEPTACLE_KINDS.values(), ids=RECEPTACLE_KINDS)
def test_every_object_fits_the_receptacle(kind):
    x_min, x_max, y_min, y_max = kind.region
    assert -kind.width / 2 < x_min < x_max < kind.width / 2 <= 1.0
    assert -kind.depth / 2 < y_min < y_max < kind.depth / 2 <= 0.5
    largest = 2 * max(max(thing.half_size) for thing in OBJECT_KINDS.values())
    assert largest <= 0.26
    assert min(x_max - x_min, y_max - y_min, kind.clearance) >= largest + 0.02


def test_the_catalogue_needs_no_simulator():
    check = "import sys, sbench_ros.core.catalogue; assert 'mujoco' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True, cwd=ROOT)
