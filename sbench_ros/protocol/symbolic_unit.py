"""The episode's loop in the symbolic world, for estimates, diagnosis and the ideal solver."""

from collections.abc import Coroutine, Sequence
from contextlib import suppress

from sbench_ros.core.dialogue import Outcome, Prompt, Skill
from sbench_ros.core.skills import PLACING
from sbench_ros.episodes.symbolic_robot import SymbolicRobot
from sbench_ros.protocol.skill_budget import SkillBudget
from sbench_ros.world.state import Edit


class SymbolicUnit:
    """The loop's `Participants` without a graph. A subclass is the agent: see `answer`."""

    def __init__(self, robot: SymbolicRobot, budget: int = 0) -> None:
        self.robot, self._budget = robot, SkillBudget(budget)
        self.prompts: list[Prompt] = []

    def answer(self, prompt: Prompt) -> str:
        """The agent's `Outcome` for a prompt. It runs skills with `try_skill`."""
        return Outcome.REMEMBERED

    def try_skill(self, skill: Skill) -> str | None:
        """Run one of the agent's skills. Returns any refusal, or None if the budget forbids it."""
        if self._budget.is_interrupted or not self._budget.spend():
            return None
        refusal = self.robot.run(skill)
        if skill.name in PLACING and not refusal:
            self._budget.count_placement()
        return refusal

    async def edit(self, edits: Sequence[Edit], *, observe: bool) -> int:
        self.robot.world.apply(edits)
        if observe:
            self.robot.look()
        return len(self.robot.seen)

    async def play_skill(self, skill: Skill, mishap: str) -> int:
        self.robot.run(skill, mishap)
        return len(self.robot.seen)

    async def begin_request(self, interrupted_after: int) -> None:
        self._budget.begin_request(interrupted_after)

    async def prompt(self, prompt: Prompt) -> str:
        self.prompts.append(prompt)
        return self.answer(prompt)


def run_at_once(loop: Coroutine[None, None, None]) -> None:
    """Run a loop of `SymbolicUnit`s, which never waits and so needs no event loop."""
    with suppress(StopIteration):
        loop.send(None)
