"""Quotes a user's text in an error message, unless it may hold a secret."""

import re

HIDDEN = "(not shown: it may hold a secret)"
_MOST_QUOTED = 128
_CREDENTIAL = re.compile(
    r"[@=?]"  # The marks of a URL's user and query, and of NAME=KEY.
    r"|:(?!//|\d{1,5}(?:/|$))."  # A colon that is neither a scheme's nor a port's.
    r"|\b(?:sk|gsk|hf|xai|nvapi|bearer)[-_ ]",
    re.IGNORECASE | re.DOTALL,
)
_WORD = re.compile(r"[A-Za-z0-9]+")
_LONGEST_WORD = 20
_LONGEST_WORD_WITH_DIGITS = 9


def may_hold_secret(text: str) -> bool:
    """Whether the text has the look of a key, or of a URL with a password or a query."""
    if len(text) > _MOST_QUOTED or _CREDENTIAL.search(text):
        return True
    return any(
        len(word) > (_LONGEST_WORD if word.isalpha() else _LONGEST_WORD_WITH_DIGITS)
        for word in _WORD.findall(text)
    )


def quoted(text: str) -> str:
    return HIDDEN if may_hold_secret(text) else repr(text)
