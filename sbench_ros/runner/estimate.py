"""Estimates the calls and tokens of the missing units, with no graph and no server.

The run's own arms, planner and templates build each prompt. The reference agent's rules stand in
for the model, and a house on paper for the simulator.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.llm.cache import request_json
from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.planners.progress import VLM
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.core.dialogue import MemoryFile, Prompt
from sbench_ros.core.model import ModelReply, ModelRequest, Picture
from sbench_ros.core.perception import Observation
from sbench_ros.core.plugins import load_plugin
from sbench_ros.episodes.resolved import Context, ResolvedQuery
from sbench_ros.episodes.unit import Cost, Unit
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.symbolic_robot import SymbolicRobot
from sbench_ros.scoring.cost import Costs, added, paid_call, priced
from sbench_ros.skills.targets import PLACING
from sbench_ros.storage.planned_run import Job
from sbench_ros.world.state import HEARTBEAT_STEPS

CHARACTERS_A_TOKEN = 3.5
TOKENS_A_PICTURE = 425  # What OpenAI's tiling makes of one 640x368 frame.
MOST_REHEARSED = 48  # Episodes, for each arm.

_TOKENS_A_CALL = 10  # Beside its name and arguments.
_GIVING_UP = ModelReply({"tool_calls": [{"function": {"name": "Abort", "arguments": "{}"}}]})


@dataclass(frozen=True)
class Estimate:
    """`whole_budgets` is for an agent that uses every skill which it is allowed."""

    likely: Costs
    whole_budgets: Costs


def estimate(plan: Plan) -> Estimate:
    """Raises `ModelError` if an arm fails."""
    likely, whole = [], []
    asked: set[int] = set()
    for arm in plan.settings.arms:
        jobs = [job for job in plan.jobs if job.context.arm == arm and _missing(plan, job)]
        # Twins adjoin, and share cached replies, so they are taken together.
        once = list({job.context.meta.episode: job for job in jobs}.values())
        stride = math.ceil(len(once) / MOST_REHEARSED)
        sample = [job for i, job in enumerate(once) if i // 2 % stride == 0]
        contexts, queries, stretched = [], [], []
        for job in sample:
            for unit, cost, stretch in _rehearse(plan, job, asked):
                if unit.query:
                    queries.append(cost)
                    stretched.append(_scaled(cost, stretch))
                else:
                    contexts.append(cost)
        beats = _beats(plan, jobs) / (_beats(plan, sample, always=True) or 1)
        count = sum(len(_missing(plan, job)) for job in jobs) / (len(queries) or 1)
        context = _scaled(added(contexts), beats)
        likely += [context, _scaled(added(queries), count)]
        whole += [context, _scaled(added(stretched), count)]
    return Estimate(*(priced(added(parts), plan.graph.prices) for parts in (likely, whole)))


def _missing(plan: Plan, job: Job) -> list[Unit]:
    queries = () if job.why_not_run else job.queries
    return [unit for unit in queries if not (plan.out / unit.path).exists()]


def _beats(plan: Plan, jobs: Sequence[Job], *, always: bool = False) -> int:
    units = (j.context for j in jobs if always or not (plan.out / j.context.path).exists())
    return sum(1 + len(unit.context.steps) for unit in units if unit.context)


def _scaled(costs: Costs, factor: float) -> Costs:
    return {
        role: Cost(
            calls=round(cost.calls * factor),
            prompt_tokens=round(cost.prompt_tokens * factor),
            completion_tokens=round(cost.completion_tokens * factor),
        )
        for role, cost in costs.items()
    }


def _rehearse(plan: Plan, job: Job, asked: set[int]) -> Iterator[tuple[Unit, Costs, float]]:
    """Each unit's cost, and how many times more turns its budget allows than it took."""
    assert job.context.context
    context = _DryRun(plan, job.context, asked)
    context.play(job.context.context)
    yield job.context, added(context.paid), 1.0
    memory = context.session.save()
    for unit in _missing(plan, job):
        assert unit.query
        query = _DryRun(plan, unit, asked)
        query.ask(unit.query, context.house, memory)
        ends = len(unit.query.requests)
        yield unit, added(query.paid), (unit.query.budget + ends) / (query.skills + ends)


