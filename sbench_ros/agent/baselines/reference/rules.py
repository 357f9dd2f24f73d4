"""The reference agent's rules, behind the `Model` interface."""

import json

from sbench_ros.agent.baselines.reference._judging import judge
from sbench_ros.agent.baselines.reference._missions import fitted
from sbench_ros.agent.baselines.reference._planning import plan
from sbench_ros.agent.baselines.reference._writing import write
from sbench_ros.agent.baselines.reference.habits import Habit
from sbench_ros.agent.baselines.reference.prompt_reader import ParsedPrompt, read_prompt
from sbench_ros.agent.planners.stepwise import Decision
from sbench_ros.core.model import ModelReply, ModelRequest


class RuleModel:
    """Answers requests by rule. `habit` says where an object belongs, from memory."""

    def __init__(self, rng: str, habit: Habit) -> None:
        self._rng = rng
        self._habit = habit

    def complete(self, request: ModelRequest) -> ModelReply:
        if request.role == "writer":
            name, arguments = write(request)
        elif request.role == "judge":
            name, arguments = judge(request)
        else:
            prompt = read_prompt(request.text)
            decision = self.decide(prompt, request.skills_left)
            name, arguments = fitted(decision, request, prompt, self._rng, self._habit)
        function = {"name": name, "arguments": json.dumps(arguments)}
        return ModelReply({"tool_calls": [{"type": "function", "function": function}]})

    def decide(self, prompt: ParsedPrompt, skills_left: int) -> Decision:
        return plan(prompt, self._rng, self._habit)
