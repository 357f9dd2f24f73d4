"""When a reasoner that has died is started again by itself, while the rest of its graph runs on."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from sbench_ros.agent.runtime.checkpoint import CheckpointFile
from sbench_ros.config.graph_config import Process

MOST_REVIVALS = 3

_REASONER = "reasoner"


class ReasonerRestart:
    """For one start of a graph. Start its `processes`, and not those that it was given."""

    def __init__(self, processes: Sequence[Process]) -> None:
        self.processes = list(processes)
        self._reasoner: tuple[Process, CheckpointFile] | None = None
        self._granted = 0
        for index, process in enumerate(processes):
            if process.executable == _REASONER and process.parameters["clock"] == "realtime":
                # Epochs count from 1 on every graph, so no other may ever find this one's snapshot.
                folder = Path(str(process.parameters["state"])) / uuid.uuid4().hex
                own = Process(_REASONER, process.parameters | {"state": str(folder)})
                self.processes[index], self._reasoner = own, (own, CheckpointFile(folder))

    def covers(self, executable: str) -> bool:
        return executable == _REASONER and self._reasoner is not None

    def begin_unit(self) -> None:
        self._granted = 0

    def grant(self, executable: str, status: int) -> Process | None:
        """What to start again, if anything. One that exits by itself would only do so again."""
        if not self._reasoner or executable != _REASONER or status >= 0:
            return None
        process, snapshot = self._reasoner
        if self._granted >= MOST_REVIVALS or not snapshot.path.exists():
            return None
        self._granted += 1
        return process

    def clear(self) -> None:
        if self._reasoner:
            self._reasoner[1].remove()
