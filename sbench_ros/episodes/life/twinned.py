"""Values that differ between twins, so that one draw makes both lives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

SIDES = (0, 1)


@dataclass(frozen=True)
class Twinned:
    """One value for each twin."""

    values: tuple[Any, Any]

    @classmethod
    def of(cls, make: Callable[..., Any], *parts: Any) -> "Twinned":
        """The result of a function for each twin's arguments."""
        first, second = (make(*for_side(parts, side)) for side in SIDES)
        return cls((first, second))


def dealt(labels: Sequence[Any]) -> list[Twinned]:
    """A label for each slot. In the second twin, each label has the next slot."""
    return [Twinned((labels[slot], labels[slot - 1])) for slot in range(len(labels))]


def for_side(data: Any, side: int) -> Any:
    """One twin's version of nested data, keys included."""
    if isinstance(data, Twinned):
        return data.values[side]
    if isinstance(data, dict):
        return {for_side(key, side): for_side(value, side) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [for_side(value, side) for value in data]
    return data
