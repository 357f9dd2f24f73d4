"""A query played in the symbolic world, with skills whose ends a test decides."""

from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import Answer, MemoryRead, Prompt, Skill
from sbench_ros.core.model import ModelReply
from sbench_ros.core.perception import Observation, Pose
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.episodes.unit import Unit
from sbench_ros.memory.arms.blind import Blind
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import SkillRecord
from sbench_ros.world.state import Edit
from support.chat_server import call


def unit_of(episode, query):
    resolved = next(resolved for resolved in episode.queries if resolved.id == query)
    about = {"arm": "any", "repeat": 0, "perception": "detector", "privileged": False}
    return Unit(meta=episode.meta, scene_spec=episode.scene_spec, query=resolved, **about)


def reads(memory, arm=Blind, lookups=(), cap=None):
    """What a session reports of a memory. Each lookup is a tool's name and its result."""
    reports, results = [], [result for _, result in lookups]
    replies = [*(call(name, query="it") for name, _ in lookups), call("Done")]

    class Model:
        def complete(self, request):
            return ModelReply(replies.pop(0))

    class Fixed(arm):
        def read(self):
            return memory

        def use(self, call, now):
            return results.pop(0)

        def hides_entries(self):
            return super().hides_entries() if cap is None else True

    session = AgentSession(
        Fixed,
        Model(),
        HouseInfo((), ()),
        SessionSettings(),
        takes_images=True,
        report=reports.append,
    )
    session.perceive([Observation(0, 1, False, "kitchen", (), Pose(), False, ())], [])
    session.hear(Prompt(1, True, "Do it."))
    while replies:
        session.tick("request")
    return [report for report in reports if isinstance(report, MemoryRead)]


def played(unit, commands, outcome="done", shown=()):
    """A command is `verb object>receptacle`, and perhaps `=object>support` for what it really did.

    `over` stands for a skill past the budget, and a leading `!` for a refusal.
    """
    layout, world, skills = unit.scene_spec.layout, SymbolicWorld(unit.scene_spec.layout), []
    world.apply(
        Edit("add", n, o.stays[-1].at, o.kind, o.color) for n, o in unit.query.past.objects.items()
    )
    world.apply(unit.query.start)
    states, pieces = [world.state()], {piece.kind: piece.name for piece in layout.receptacles}
    for command in commands:
        if command == "over":
            skills.append(SkillRecord(Skill("wait"), "over_budget"))
            continue
        meant, is_slip, real = command.lstrip("!").partition("=")
        verb, _, target = meant.partition(" ")
        status = "refused" if command[0] == "!" else "finished"
        if verb == "navigate":
            skills.append(SkillRecord(Skill(verb, target), status))
            world.run(Skill("wait") if is_slip else Skill(verb, target))
        else:
            item, _, kind = target.partition(">")
            skills.append(
                SkillRecord(Skill(verb, item, kind), status, item, pieces.get(kind, ""), kind)
            )
            effects = real if is_slip or status == "refused" else f"{item}>{kind or 'gripper'}"
            for name, _, to in (effect.partition(">") for effect in effects.split(",") if effect):
                world.apply([Edit("put", name, pieces.get(to, to))])
        states.append(world.state())
    return Trace(states, skills, [Answer(outcome)], reads=list(shown))
