"""The exceptions of `sbench_ros.run`, besides `InputError`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sbench_ros.api.results import Results


class RunError(Exception):
    """A run has failed for a cause other than its input. Finished rows stay in its folder."""


class IncompleteRunError(RunError):
    """A run has ended with error rows, or before its last row. The same call goes on from there."""

    results: "Results"
    """The rows so far."""
    stopped: str
    """Why it ended early, if the cost limit or a full disk made it. Otherwise empty."""
