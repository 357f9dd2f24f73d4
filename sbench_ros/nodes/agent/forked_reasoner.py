"""The reasoner of a fork."""

from functools import partial
from pathlib import Path

from sbench_ros.agent.runtime.forked_session import ForkedSession, RecordedCalls
from sbench_ros.nodes.agent.reasoner import Reasoner
from sbench_ros.nodes.common import interfaces as names


class ForkedReasoner(Reasoner):
    def __init__(self) -> None:
        super().__init__()
        past = RecordedCalls.model_validate_json(
            Path(self.get_parameter("past").value).read_bytes()
        )
        self._new_mind = partial(ForkedSession, past, lambda: self._sent[names.TICK.name])
