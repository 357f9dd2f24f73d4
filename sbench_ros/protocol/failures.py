"""The ways in which a unit can end without a verdict."""

# Beside the agent's own outcomes: an external agent was not there, or it went during the unit.
ABSENT = "absent"
LOST = "lost"


class UnitFailedError(Exception):
    """A unit ended without a verdict. With no `outcome` from the agent, the graph is at fault."""

    def __init__(self, message: str, outcome: str = "") -> None:
        super().__init__(message)
        self.outcome = outcome
