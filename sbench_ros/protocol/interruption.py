"""When a request is cut short by the next one."""


class Interruption:
    """Counts attempts to place, and not successes, which would tell the agent how they went."""

    def __init__(self, placements: int = 0) -> None:
        self._placements = placements
        self._earlier = 0
        self._is_last_over = False

    @property
    def is_due(self) -> bool:
        return 0 < self._placements <= self._earlier + self._is_last_over

    def count(self, *, is_new: bool, is_over: bool) -> None:
        """A placing skill has ended. All of a policy's turns at it are one attempt."""
        self._earlier += is_new and self._is_last_over
        self._is_last_over = is_over
