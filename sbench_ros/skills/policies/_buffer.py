"""Measures the buffer of a server that predicts a chunk, and hands it out one action a reply."""

import math
from collections.abc import Callable

USUAL_HORIZON = 8  # Of MolmoBot's policies and MolmoSpaces' own.
_LONGEST_HORIZON = 64
_TURN_RAD = 0.6
_FOLLOWS_RAD = 0.15  # Below the 0.2 to which MolmoBot limits a buffered action.


def measure_horizon(command_for: Callable[[float], float], angle: float) -> int | None:
    """How many replies come from one prediction. None if the replies do not show a buffer.

    `command_for` reports the first joint at an angle, and returns its absolute command. A new
    prediction starts at the reported angle, and a buffered action at an earlier one. If a number
    is returned, the last reply was the first of its prediction.
    """
    turned = angle - math.copysign(_TURN_RAD, angle)
    counts = []
    for reported in (angle, turned, angle, turned):
        for count in range(1, _LONGEST_HORIZON + 1):
            if abs(command_for(reported) - reported) < _FOLLOWS_RAD:
                counts.append(count)
                break
        else:
            return None
    # The first two only find the start of a prediction.
    *_, there, back = counts
    return there if there == back > 1 else None
