"""The simulated clock, which counts control steps."""

STEP_NS = 66_000_000
HEARTBEAT_STEPS = 76  # 5 s, for 0.2 Hz.


def steps_in(seconds: float) -> int:
    """How many control steps fill a time."""
    return round(seconds * 1e9 / STEP_NS)


START_NS = 1_000_000_000  # The time of step 0. To tf, time zero means "the latest".
