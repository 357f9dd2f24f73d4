"""The `openral` agent: the real OpenRAL decides, and our dispatch carries out.

Only this file and package.py can be imported without OpenRAL, and `load` comes before the rest.
"""

import time
from collections.abc import Callable, Mapping

from sbench_ros.agent.baselines.openral.package import load
from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.llm.openai import OpenAIAgent
from sbench_ros.core.errors import InputError


class OpenRALAgent(OpenAIAgent):
    """The `openai` agent with OpenRAL's planner. Raises `InputError` if OpenRAL is absent."""

    def __init__(
        self,
        endpoints: Mapping[str, Endpoint],
        seed: int,
        *,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        load()
        from sbench_ros.agent.baselines.openral._planner import OpenRALPlanner

        if not endpoints["planner"].name:
            raise InputError("--agent openral needs --model, or model.name in a settings file")
        super().__init__(endpoints, seed, sleep=sleep)
        self.planner = OpenRALPlanner
