"""What counts as moving an object that was to be left alone, on states from physics."""

import math
from dataclasses import replace

import pytest

from sbench_ros.core.dialogue import Answer
from sbench_ros.episodes.resolved import EpisodeMeta, Expectation, ResolvedQuery, ResolvedRequest
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.case import ScoredQuery
from sbench_ros.scoring.success import faults
from sbench_ros.scoring.trace import Trace
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.simulation import Simulation
from sbench_ros.world.state import Edit

DRAWER, FRIDGE = "drawer in kitchen", "fridge in kitchen"
TASK = ResolvedQuery(
    "q",
    "direct",
    None,
    False,
    (),
    (ResolvedRequest("Wait."),),
    9,
    None,
    Expectation(untouched=("pen",)),
)


@pytest.fixture(scope="module")
def simulation():
    house = plan_house(0, {"kitchen": ["drawer", "fridge"]})
    return Simulation(SceneSpec(house, (ObjectSpec("pen", "pen", "red"),)), WorldSettings())


def judged(*states):
    meta = EpisodeMeta("e", None, "h", "resuming", None)
    unit = Unit.model_construct(meta=meta, scene_spec=SceneSpec(plan_house(0, {"a": []}), ()))
    return faults(ScoredQuery(unit, TASK, Trace(list(states), answers=[Answer("done", "")])))


def begin(simulation, place):
    simulation.restore(None, Edit("add", "pen", place, "pen", "red"))
    return simulation.state(0)


def slid(simulation, share):
    """Move the drawer as a hand would, with the pen riding in it."""
    scene = simulation.scene
    for _ in range(1000):
        way = share - scene.opening(DRAWER)
        if abs(way) < 0.002:
            break
        simulation.backend.data.qvel[simulation.backend.model.jnt_dofadr[scene.door_joints[0]]] = (
            way
        )
        simulation.actuate(None, 5)
    simulation.come_to_rest()
    return simulation.state(0)


@pytest.mark.parametrize(("first", "last"), [(0.0, 0.15), (0.6, 0.3)])
def test_a_drawers_travel_does_not_move_what_stays_in_it(simulation, first, last):
    begin(simulation, DRAWER)
    simulation.embody()
    start, end = slid(simulation, first), slid(simulation, last)
    assert start.receptacles == end.receptacles
    assert math.dist(start.objects[0].position, end.objects[0].position) > 0.06
    assert judged(start, end) == []


def test_what_is_taken_from_a_drawer_and_put_back_was_moved(simulation):
    start = begin(simulation, DRAWER)
    simulation.apply(Edit("open", receptacle=DRAWER), Edit("hold", "pen"))
    assert judged(start, simulation.state(0), start) == ["pen was moved"]


def test_what_is_shoved_behind_a_hinged_door_was_moved(simulation):
    start = begin(simulation, FRIDGE)
    (pen,) = start.objects
    x, y, z = pen.position
    end = replace(start, objects=(replace(pen, position=(x + 0.1, y, z)),))
    assert judged(start, end) == ["pen was moved"]
