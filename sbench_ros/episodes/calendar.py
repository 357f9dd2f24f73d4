"""The day and the time of an episode's steps and queries."""

from dataclasses import dataclass

from sbench_ros.core.document import Place, Problem

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def weekday(day: int) -> str:
    return _WEEKDAYS[(day - 1) % len(_WEEKDAYS)]


@dataclass(frozen=True, order=True)
class DayAndTime:
    """A day, counted from a Monday as 1, and a time as HH:MM. Either may be unknown."""

    day: int = 0
    time: str = ""

    def __str__(self) -> str:
        day = f"{weekday(self.day)} (day {self.day})" if self.day else ""
        return ", ".join(filter(None, (day, self.time)))

    def then(self, day: int | None, time: str | None, place: Place) -> "DayAndTime":
        """After a step that may give a new day or time. Raises `Problem` if that is earlier."""
        kept = self.time if day in (None, self.day) else ""
        later = DayAndTime(day or self.day, time or kept)
        if later < self:
            cause = f"{later} is before {self}, which came earlier"
            raise Problem((*place, "day" if later.day < self.day else "time"), cause)
        return later
