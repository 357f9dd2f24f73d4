"""The `embedding` agent: the reference agent, with sentence embeddings for its lexicon.

An object goes where the robot put the remembered object whose kind is nearest in meaning.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.agent.baselines.reference.habits import Understand
from sbench_ros.agent.baselines.reference.language import Destination
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact, ParsedMemory
from sbench_ros.agent.baselines.reference.rules import RuleModel
from sbench_ros.core.model import Model
from sbench_ros.memory.embedder import embed


class EmbeddingAgent(ReferenceAgent):
    def check(self) -> None:
        """Fetch the model before the graph starts, so that every node finds it in the cache."""
        embed([])

    def model(self, repeat: int) -> Model:
        return RuleModel(self.rng(repeat), habit=beside_nearest)


def beside_nearest(
    thing: ObjectFact, memory: ParsedMemory, understand: Understand
) -> Destination | None:
    """Where the most similar object was last put. Of equally similar ones, the latest wins."""
    placings = [fact for fact in memory.facts if fact.verb == "put" and fact.id != thing.id]
    last = {fact.id: fact for fact in placings}
    neighbours = [fact for fact in reversed(placings) if last[fact.id] is fact]
    nearest = max(
        neighbours, key=lambda f: float(_embed(f.kind) @ _embed(thing.kind)), default=None
    )
    return Destination(nearest.under, near=nearest.room) if nearest else None


@cache
def _embed(kind: str) -> NDArray[np.float32]:
    return embed([kind]).ravel()
