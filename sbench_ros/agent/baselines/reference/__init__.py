"""The `reference` agent: rules in place of a model, to check the instrument.

It reads the very text that a model would get and answers with the same tool calls. It has its own
lexicon, and cannot see pictures.
"""

from collections.abc import Mapping

from sbench_ros.agent.baselines.reference.habits import home_of
from sbench_ros.agent.baselines.reference.rules import RuleModel
from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.core.model import Model


class ReferenceAgent:
    takes_images = False
    identity = None

    def __init__(self, endpoints: Mapping[str, Endpoint], seed: int) -> None:
        self._seed = seed

    def check(self) -> None:
        """There is no server to check."""

    def model(self, repeat: int) -> Model:
        return RuleModel(self.rng(repeat), habit=home_of)

    def rng(self, repeat: int) -> str:
        """The seed of its guesses, along with the user's words and the object's kind."""
        return f"{self._seed}:{repeat}"
