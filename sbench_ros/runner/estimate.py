"""Estimates the calls and tokens of the missing units, with no graph and no server.

The run's own arms, planner and templates build each prompt. The reference agent's rules stand in
for the model, and a symbolic world for the simulator.
"""

import io
import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache

from PIL import Image

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.llm.cache import request_json
from sbench_ros.agent.llm.schema_filler import SchemaFiller
from sbench_ros.agent.planners.base import HouseInfo
from sbench_ros.agent.planners.progress import VLM
from sbench_ros.agent.runtime.session import AgentSession
from sbench_ros.core.clock import HEARTBEAT_STEPS
from sbench_ros.core.dialogue import Outcome, Prompt, Skill
from sbench_ros.core.model import ModelReply, ModelRequest, Picture
from sbench_ros.core.tokens import TOKENS_A_PICTURE, text_tokens
from sbench_ros.episodes.symbolic_robot import SymbolicRobot
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.episodes.unit import Cost, Unit
from sbench_ros.protocol.episode_loop import ask_query, play_context
from sbench_ros.protocol.symbolic_unit import SymbolicUnit, run_at_once
from sbench_ros.runner.plan import Plan
from sbench_ros.scoring.cost import Costs, added, paid_call, priced
from sbench_ros.storage.planned_run import Job

MOST_SAMPLED = 48  # Episodes, for each arm.

_MOST_SAMPLED_STEPS = 8000  # Of their contexts, but at least one pair of twins is taken.
_TOKENS_A_CALL = 10  # Beside its name and arguments.
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")
_GIVING_UP = ModelReply({"tool_calls": [{"function": {"name": "Abort", "arguments": "{}"}}]})


@dataclass(frozen=True)
class Estimate:
    """The likely cost of a run, and its cost if the agent uses every skill that it may."""

    likely: Costs
    whole_budgets: Costs
    by_arm: Mapping[str, Costs] = field(default_factory=dict)  # Of the likely cost.


