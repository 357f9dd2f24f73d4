"""Our "on" against MolmoSpaces', on seeded placements of our objects about our furniture.

Run it with `-s` for the figures, and with SBENCH_PLACEMENTS=2000 for a larger sample.
"""

import os
import random
from collections import Counter
from dataclasses import dataclass
from itertools import permutations

import mujoco
import pytest
from scipy.spatial.transform import Rotation

from sbench_ros.core.catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.world.backends.contacts import Contacts
from sbench_ros.world.backends.molmospaces._support import Support
from sbench_ros.world.houses.models import add_furniture, add_object
from support.molmo import needs_molmo

pytestmark = needs_molmo

COUNT = int(os.environ.get("SBENCH_PLACEMENTS", "200"))
SLEEP = int(mujoco.mjtEnableBit.mjENBL_SLEEP)
FLOOR = """
<mujoco>
  <option timestep="0.002" integrator="implicitfast"><flag multiccd="enable" sleep="enable"/></option>
  <worldbody><body name="floor"><geom type="box" size="5 5 0.1" pos="0 0 -0.1"/></body></worldbody>
</mujoco>
"""
SURFACES = [kind for kind in RECEPTACLE_KINDS.values() if kind.relation == "on"]
CONTAINERS = [kind for kind in RECEPTACLE_KINDS.values() if kind.relation == "in"]
TABLES = [kind for kind in SURFACES if kind.name.endswith(("table", "desk"))]
SOLID = [RECEPTACLE_KINDS[name] for name in ("countertop", "cabinet", "fridge", "box", "drawer")]
OBJECTS = list(OBJECT_KINDS.values())
LONG = [kind for kind in OBJECTS if max(kind.half_size[:2]) > 2.5 * kind.half_size[2]]
FLAT = [kind for kind in LONG if min(kind.half_size[:2]) > 0.03]
GAP = 0.002


class Placement:
    """Each public method lays out one case. The furniture's front faces -y."""

    def __init__(self, rng):
        self._rng = rng
        self.spec = mujoco.MjSpec.from_string(FLOOR)

    def on(self):
        self._add(self._rng.choice(OBJECTS), self._spot(self._furnish(SURFACES)))

    def inside(self):
        piece = self._furnish(CONTAINERS)
        fitting = [kind for kind in OBJECTS if 2 * kind.half_size[2] < piece.clearance]
        self._add(self._rng.choice(fitting), self._spot(piece))

    def on_the_edge(self):
        self._at_the_front(0.0, 1.0)

    def overhanging(self):
        self._at_the_front(-0.6, 0.2)

    def just_beside(self):
        piece, kind = self._furnish(SURFACES + CONTAINERS), self._rng.choice(OBJECTS)
        x = piece.width / 2 + kind.half_size[0] + self._rng.uniform(-0.001, 0.005)
        self._add(kind, (x, 0, GAP), Rotation.identity())

    def leaning(self):
        """Stood on its end on the floor, and tipped against the furniture's side."""
        piece, kind = self._furnish(SOLID), self._rng.choice(LONG)
        x, y, z = kind.half_size
        on_end = Rotation.from_euler("zy", [0 if x >= y else 90, 90], degrees=True)
        tilt = Rotation.from_euler("y", -self._rng.uniform(10, 40), degrees=True)
        reach = abs(tilt.apply([0, 0, max(x, y)]))
        thickness = abs(tilt.apply([2 * z, 0, 0]))
        foot = (piece.width / 2 + reach[0] + GAP, 0, reach[2] + GAP + 0.1 * thickness[2])
        self._add(kind, foot, tilt * on_end)

    def hovering(self):
        x, y, z = self._spot(self._furnish(SURFACES))
        self._add(self._rng.choice(OBJECTS), (x, y, z - GAP + self._rng.uniform(0.0005, 0.02)))

    def under_a_table(self):
        x, y, _ = self._spot(self._furnish(TABLES))
        self._add(self._rng.choice(OBJECTS), (x, y, GAP))

    def stacked(self):
        self._stack(0.5)

    def half_stacked(self):
        """Over the rim of another object, so that it may tip and lie on both."""
        self._stack(1.3, least=0.9)

    def _stack(self, most, least=0.0):
        x, y, z = self._spot(self._furnish(SURFACES))
        lower = self._rng.choice(FLAT)
        self._add(lower, (x, y, z), Rotation.identity())
        shift = self._rng.uniform(least, most) * lower.half_size[0]
        self._add(self._rng.choice(OBJECTS), (x + shift, y, z + 2 * lower.half_size[2] + GAP))

    def _at_the_front(self, least, most):
        """Its centre is within the front edge by so many half depths."""
        piece, kind = self._furnish(SURFACES), self._rng.choice(OBJECTS)
        x, _, z = self._spot(piece)
        y = -piece.depth / 2 + self._rng.uniform(least, most) * kind.half_size[1]
        self._add(kind, (x, y, z), Rotation.identity())

    def _furnish(self, kinds):
        piece = self._rng.choice(kinds)
        add_furniture(self.spec, piece.name, piece.name, piece.color, (0, 0), 0)
        return piece

    def _spot(self, piece):
        x_min, x_max, y_min, y_max = piece.region
        return self._rng.uniform(x_min, x_max), self._rng.uniform(y_min, y_max), piece.surface + GAP

    def _add(self, kind, position, turn=None):
        if turn is None:
            turn = Rotation.from_euler("z", self._rng.uniform(0, 360), degrees=True)
        body = add_object(self.spec, f"{kind.name} {len(self.spec.bodies)}", kind.name, kind.color)
        body.pos, body.quat = position, turn.as_quat()[[3, 0, 1, 2]]


