import pytest

from sbench_ros.core.dialogue import Skill
from sbench_ros.skills.navigation.route import plan_route
from sbench_ros.skills.targets import NOT_HERE, resolve
from sbench_ros.world.houses.floor_plan import plan_house
from support.states import state

LAYOUT = plan_house(0, {"kitchen": ["countertop"], "hall": ["box", "sofa"], "study": ["desk"]})
NOW = state(apple="countertop", mug="countertop", mug2="countertop", egg="fridge", pen="desk")


@pytest.mark.parametrize("target", ["o-pen", "pen", "o-egg", "egg", "o-nothing", "unicorn", ""])
def test_what_is_elsewhere_shut_away_or_nowhere_gets_one_refusal(target):
    assert resolve(Skill("pick", target), NOW, LAYOUT).refusal == NOT_HERE


@pytest.mark.parametrize("target", ["o-apple", "Apple", "red_apple"])
def test_a_target_is_an_id_or_a_kind_that_the_room_has_once(target):
    targets = resolve(Skill("pick", target), NOW, LAYOUT)
    assert (targets.item.name, targets.refusal) == ("apple", "")


@pytest.mark.parametrize(
    ("skill", "now", "refusal"),
    [
        (Skill("pick", "mug"), NOW, "Several things"),
        (Skill("pick", "apple"), state(apple="countertop", pen="gripper"), "not empty"),
        (Skill("open", "countertop"), NOW, "no door"),
        (Skill("navigate", "attic"), NOW, "no such room"),
        (Skill("juggle"), NOW, "no such skill"),
    ],
)
def test_a_skill_that_cannot_start_is_refused(skill, now, refusal):
    assert refusal in resolve(skill, now, LAYOUT).refusal


def test_a_refused_skill_still_says_what_was_meant():
    targets = resolve(Skill("pick_and_place", "apple", "desk"), NOW, LAYOUT)
    assert (targets.item.name, targets.receptacle.name, targets.refusal) == (
        "apple",
        "desk",
        NOT_HERE,
    )


@pytest.mark.parametrize(("views", "looks"), [("room", 1), ("furniture", 2)])
def test_a_route_looks_round_in_each_room_between(views, looks):
    legs = plan_route(LAYOUT, LAYOUT.rooms[2].pose, LAYOUT.rooms[0].pose, views)
    assert [LAYOUT.room_at(leg.pose.x, leg.pose.y).name for leg in legs] == ["hall"] * looks + [
        "kitchen"
    ]
    assert [leg.pose.x for leg in legs] == sorted((leg.pose.x for leg in legs), reverse=True)
