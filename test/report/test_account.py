"""What a query's page says of the robot's deeds, where a real run would not show it."""

from dataclasses import replace

from sbench_ros.core.perception import Pose
from sbench_ros.episodes.resolved import Expectation
from sbench_ros.report.account import account
from sbench_ros.world.state import ObjectState, ReceptacleState, WorldState
from support.reports import row

SPOT = (0.0, 0.0, 0.0)
PIECES = tuple(ReceptacleState(n, n, n, "", "hall", SPOT, "on", "") for n in ("desk", "sofa"))


def state(**supports):
    mug = ObjectState("", "", "mug", "red", "hall", SPOT, "")
    mugs = tuple(replace(mug, name=f"{color} mug", support=at) for color, at in supports.items())
    return WorldState(0, "hall", Pose(), mugs, PIECES)


def test_pick_and_place_counts_as_picking_up_and_knocking_down_does_not():
    states = [state(red="desk", blue="desk", pink="desk"), state(red="desk", blue="sofa", pink="floor")]  # fmt: skip
    assert account(Expectation(held="red mug"), row("a", False), states) == [
        "The robot picked up another mug (blue mug) from the desk.",
        "The right mug (red mug) was on the desk.",
    ]


def test_giving_up_is_explained_with_or_without_a_bag():
    def said(expect, success):
        return " ".join(account(expect, row("a", success, outcome="abort"), [state(red="desk")]))

    assert said(None, True) == "The robot gave up, which was allowed."
    assert "that is the right answer" in said(Expectation(abstain=True), True)
    assert "although the query has an answer" in said(Expectation(held="red mug"), False)
    assert "allowed" not in said(Expectation(may_abstain=True), False)
