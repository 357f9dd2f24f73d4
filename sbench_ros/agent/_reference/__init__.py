"""The `reference` agent: rules in place of a model, to check the instrument.

It reads the very text that a model would get and answers with the same tool calls. It has its own
lexicon, and cannot see pictures.
"""

import json
from collections.abc import Mapping

from sbench_ros.agent._endpoint import Endpoint
from sbench_ros.agent._reference._planning import plan
from sbench_ros.agent._reference._reading import read_prompt
from sbench_ros.agent._reference._writing import new_notes
from sbench_ros.contract._model import Model, ModelReply, ModelRequest


class ReferenceAgent:
    takes_images = False
    identity = None

    def __init__(self, endpoints: Mapping[str, Endpoint], seed: int) -> None:
        self._seed = seed

    def check(self) -> None:
        """There is no server to check."""

    def model(self, repeat: int) -> Model:
        return _Rules(f"{self._seed}:{repeat}")


class _Rules:
    def __init__(self, dice: str) -> None:
        self._dice = dice

    def complete(self, request: ModelRequest) -> ModelReply:
        prompt = read_prompt(request.text)
        if request.role == "writer":
            name, arguments = "MemoryWrite", json.dumps({"notes": new_notes(prompt)})
        else:
            call = plan(prompt, self._dice)
            name, arguments = type(call).__name__, call.model_dump_json()
        function = {"name": name, "arguments": arguments}
        return ModelReply({"tool_calls": [{"type": "function", "function": function}]})
