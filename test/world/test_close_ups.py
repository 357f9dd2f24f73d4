"""Close-ups make small things recognisable, and show nothing that the robot could not see."""

import io

import pytest
from PIL import Image

from sbench_ros.config.loading import load_settings
from sbench_ros.core.perception import CLOSE_UP, EXO
from sbench_ros.runner.plan import Plan
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.robot.close_ups import HEIGHT, WIDTH
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import Edit
from sbench_ros.world.world import World

LAYOUT = plan_house(1, {"kitchen": ["countertop", "fridge", "dining table"], "hall": ["cabinet"]})
SPEC = SceneSpec(LAYOUT, (ObjectSpec("spoon", "spoon", "red"),))
FRIDGE = "fridge in kitchen"


@pytest.fixture(scope="module")
def world():
    world = World(SPEC, WorldSettings(perception="camera", close_ups=True))
    yield world
    world.close()


def frames(world, *edits, room="kitchen", passing=False):
    world.begin(None, [Edit("drive", pose=LAYOUT.room_named[room].pose), *edits])
    return {frame.camera: frame.jpeg for frame in world.look(passing=passing).observation.frames}


def spoon_at(place):
    return Edit("add", "spoon", place, "spoon", "red")


def strips(jpeg):
    width, height = Image.open(io.BytesIO(jpeg)).size
    assert width == WIDTH
    return height // HEIGHT


@pytest.mark.parametrize("passing", [False, True])
def test_there_is_a_strip_for_each_open_receptacle_whatever_lies_on_it(world, passing):
    empty = frames(world, passing=passing)
    laid = frames(world, spoon_at("countertop in kitchen"), passing=passing)
    opened = frames(world, Edit("open", receptacle=FRIDGE), passing=passing)
    assert list(empty) == [EXO, CLOSE_UP]
    assert [strips(each[CLOSE_UP]) for each in (empty, laid, opened)] == [2, 2, 3]
    assert laid[CLOSE_UP] != empty[CLOSE_UP]


@pytest.mark.parametrize("place", [FRIDGE, "cabinet in hall"])
def test_they_show_nothing_that_is_shut_away(world, place):
    assert frames(world, spoon_at(place))[CLOSE_UP] == frames(world)[CLOSE_UP]


def test_a_room_with_nothing_open_has_none(world):
    assert list(frames(world, room="hall")) == [EXO]


@pytest.mark.parametrize("place", ["countertop in kitchen", "dining table in kitchen"])
def test_a_spoon_covers_400_pixels(world, place):
    frames(world, spoon_at(place))
    body = world.simulation.scene.props[SPEC.props[0]]
    assert world.cameras.largest_views(world.state())[body] >= 400


def test_they_leave_the_exo_frame_as_it_is_without_them(world):
    plain = World(SPEC, WorldSettings(perception="camera"))
    try:
        frames(world)
        edit = spoon_at("dining table in kitchen")
        assert frames(plain, edit) == {EXO: frames(world, edit)[EXO]}
    finally:
        plain.close()


@pytest.mark.parametrize(
    ("flags", "has_them"),
    [
        ({"perception": "camera"}, True),
        ({"perception": "camera", "close_ups": False}, False),
        ({"perception": "detector"}, False),
    ],
)
def test_a_run_has_them_by_default_under_camera_perception(flags, has_them):
    settings = load_settings(None, {"agent": "external", "limit": 1, **flags})
    assert Plan(settings, None).graph.world.close_ups == has_them
