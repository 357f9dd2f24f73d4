"""The `stepwise` planner: one subgoal a turn, from a prompt that is built afresh each time."""

from collections.abc import Sequence

from sbench_ros.agent.llm.tool_caller import CheckedReply
from sbench_ros.agent.planners.base import Planner, PlannerInput
from sbench_ros.agent.tools import Abort, Done, ExecuteRskill, Wait
from sbench_ros.core.model import Part, Picture
from sbench_ros.core.perception import EXO, Observation
from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool, spec_of

Decision = ExecuteRskill | Wait | Done | Abort

ACTING: tuple[type[Tool], ...] = (ExecuteRskill, Wait, Done, Abort)
_MOST_PASSING_FRAMES = 4


class StepwisePlanner(Planner):
    """Chooses each call from the request, the memory, the view and only the last skill."""

    shows_pictures = True

    def decide(self, moment: PlannerInput) -> CheckedReply[Tool]:
        lookups = () if moment.must_act else self.kit.arm.tools
        return self.ask(moment, (*ACTING, *lookups))

    def ask(
        self, moment: PlannerInput, tools: Sequence[type[Tool]], plan: Sequence[str] = ()
    ) -> CheckedReply[Tool]:
        last, now = self.last, moment.now
        parts: list[Part] = [
            render("agent/prompts/house.j2", house=self.kit.house),
            *(self.kit.read_memory() or ["(empty)"]),
            render(
                "agent/prompts/turn.j2",
                request=self.request,
                last=last,
                observation=now,
                status=moment.status,
            ),
            *plan,
            *self.news(moment),
        ]
        if self.kit.takes_images:
            parts += self._pictures(now)
        system = render("agent/prompts/stepwise_system.j2")
        if more := [spec_of(tool) for tool in tools if tool not in ACTING]:
            system += "\n\n" + render("agent/prompts/extras/tools.j2", tools=more)
        return self.kit.caller.ask("planner", system, parts, tools, moment.remark)

    def _pictures(self, now: Observation) -> list[Picture]:
        """The frames to show, with the present exo view last, where tiling keeps it largest."""
        passed = self.last.on_the_way[-_MOST_PASSING_FRAMES:] if self.last else ()
        earlier = [
            Picture(f"On the way, {o.room}, {f.camera}", f.jpeg) for o in passed for f in o.frames
        ]
        present = sorted(now.frames, key=lambda frame: frame.camera == EXO)
        return earlier + [Picture(f"Now, {frame.camera}", frame.jpeg) for frame in present]
