"""Messages that have reached the reasoner, and have yet to be handed to its session."""

from sbench_ros.core.perception import LogEntry, Observation


class Inbox:
    """Orders messages by index, as topics keep no common order and a restart may repeat some."""

    def __init__(self, *, privileged: bool) -> None:
        self.taken = 0
        self._glimpse: Observation | None = None
        self.privileged = privileged
        self._observations: dict[int, Observation] = {}
        self._log: dict[int, LogEntry] = {}

    def observe(self, observation: Observation) -> None:
        if observation.index > self.taken:
            self._observations[observation.index] = observation

    def log(self, entry: LogEntry) -> None:
        if entry.observation > self.taken:
            self._log[entry.observation] = entry

    def glance(self, glimpse: Observation) -> None:
        self._glimpse = glimpse

    def has(self, index: int) -> bool:
        """Whether all is here, up to the observation with this index."""
        return all(
            due in self._observations and (due in self._log or not self.privileged)
            for due in range(self.taken + 1, index + 1)
        )

    def take(self, index: int) -> tuple[list[Observation], list[LogEntry]]:
        due = range(self.taken + 1, index + 1)
        self.taken = max(self.taken, index)
        log = [self._log.pop(at) for at in due] if self.privileged else []
        return [self._observations.pop(at) for at in due], log

    def glimpse_at(self, step: int | None) -> Observation | None:
        return self._glimpse if self._glimpse and self._glimpse.step == step else None