CASES = [name for name in vars(Placement) if not name.startswith("_")]


@dataclass
class Verdict:
    """Each side's answer is every (upper, lower) pair of bodies in the scene."""

    seed: int
    case: str
    asleep: bool
    ours: set
    theirs: set
    rigs: set


def judge(seed):
    from molmo_spaces.utils.mujoco_scene_utils import is_object_supported_by_body

    case, placement = CASES[seed % len(CASES)], Placement(random.Random(seed))
    getattr(placement, case)()
    model = placement.spec.compile()
    data = mujoco.MjData(model)
    # Alternate rounds get time to fall asleep. The others are judged early, some still moving.
    if case != "hovering":
        mujoco.mj_step(model, data, 1500 if seed // len(CASES) % 2 else 250)
    free = model.jnt_bodyid[model.jnt_type == mujoco.mjtJoint.mjJNT_FREE].tolist()
    asleep = any(data.tree_asleep[model.body_treeid[body]] >= 0 for body in free)
    ours = Contacts(model).bodies_below(data)

    model.opt.enableflags &= ~SLEEP
    awake = mujoco.MjData(model)
    awake.qpos[:], awake.qvel[:] = data.qpos, data.qvel
    mujoco.mj_forward(model, awake)
    theirs = {}
    for upper, lower in permutations(set(model.body_rootid.tolist()), 2):
        if upper in free and is_object_supported_by_body(awake, upper, lower):
            theirs.setdefault(upper, set()).add(lower)

    def named(below):
        return {(model.body(a).name, model.body(b).name) for a in free for b in below.get(a, ())}

    return Verdict(
        seed, case, asleep, named(ours), named(theirs), named(Support(model).bodies_below(awake))
    )


@pytest.fixture(scope="module")
def verdicts():
    return [judge(seed) for seed in range(COUNT)]


def test_our_predicate_agrees_with_molmospaces_on_99_in_100(verdicts):
    differing = [verdict for verdict in verdicts if verdict.ours != verdict.theirs]
    print(f"\n{COUNT - len(differing)} of {COUNT} agree; {sum(v.asleep for v in verdicts)} asleep")
    print(*differing, sep="\n")
    assert len(differing) <= 0.01 * COUNT


def test_the_rig_answers_as_the_plain_predicate_does(verdicts):
    assert [verdict for verdict in verdicts if verdict.rigs != verdict.theirs] == []


def test_the_placements_hold_sleepers_hits_and_misses(verdicts):
    assert 0.25 < sum(verdict.asleep for verdict in verdicts) / COUNT < 0.9
    outcomes = Counter(
        (verdict.case, any(lower in RECEPTACLE_KINDS for _, lower in verdict.theirs))
        for verdict in verdicts
    )
    print(f"\nOn the furniture, by case: {sorted(outcomes.items())}")
    assert outcomes["overhanging", True]
    assert outcomes["overhanging", False]
    assert not outcomes["hovering", True]
    assert outcomes["on", True]


def test_only_ours_finds_a_support_for_a_weight_spread_over_three():
    posts = "".join(
        f'<body pos="{x} {y} 0"><geom size="0.02"/></body>'
        for x, y in ((0.06, 0), (-0.04, 0.07), (-0.04, -0.07))
    )
    tray = '<body pos="0 0 0.03"><freejoint/><geom type="box" size="0.1 0.1 0.01"/></body>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{posts}{tray}</worldbody></mujoco>")
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 300)
    assert Contacts(model).bodies_below(data) == {4: {1}}
    assert Support(model).bodies_below(data) == {}
