"""A pick-and-place by the arm alone, planned offline, and policies that play it back."""

from dataclasses import astuple

import numpy as np

from sbench_ros.skills.executors.vla_approach import approach_poses
from sbench_ros.skills.manipulation import Manipulation
from sbench_ros.skills.manipulation._collision_model import CollisionModel
from sbench_ros.skills.manipulation._grasps import grasps
from sbench_ros.skills.manipulation._placements import placements
from sbench_ros.skills.manipulation._timing import Move, actions
from sbench_ros.world.simulation import Simulation

EPISODE = {
    "format": 1,
    "id": "brick",
    "family": "routine",
    "house": {"seed": 1, "rooms": {"den": ["coffee table", "shelf", "side table"]}},
    "objects": {"toy brick": {"at": "coffee table", "color": "red"}},
    "context": [],
    "queries": [
        {
            "id": "away",
            "say": "Put the toy brick on the side table.",
            "expect": {"placed": {"toy brick": "side table"}},
        }
    ],
}
PICK = "pick up the red toy brick"
PLACE = "place the red toy brick on the brown side table"
_LIFT = np.array([0.0, 0.0, 0.12])


def record(plan):
    """Rows of 8 for each sentence, from where the executor will stand.

    It uses the scripted executor's grasps and kinematics. Its whole skills would move the base.
    """
    context, settings = plan.jobs[0].context, plan.graph.skills
    simulation = Simulation(context.scene_spec, plan.graph.world)
    simulation.restore(None, *context.start)
    layout, state = context.scene_spec.layout, simulation.state(0)
    model = CollisionModel(context.scene_spec, plan.graph.world)
    model.load(simulation.snapshot())
    simulation.backend.close()

    def stand_for(part, start):
        span = (settings.stand_off.min, settings.stand_off.max)
        stand = next(approach_poses(layout, part, state, start, span))
        return stand, np.array([*settings.policy.start_joints, *astuple(stand)])

    def rows(start, line, grip):
        """Down the line, where the gripper changes to `grip`, and up again."""
        before = 1 - grip
        moves = [Move(np.array([start, line[-1]]), before), Move(line[::-1], before, dwell=0.1)]
        moves += [Move(line[:1], grip, dwell=0.2), Move(line, grip)]
        return actions(moves, before, settings.chunks.period_ns / 1e9, model.backend)[:, :8]

    brick = model.props["toy brick"]
    (table,) = [piece for piece in layout.receptacles if piece.kind == "side table"]
    stand, start = stand_for(Manipulation("pick", brick.name), state.pose)
    grasp, line = _reachable(model, grasps(model, brick, stand.yaw), start[7:])
    recording = {PICK: rows(start, line, 1.0)}
    model.set_hand(model.holding(brick, line[0], model.gripper.closure(grasp.width)))
    stand, start = stand_for(Manipulation("place", brick.name, table.name), stand)
    spots = placements(model, brick, table, stand.yaw)
    return recording | {PLACE: rows(start, _reachable(model, spots, start[7:])[1], 0.0)}


def _reachable(model, candidates, base):
    """The first that the arm can reach, with the line upwards from it."""
    for grasp in candidates:
        at = model.arm.reach(grasp.pose, base, either_way=not model.hand.prop)
        is_free = at is not None and not model.links_hit(at)
        if is_free and (line := model.arm.line(at, _LIFT)) is not None:
            return grasp, line
    raise AssertionError("it is out of the arm's reach")


def rows_from(recording, first, count):
    """Past its end, the last action goes on."""
    return recording[np.arange(first, first + count).clip(max=len(recording) - 1)]


def in_chunks(recording, count, turn=128):
    """For openpi, with `send_tail`: the tail says how much of each chunk was played."""

    def answer(session):
        first = 0
        for request in session[1:]:
            left = len(request.get("prev_chunk_left_over", ()))
            first = min(first + count - left, turn * (first // turn + 1))
        rows = rows_from(recording[session[-1]["prompt"]], first, count)
        return {"actions": rows.astype(np.float32)}

    return answer


def one_by_one(recording):
    """For MolmoSpaces, whose servers give one action an observation."""

    def answer(session):
        (row,) = rows_from(recording[session[-1]["task"]], len(session) - 1, 1)
        return {"arm": row[:7], "gripper": 255 * row[7:]}

    return answer
