"""Makes other people's text safe to display, in a terminal or in a file that people open."""

import re

# Joiners, combining marks and the marks of direction stay: many scripts and emoji need them.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f"  # Control characters.
    r"\u2028\u2029"  # Separators of lines and paragraphs.
    r"\u202a-\u202e\u2066-\u206f"  # Bidirectional embeddings, overrides and isolates.
    r"\ud800-\udfff"  # Halves of surrogate pairs, which UTF-8 cannot hold.
    r"\ufeff\ufff9-\ufffb\ufffe\uffff]"  # A byte order mark, annotations and noncharacters.
)
_LINE_BREAKS_AND_TABS = re.compile(r"[\t\n\r\u2028\u2029]+")


def visible(text: str, keep: str = "") -> str:
    r"""The text with each control character written as its escape, such as `\x1b`.

    Those in `keep` stay as they are. Where line feeds stay, CRLF becomes one.
    """
    if "\n" in keep:
        text = text.replace("\r\n", "\n")
    return _UNSAFE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def visible_line(text: str) -> str:
    """As `visible`, but line breaks and tabs become spaces."""
    return visible(_LINE_BREAKS_AND_TABS.sub(" ", text))