def estimate(plan: Plan) -> Estimate:
    """Estimate the cost of a plan's missing units. Raises `ModelError` if an arm fails."""
    likely, whole = {}, []
    asked: set[int] = set()
    for arm in plan.settings.arm_names:
        jobs = [job for job in plan.jobs if job.context.arm == arm and _missing(plan, job)]
        # Twins adjoin, and share cached replies, so they are taken together.
        once = list({job.context.meta.episode: job for job in jobs}.values())
        steps = _context_steps(plan, once, always=True)
        stride = math.ceil(max(len(once) / MOST_SAMPLED, steps / _MOST_SAMPLED_STEPS))
        sample = [job for i, job in enumerate(once) if i // 2 % stride == 0]
        contexts, queries, stretched = [], [], []
        for job in sample:
            for unit, cost, stretch in _dry_run(plan, job, asked):
                if unit.query:
                    queries.append(cost)
                    stretched.append(_scaled(cost, stretch))
                else:
                    contexts.append(cost)
        sampled_steps = _context_steps(plan, sample, always=True) or 1
        context_factor = _context_steps(plan, jobs) / sampled_steps
        query_factor = sum(len(_missing(plan, job)) for job in jobs) / (len(queries) or 1)
        context = _scaled(added(contexts), context_factor)
        likely[arm] = priced(
            added([context, _scaled(added(queries), query_factor)]), plan.graph.prices
        )
        whole += [context, _scaled(added(stretched), query_factor)]
    total, most = (priced(added(parts), plan.graph.prices) for parts in (likely.values(), whole))
    return Estimate(total, most, likely)


def _missing(plan: Plan, job: Job) -> list[Unit]:
    queries = () if job.why_not_run else job.queries
    return [unit for unit in queries if not (plan.out / unit.path).exists()]


def _context_steps(plan: Plan, jobs: Sequence[Job], *, always: bool = False) -> int:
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


def _dry_run(plan: Plan, job: Job, asked: set[int]) -> Iterator[tuple[Unit, Costs, float]]:
    """Each unit's cost, and how many times more turns its budget allows than it took."""
    assert job.context.context
    context = _DryRun(plan, job.context, SymbolicWorld(job.context.scene_spec.layout), asked)
    with closing(context.session):
        run_at_once(play_context(job.context.context, context))
        memory = context.session.save()
    yield job.context, added(context.paid), 1.0
    for unit in _missing(plan, job):
        assert unit.query
        query = _DryRun(plan, unit, context.robot.world.fork(), asked)
        with closing(query.session):
            query.session.load(memory)
            run_at_once(ask_query(unit.query, query))
        ends = len(unit.query.requests)
        yield (
            unit,
            added(query.paid),
            (unit.query.budget + ends) / (len(query.robot.records) + ends),
        )


class _DryRun(SymbolicUnit):
    """One unit in a symbolic world. It is the loop's `Participants`, and the model it counts."""

    def __init__(self, plan: Plan, unit: Unit, world: SymbolicWorld, asked: set[int]) -> None:
        settings, layout = plan.settings, unit.scene_spec.layout
        self.paid: list[Costs] = []
        world.apply(unit.start)
        robot = SymbolicRobot(world, plan.graph.world, _blank_frame())
        super().__init__(robot, unit.query.budget if unit.query else 0)
        self._perceived = 0
        self._endpoints = plan.graph.endpoints
        self._rules = ReferenceAgent({}, settings.seed).model(0)
        self._has_reward_model = settings.progress.reward != VLM
        self._asked, self._repeated = asked, Counter[str]()
        arm, session = plan.graph.reasoner(privileged=unit.privileged).for_arm(unit.arm)
        self.session = AgentSession(
            arm,
            self,
            HouseInfo(tuple(layout.room_named), tuple(layout.receptacle_kinds)),
            session.model_copy(update={"planner": "ledger"}) if plan.graph.watches else session,
            takes_images=plan.graph.agent.takes_images,
            report=lambda event: None,
        )

    def complete(self, request: ModelRequest) -> ModelReply:
        is_foreign = request.role == "writer" and [t.name for t in request.tools] != ["MemoryWrite"]
        try:
            reply = (SchemaFiller() if is_foreign else self._rules).complete(request)
        except (LookupError, ValueError):  # The rules can misread another package's arm.
            reply = _GIVING_UP
        calls, content = reply.message.get("tool_calls"), reply.message.get("content", "")
        function = calls[0]["function"] if calls else {"name": "", "arguments": content}
        question = request_json(request)
        self._repeated[question] += 1
        key = hash((question, self._repeated[question]))
        # A stand-in may miss another package's checks. A model would not have to be asked again.
        is_retry = "## About your last reply" in request.text
        is_free = self._has_reward_model and function["name"] == "ReportProgress"
        if not (key in self._asked or is_retry or is_free):
            endpoint = self._endpoints[request.role]
            pictures = sum(isinstance(part, Picture) for part in request.parts)
            tools = json.dumps([vars(tool) for tool in request.tools])
            prompt = _tokens(request.system + request.text + tools)
            if endpoint.images:
                prompt += min(pictures, endpoint.max_images) * TOKENS_A_PICTURE
            completion = _TOKENS_A_CALL + _tokens(function["name"] + function["arguments"])
            self.paid.append({request.role: paid_call(prompt, completion)})
        self._asked.add(key)
        return reply

    def answer(self, prompt: Prompt) -> str:
        self._perceive()
        self.session.hear(prompt)
        while prompt.is_request:
            turn = self.session.tick("request")
            if turn.answer:
                return turn.answer.outcome
            if not (self._run(turn.skill) if turn.skill else turn.follow_up):
                return Outcome.STOPPED
        return Outcome.REMEMBERED

    def _run(self, skill: Skill) -> bool:
        before = self.robot.seen[-1][0]
        if (refusal := self.try_skill(skill)) is None:
            return False
        glimpse = replace(before, passing=True, frames=before.frames[:1])
        for _ in range(before.step // HEARTBEAT_STEPS, self.robot.step // HEARTBEAT_STEPS):
            self.session.tick("heartbeat", glimpse=glimpse)
        self._perceive()
        self.session.end_skill(skill, refusal)
        return True

    def _perceive(self) -> None:
        new, self._perceived = self.robot.seen[self._perceived :], len(self.robot.seen)
        self.session.perceive([seen for seen, _ in new], [entry for _, entry in new])


def _tokens(text: str) -> int:
    """Ids and stamps take more tokens than words do, so each digit counts as one."""
    words = text.translate(_WITHOUT_DIGITS)
    return round(text_tokens(words)) + len(text) - len(words)


@cache
def _blank_frame() -> bytes:
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "JPEG")
    return file.getvalue()
