"""The `explorer` agent, a control: what can be had by looking round, with no memory at all."""

from dataclasses import replace

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.baselines.reference._writing import new_notes
from sbench_ros.agent.baselines.reference.habits import home_of
from sbench_ros.agent.baselines.reference.prompt_reader import ParsedMemory, ParsedPrompt
from sbench_ros.agent.baselines.reference.rules import RuleModel
from sbench_ros.agent.planners.stepwise import Decision
from sbench_ros.agent.tools import ExecuteRskill
from sbench_ros.core.model import Model

_TO_DELIVER = 2  # Drive and place; or drive and pick.
_TO_FETCH_AND_DELIVER = 4


class ExplorerAgent(ReferenceAgent):
    def model(self, repeat: int) -> Model:
        return _Explorer(self.rng(repeat), home_of)


class _Explorer(RuleModel):
    """Ignores its arm. It knows only what it has seen during this request, and its budget."""

    _seen: ParsedMemory
    _visited: set[str]
    _reserve: int | None

    def decide(self, prompt: ParsedPrompt, skills_left: int) -> Decision:
        here = prompt.views[-1]
        if not prompt.skill.name:
            self._seen, self._visited = ParsedMemory(), set()
            self._reserve = None if prompt.pointed else _TO_FETCH_AND_DELIVER * len(here.objects)
        prompt = replace(prompt, memory=self._seen)
        for note in new_notes(replace(prompt, words=[])):
            self._seen.recall(note)
        self._visited.add(here.room)

        # It takes what is pointed at along, and leaves several objects until it has looked.
        may_look = here.holding if self._reserve is None else not here.holding
        unvisited = [room for room in prompt.rooms if room not in self._visited]
        if may_look and unvisited and skills_left > max(self._reserve or 0, _TO_DELIVER):
            return ExecuteRskill(skill="navigate", target=unvisited[0])
        return super().decide(prompt, skills_left)
