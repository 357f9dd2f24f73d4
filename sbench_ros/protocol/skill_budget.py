"""Which skills an agent may still run: the query's budget, and requests that are cut short."""


class SkillBudget:
    """The count of one query's skills. Further turns of a policy at one skill are not counted.

    It counts attempts, and never successes, which would tell the agent how they went.
    """

    def __init__(self, size: int = 0) -> None:
        self._left = size
        self.begin_request()

    def begin_request(self, interrupted_after: int = 0) -> None:
        """With `interrupted_after`, the request allows only so many attempts to place."""
        self._most_placements = interrupted_after
        self._earlier_placements = 0
        self._has_placed = False

    @property
    def is_interrupted(self) -> bool:
        """Whether the next request is due, so that this one allows no new skill."""
        return 0 < self._most_placements <= self._earlier_placements + self._has_placed

    def spend(self) -> bool:
        """Count a new skill. False if none was left."""
        self._left -= 1
        return self._left >= 0

    def count_placement(self, *, is_new: bool = True, is_over: bool = True) -> None:
        """A placing skill has ended. All of a policy's turns at it are one attempt."""
        self._earlier_placements += is_new and self._has_placed
        self._has_placed = is_over
