"""A query played on paper: real episodes and prompts, with skills whose ends a test decides."""

from dataclasses import replace

from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.planners.base import HouseInfo, PlannerInput, PlannerServices
from sbench_ros.agent.planners.stepwise import StepwisePlanner
from sbench_ros.core.dialogue import Answer, Skill
from sbench_ros.core.model import ModelReply
from sbench_ros.core.perception import Observation, Pose
from sbench_ros.episodes.unit import Unit
from sbench_ros.memory.arm import ArmKit, Utterance
from sbench_ros.memory.arms.blind import Blind
from sbench_ros.scoring.trace import Trace
from sbench_ros.skills.skill_record import SkillRecord
from sbench_ros.world.state import ObjectState, ReceptacleState, WorldState
from support.chat_server import call


def unit_of(episode, query):
    resolved = next(resolved for resolved in episode.queries if resolved.id == query)
    about = {"arm": "any", "repeat": 0, "perception": "detector", "privileged": False}
    return Unit(meta=episode.meta, scene_spec=episode.scene_spec, query=resolved, **about)


def prompts(unit, memory, tools=(), lookups=()):
    """The planner's calls at the last request. Each lookup is a tool's name and its result."""
    calls, replies = [], [*(call(name, query="it") for name, _ in lookups), call("Done")]

    class Model:
        def complete(self, request):
            return ModelReply(replies[len(calls)])

    arm = Blind(ArmKit(None, takes_images=False, frame_budget=1))
    arm.read, arm.tools = lambda: memory, tools
    kit = PlannerServices(
        ToolCaller(Model(), calls.append), HouseInfo((), ()), arm, None, None, None
    )
    planner = StepwisePlanner(kit, Utterance(unit.query.requests[-1].text))
    now = Observation(0, 1, False, "kitchen", (), Pose(), False, ())
    for result in ("", *(result for _, result in lookups)):
        planner.decide(PlannerInput(now, result=result))
    return calls


def played(unit, commands, outcome="done", calls=()):
    """A command is `verb object>receptacle`, and perhaps `=object>support` for what it really did.

    `over` stands for a skill past the budget, and a leading `!` for a refusal.
    """
    layout, states, skills = unit.scene_spec.layout, [_start(unit)], []
    pieces = {piece.kind: piece.name for piece in layout.receptacles}
    for command in commands:
        if command == "over":
            skills.append(SkillRecord(Skill("wait"), "over_budget"))
            continue
        meant, is_slip, real = command.lstrip("!").partition("=")
        verb, _, target = meant.partition(" ")
        state, status = states[-1], "refused" if command[0] == "!" else "finished"
        if verb == "navigate":
            skills.append(SkillRecord(Skill(verb, target), status))
            states.append(replace(state, room=state.room if is_slip else target))
            continue
        item, _, kind = target.partition(">")
        skills.append(
            SkillRecord(Skill(verb, item, kind), status, item, pieces.get(kind, ""), kind)
        )
        effects = real if is_slip or status == "refused" else f"{item}>{kind or 'gripper'}"
        for name, _, to in (effect.partition(">") for effect in effects.split(",") if effect):
            moved = replace(state.object_named[name], support=pieces.get(to, to))
            state = replace(state, objects=tuple((state.object_named | {name: moved}).values()))
        states.append(state)
    return Trace(states, skills, [Answer(outcome)], list(calls))


def _start(unit):
    layout, query = unit.scene_spec.layout, unit.query
    things = {
        n: (o.kind, o.color, o.stays[-1].at, o.stays[-1].room)
        for n, o in query.past.objects.items()
    }
    for edit in query.start:
        if edit.op == "remove":
            del things[edit.item]
        elif edit.op == "add":
            room = layout.receptacle_named[edit.receptacle].room
            things[edit.item] = (edit.kind, edit.color, edit.receptacle, room)
    objects = tuple(
        ObjectState(name, layout.object_id(name), kind, color, room, (0, 0, 0), at)
        for name, (kind, color, at, room) in things.items()
    )
    pieces = tuple(
        ReceptacleState(
            p.name, layout.receptacle_id(p.name), p.kind, p.color, p.room, p.position, p.relation,
            "closed" * bool(p.doors),
        )
        for p in layout.receptacles
    )  # fmt: skip
    return WorldState(0, layout.rooms[0].name, Pose(), objects, pieces)
