"""The episode's loop: play a context to the agent, or put a query's requests to it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from sbench_ros.core.dialogue import Outcome, Prompt, Skill
from sbench_ros.episodes.resolved import Context, ResolvedQuery
from sbench_ros.world.state import Edit


class Participants(Protocol):
    """The world and the agent. The director reaches them over ROS, and an estimate directly."""

    async def edit(self, edits: Sequence[Edit], *, observe: bool) -> int:
        """Change the world. Returns the index of the latest observation."""

    async def play_skill(self, skill: Skill, mishap: str) -> int:
        """Have the robot run a skill of the context. Returns the index of its last observation."""

    async def begin_request(self, interrupted_after: int) -> None:
        """Tell the skill budget of the next request."""

    async def prompt(self, prompt: Prompt) -> str:
        """Give the agent a prompt, and wait for its answer. Returns the `Outcome`."""


async def play_context(context: Context, participants: Participants) -> None:
    observation = await participants.edit((), observe=True)
    # The first look is a prompt by itself, so that it is not taken for the result of a skill.
    await participants.prompt(
        Prompt(observation, time=context.steps[0].time if context.steps else "")
    )
    for step in context.steps:
        if step.edit:
            observation = await participants.edit([step.edit], observe=step.seen)
        elif step.skill.name:
            observation = await participants.play_skill(step.skill, step.mishap)
        if step.is_prompted:
            prompt = Prompt(observation, text=step.text, skill=step.skill)
            await participants.prompt(replace(prompt, speaker=step.speaker, time=step.time))


async def ask_query(query: ResolvedQuery, participants: Participants) -> None:
    for request in query.requests:
        await participants.begin_request(request.interrupted_after)
        observation = await participants.edit(request.edits, observe=True)
        prompt = Prompt(observation, True, request.text, request.indicated, budget=query.budget)
        outcome = await participants.prompt(replace(prompt, time=query.time))
        is_spent = outcome == Outcome.STOPPED and not request.interrupted_after
        if is_spent or outcome in (Outcome.PROTOCOL, Outcome.OVERFLOW):
            break
