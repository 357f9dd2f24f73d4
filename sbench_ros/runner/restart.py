"""Decides when a killed reasoner is restarted while the rest of its graph runs on."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from sbench_ros.agent.runtime.checkpoint import CheckpointFile
from sbench_ros.config.graph_config import Process

MOST_REVIVALS = 3
REASONER = "reasoner"


class ReasonerRestart:
    """The restart policy for one start of a graph. Start its `processes`, not those given."""

    def __init__(self, processes: Sequence[Process]) -> None:
        self.processes = list(processes)
        self._reasoner: tuple[Process, CheckpointFile] | None = None
        self._granted = 0
        for index, process in enumerate(processes):
            if process.executable == REASONER and process.parameters["clock"] == "realtime":
                # Epochs count from 1 on every graph, so no other may find this one's checkpoint.
                folder = Path(str(process.parameters["state"])) / uuid.uuid4().hex
                own = Process(REASONER, process.parameters | {"state": str(folder)})
                self.processes[index], self._reasoner = own, (own, CheckpointFile(folder))

    def covers(self, executable: str) -> bool:
        return executable == REASONER and self._reasoner is not None

    def begin_unit(self) -> None:
        self._granted = 0

    def grant(self, executable: str, status: int) -> Process | None:
        """The process to restart, if any. One that exited by itself would only do so again."""
        if not self._reasoner or executable != REASONER or status >= 0:
            return None
        process, checkpoint = self._reasoner
        if self._granted >= MOST_REVIVALS or not checkpoint.path.exists():
            return None
        self._granted += 1
        return process

    def clear(self) -> None:
        if self._reasoner:
            _, checkpoint = self._reasoner
            checkpoint.remove()
