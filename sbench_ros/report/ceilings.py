"""Which queries a ceiling arm has the evidence for. On the others it is no upper bound."""

from collections.abc import Iterator, Sequence

from sbench_ros.episodes.resolved import DONE, HEARD
from sbench_ros.scoring.row import Row

# The ceilings that do not log every channel, with the channels that they do log.
# With options or a budget, such an arm has a name that begins alike.
_LOGGED = {"textlog-oracle": (HEARD, DONE)}


def lacks_evidence(row: Row) -> bool:
    """Whether the row is a ceiling's, and its evidence came by a channel that is not logged."""
    logged = next((logged for arm, logged in _LOGGED.items() if row.arm.startswith(arm)), None)
    return bool(logged and row.channel and set(row.channel.split(" and ")) - set(logged))


def ceiling_notes(rows: Sequence[Row]) -> Iterator[str]:
    """Say which rows are left out of the tables, and which could not be checked."""
    for arm, logged in _LOGGED.items():
        own = [row for row in rows if row.arm.startswith(arm)]
        limit = f"{arm} logs only what was {' or '.join(logged)}"
        if left_out := sum(map(lacks_evidence, own)):
            yield (
                f"{limit}, so it is a ceiling only for those queries. "
                f"Its other rows are in no table: {left_out}."
            )
        if unknown := sum(row.channel is None for row in own):
            yield f"{limit}. Its rows that name no channel, and may lack their evidence: {unknown}."
