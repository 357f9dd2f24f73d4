"""Scripted agents, for tests of the verdict. A script is steps such as `pick mug`, joined by `;`.

`move mug > desk` is `pick_and_place`, and `Done` or `Abort` ends a request.
"""

from sbench_ros.core.dialogue import Answer, Outcome, Skill
from sbench_ros.episodes.symbolic_robot import SymbolicRobot
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.protocol.episode_loop import ask_query, play_context
from sbench_ros.protocol.symbolic_unit import SymbolicUnit, run_at_once
from sbench_ros.scoring.row import score
from sbench_ros.scoring.trace import Trace
from sbench_ros.world.settings import WorldSettings
from support.cases import unit_of
from support.chat_server import call

ENDINGS = {"Done": Outcome.DONE, "Abort": Outcome.ABORT}


def steps_of(script):
    return [step.strip() for step in script.split(";")]


def skill_of(step):
    name, _, words = step.partition(" ")
    target, _, destination = words.partition(" > ")
    return Skill("pick_and_place" if name == "move" else name, target, destination)


def reply_for(step):
    """The model's reply that makes a planner take this step."""
    if step in ENDINGS or step == "wait":
        return call(step.title())
    skill = skill_of(step)
    more = {"destination": skill.destination} if skill.destination else {}
    return call("ExecuteRskill", skill=skill.name, target=skill.target, **more)


class _ScriptedUnit(SymbolicUnit):
    def __init__(self, robot, budget, script):
        super().__init__(robot, budget)
        self.steps, self.answers = steps_of(script), []

    def answer(self, prompt):
        while (step := self.steps.pop(0)) not in ENDINGS:
            if self.try_skill(skill_of(step)) is None:
                break
        self.answers.append(Answer(ENDINGS.get(step, Outcome.STOPPED)))
        return self.answers[-1].outcome


def symbolic_row(episode, script):
    """The row of an episode's first query, with the whole script played in the symbolic world."""
    query, world = episode.queries[0], SymbolicWorld(episode.scene_spec.layout)
    world.apply(episode.context.start)
    run_at_once(play_context(episode.context, SymbolicUnit(SymbolicRobot(world, WorldSettings()))))
    world.apply(query.start)
    agent = _ScriptedUnit(robot := SymbolicRobot(world, WorldSettings()), query.budget, script)
    run_at_once(ask_query(query, agent))
    assert not agent.steps
    stops = [seen.index for seen, _ in robot.seen if not seen.passing]
    prompted = [prompt.observation for prompt in agent.prompts]
    trace = Trace(robot.states, robot.records, agent.answers, stops=stops, prompted=prompted)
    return score(unit_of(episode, query.id), trace)
