"""The reasoner of a fork, which repeats recorded model calls up to the forked tick."""

from functools import partial
from pathlib import Path

from sbench_ros.agent.runtime.forked_session import ForkedSession, RecordedCalls
from sbench_ros.nodes.agent.reasoner import Reasoner
from sbench_ros.nodes.common import interfaces as names


class ForkedReasoner(Reasoner):
    def __init__(self) -> None:
        super().__init__()
        path = Path(self.get_parameter("past").value)
        past = RecordedCalls.model_validate_json(path.read_bytes())
        self._new_session = partial(ForkedSession, past, lambda: self._sent[names.TICK.name])
