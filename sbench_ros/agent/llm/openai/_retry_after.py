"""How long a server asks its client to wait, in a header or in the body."""

import math
import re
import time
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from sbench_ros.agent.llm.openai._http import HttpResponse

_NUMBER = r"\d{1,15}(?:\.\d{1,15})?"
_SPAN = re.compile(rf"({_NUMBER}) ?(ms|milli\w*|h\w*?|m\w*?|s\w*?)(?=\d|\b)", re.IGNORECASE)
_IN_BODY = re.compile(
    r"(?:retry.?(?:delay|after)(?:_seconds)?|x-ratelimit-reset|retry in|again (?:in|after)|wait)"
    rf"""[\\"':= ]+((?:{_SPAN.pattern} ?)+|{_NUMBER})""",
    re.IGNORECASE,
)
_RESET_HEADER = re.compile(r"ratelimit.*reset")
_EPOCH_S = 1e9  # A larger number of seconds is a Unix time, and not a span.


def asked_wait_s(response: HttpResponse) -> float:
    """The seconds that the server asks to wait, or 0 if it does not say."""
    headers = {name.lower(): value for name, value in response.headers.items()}
    stated = [
        _seconds(headers.get("retry-after", "")),
        _seconds(headers.get("retry-after-ms", "")) / 1000,
        *(_seconds(found[1]) for found in _IN_BODY.finditer(response.text[:10_000])),
    ]
    # These come with every response, so they count only for an allowance that is used up.
    resets = [
        _seconds(value)
        for name, value in headers.items()
        if _RESET_HEADER.search(name)
        and headers.get(name.replace("reset", "remaining"), "0") == "0"
    ]
    return max(0.0, *stated) or max([0.0, *resets] if response.status == 429 else [0.0])


def _seconds(text: str) -> float:
    """Parse a wait: seconds, a span such as 6m20s, a Unix time in s or ms, or a date."""
    with suppress(ValueError):
        number = float(text)
        if not math.isfinite(number):
            return 0.0
        number /= 1000 if number > 1000 * _EPOCH_S else 1
        return number - time.time() if number > _EPOCH_S else number
    for parse in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            return parse(text).timestamp() - time.time()
    units = {"ms": 0.001, "mil": 0.001, "h": 3600, "m": 60, "s": 1}
    return sum(
        float(number) * next(size for name, size in units.items() if unit.lower().startswith(name))
        for number, unit in _SPAN.findall(text)
    )
