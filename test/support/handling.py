"""Plays scripted skills in a simulation as the executor does, with teleports for navigation."""

import math
import random

from sbench_ros.core.catalogue import OBJECT_KINDS, RECEPTACLE_KINDS
from sbench_ros.skills.manipulation import Manipulation, ManipulationPlanner
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.settings import MOUNTS, WorldSettings
from sbench_ros.world.simulation import Simulation
from sbench_ros.world.state import CLOSED, GRIPPER, OPEN, Edit
from support.molmo import stand_in_robot

STAND_OFF = (0.4, 1.0)


class Robot:
    """One object of each kind can be added, under the kind's name."""

    def __init__(self, house, kinds, world="builtin", seed=0, period=0.066, hook=True):
        robot_dir = "" if world == "builtin" else str(stand_in_robot())
        settings = WorldSettings(world=world, robot_dir=robot_dir, hook=hook)
        layout = plan_house(seed, house) if isinstance(house, dict) else house
        props = tuple(ObjectSpec(kind, kind, "red") for kind in kinds)
        scene_spec = SceneSpec(layout.for_mount(MOUNTS[world]), props, further_kinds=tuple(kinds))
        self.simulation, self.scripted = (
            Simulation(scene_spec, settings),
            ManipulationPlanner(scene_spec, settings),
        )
        self.period = period
        self.watch = lambda: None

    def begin(self, placed, opened=()):
        """Start a query with each kind at its receptacle."""
        edits = [Edit("add", kind, where, kind, "red") for kind, where in placed.items()]
        self.simulation.restore(None, *edits, *(Edit("open", receptacle=name) for name in opened))
        self.simulation.embody()
        return self.state

    @property
    def state(self):
        return self.simulation.state(0)

    def support(self, name):
        return self.state.object_named[name].support

    def play(self, actions):
        for action in actions:
            self.simulation.actuate(action, round(self.period / 0.002))
            self.watch()

    def tuck(self):
        self.play(self.scripted.tuck(self.simulation.snapshot(), self.period))

    def go(self, room):
        self.tuck()
        pose = self.simulation.scene_spec.layout.room_named[room].pose
        self.simulation.apply(Edit("drive", pose=pose))

    def do(self, verb, target):
        """The number of actions, or None where there is no stand."""
        simulation = self.simulation
        handling = (
            Manipulation(verb, target) if verb == "pick" else Manipulation(verb, receptacle=target)
        )
        self.tuck()
        stand = next(self.scripted.stands(handling, simulation.snapshot(), STAND_OFF), None)
        if stand is None:
            return None
        simulation.apply(Edit("drive", pose=stand))
        return self.run(handling)

    def run(self, handling):
        simulation = self.simulation
        script, count = self.scripted.script(handling, self.period), 0
        while (actions := script.next(simulation.snapshot())) is not None:
            self.play(actions)
            count += len(actions)
        simulation.come_to_rest()
        return count


def moved(before, after, but=()):
    """The objects that changed their support, or their place by a centimetre."""
    return [
        was.name
        for was in before.objects
        for now in [after.object_named[was.name]]
        if was.name not in but
        and (now.support != was.support or math.dist(was.position, now.position) > 0.01)
    ]


def job(kind, source, seed, world="builtin", clutter=3):
    """Take an object from one kind of receptacle to another, among others, opening and closing.

    Returns the robot and what went wrong, if anything did.
    """
    rng = random.Random(f"{kind}:{source}:{seed}")
    kinds = list(RECEPTACLE_KINDS)
    # Each object goes to every kind, as it comes from every kind.
    shift = 1 + (list(OBJECT_KINDS).index(kind) + seed) % (len(kinds) - 1)
    goal = kinds[(kinds.index(source) + shift) % len(kinds)]
    others = rng.sample([other for other in OBJECT_KINDS if other != kind], 2 * clutter)
    house = {"a": [source, *rng.choices(kinds, k=2)], "b": [goal, *rng.choices(kinds, k=2)]}
    robot = Robot(house, [kind, *others], world, rng.randrange(1000), rng.choice([0.066, 1 / 30]))
    here, there = f"{source} in a", f"{goal} in b"
    first = [kind, *others[: rng.randint(0, clutter)]]
    rng.shuffle(first)
    second = others[clutter : clutter + rng.randint(0, clutter)]
    start = robot.begin(dict.fromkeys(first, here) | dict.fromkeys(second, there))
    for verb, target, place in (("pick", kind, here), ("place", there, there)):
        piece = robot.simulation.scene_spec.layout.receptacle_named[place]
        robot.go(piece.room)
        steps = [("open", place), (verb, target), ("close", place)]
        for step in steps if piece.doors else steps[1:2]:
            if robot.do(*step) is None:
                return robot, f"{step[0]} at {piece.kind}: no stand"
            door = robot.state.receptacle_named[place].door
            wanted = GRIPPER if verb == "pick" else there
            if step[0] == verb and (kind_at := robot.support(kind)) != wanted:
                return robot, f"{verb} at {piece.kind}: ended at {kind_at or 'nothing'}"
            if step[0] != verb and door != {"open": OPEN, "close": CLOSED}[step[0]]:
                return robot, f"{step[0]} at {piece.kind}: still {door}"
        if disturbed := moved(start, robot.state, but=[kind]):
            return robot, f"{verb} at {piece.kind}: moved {', '.join(disturbed)}"
    item = robot.state.object_named[kind]
    return robot, "" if item.support == there and item.at_rest else f"place at {goal}: not at rest"