class _DryRun:
    """One unit. It is its own mind's model, so that it can count."""

    _now: Observation

    def __init__(self, plan: Plan, unit: Unit, asked: set[int]) -> None:
        settings, layout = plan.settings, unit.scene_spec.layout
        self.paid: list[Costs] = []
        self.skills = 0
        self.house = SymbolicRobot(layout, plan.graph.world)
        self._endpoints = plan.graph.endpoints
        self._rules = ReferenceAgent({}, settings.seed).model(0)
        self._has_reward_model = settings.progress.reward != VLM
        self._asked, self._repeated = asked, Counter[str]()
        session = plan.graph.reasoner(privileged=unit.privileged).session
        self.session = AgentSession(
            load_plugin("arms", unit.arm),
            self,
            HouseInfo(tuple(layout.room_named), tuple(layout.receptacle_kinds)),
            session.model_copy(update={"planner": "ledger"}) if plan.graph.watches else session,
            takes_images=plan.graph.agent.takes_images,
            report=lambda event: None,
        )

    def complete(self, request: ModelRequest) -> ModelReply:
        try:
            reply = self._rules.complete(request)
        except (LookupError, ValueError):  # Another package's arm can write what they misread.
            reply = _GIVING_UP
        function = reply.message["tool_calls"][0]["function"]
        question = request_json(request)
        self._repeated[question] += 1
        key = hash((question, self._repeated[question]))
        # The rules know no other package's tools. A model would not have to be asked again.
        is_retry = "## About your last reply" in request.text
        is_free = self._has_reward_model and function["name"] == "ReportProgress"
        if not (key in self._asked or is_retry or is_free):
            endpoint = self._endpoints[request.role]
            pictures = sum(isinstance(part, Picture) for part in request.parts) * endpoint.images
            tools = json.dumps([vars(tool) for tool in request.tools])
            prompt = _tokens(request.system + request.text + tools)
            prompt += min(pictures, endpoint.max_images) * TOKENS_A_PICTURE
            completion = _TOKENS_A_CALL + _tokens(function["name"] + function["arguments"])
            self.paid.append({request.role: paid_call(prompt, completion)})
        self._asked.add(key)
        return reply

    def play(self, context: Context) -> None:
        self.house.apply(context.start)
        self.house.look()
        self.session.hear(Prompt(self._perceive()))
        for step in context.steps:
            if step.edit:
                self.house.apply([step.edit])
                if not step.seen:
                    continue
                self.house.look()
            elif step.skill.name:
                self.house.run(step.skill, step.mishap)
            self.session.hear(Prompt(self._perceive(), text=step.text, skill=step.skill))

    def ask(self, query: ResolvedQuery, left: SymbolicRobot, memory: Sequence[MemoryFile]) -> None:
        self.house.objects, self.house.doors = dict(left.objects), dict(left.doors)
        self.house.apply(query.start)
        self.session.load(memory)
        for request in query.requests:
            self.house.apply(request.edits)
            self.house.look()
            prompt = Prompt(self._perceive(), True, request.text, request.indicated)
            self.session.hear(prompt)
            self._carry_out(query.budget, request.interrupted_after or math.inf)

    def _carry_out(self, budget: int, placements: float) -> None:
        while not (turn := self.session.tick("request")).answer:
            if turn.skill and self.skills < budget and placements:
                self.skills += 1
                placements -= turn.skill.name in PLACING
                refusal = self.house.run(turn.skill)
                glimpse = replace(self._now, passing=True, frames=self._now.frames[:1])
                for _ in range(
                    self._now.step // HEARTBEAT_STEPS, self.house.step // HEARTBEAT_STEPS
                ):
                    self.session.tick("heartbeat", glimpse=glimpse)
                self._perceive()
                self.session.end_skill(turn.skill, refusal)
            elif not turn.follow_up:
                return

    def _perceive(self) -> int:
        seen, self.house.seen = self.house.seen, []
        self.session.perceive([look[0] for look in seen], [look[1] for look in seen])
        self._now = seen[-1][0] if seen else self._now
        return self._now.index


def _tokens(text: str) -> int:
    """By bytes, since other scripts than Latin take more tokens a character."""
    return round(len(text.encode(errors="replace")) / CHARACTERS_A_TOKEN)
