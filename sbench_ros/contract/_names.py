"""How names are compared, and how a wrong one is answered."""

import difflib
import unicodedata
from collections.abc import Iterable

_MOST_LISTED = 16


def fold(name: str) -> str:
    """The one spelling of a name: `Dining_Table` and `dining  table` are `dining table`."""
    return " ".join(unicodedata.normalize("NFKC", name).lower().replace("_", " ").split())


def unknown(what: str, value: str, valid: Iterable[str]) -> str:
    """Say that `value` is not a known `what`, and name the nearest one that is."""
    options = list(dict.fromkeys(valid))
    if not options:
        return f"unknown {what} {value!r}; there is none to choose from"
    nearest = difflib.get_close_matches(value, options, n=1, cutoff=0)[0]
    listed = f" Valid: {', '.join(options)}." if 1 < len(options) <= _MOST_LISTED else ""
    return f"unknown {what} {value!r}; the nearest is {nearest!r}.{listed}"
