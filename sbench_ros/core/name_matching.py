"""Normalises names, and suggests the nearest one for a name that is unknown."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from sbench_ros.core.quoting import quoted

_MOST_LISTED = 16
_MOST_COMPARED = 128
_INVISIBLE = re.compile(r"[\u00ad\u061c\u200b-\u200f\u2060\ufeff]")


def fold(name: str) -> str:
    """Normalise a name: `Dining_Table` and `dining  table` become `dining table`."""
    return " ".join(unicodedata.normalize("NFKC", name).lower().replace("_", " ").split())


def without_invisible(name: str) -> str:
    """Remove the zero-width joiners and marks that some keyboards and pasted text bring."""
    return _INVISIBLE.sub("", name)


def plurals(word: str) -> tuple[str, ...]:
    """Every spelling that the plural of an English word may have."""
    return f"{word}s", f"{word}es", re.sub("fe?$", "ves", word), re.sub("y$", "ies", word)


def unknown(what: str, value: str, valid: Iterable[str]) -> str:
    """Say that `value` is not a known `what`, and name the nearest one that is."""
    options = list(dict.fromkeys(valid))
    if not options:
        return f"unknown {what} {quoted(value)}; there is none to choose from"
    nearest = difflib.get_close_matches(value[:_MOST_COMPARED], options, n=1, cutoff=0)[0]
    listed = f" Valid: {', '.join(options)}." if 1 < len(options) <= _MOST_LISTED else ""
    return f"unknown {what} {quoted(value)}; the nearest is {nearest!r}.{listed}"


def mentioned(names: Iterable[str], text: str) -> set[str]:
    """The names that stand in the text as whole words, and not only as part of a longer name."""
    found = set()
    for name in sorted(names, key=len, reverse=True):
        text, count = re.subn(rf"\b{re.escape(name)}\b", "|", text, flags=re.IGNORECASE)
        found |= {name} if count else set()
    return found
