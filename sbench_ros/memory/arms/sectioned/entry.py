"""One entry of MEMORY.md, and how it is written as a line of that file or of its archive."""

import json
import re
from dataclasses import dataclass
from typing import Literal

Section = Literal["home_map", "preferences", "lessons", "object_locations", "open_tasks"]
Op = Literal["add", "update", "supersede", "delete"]

SCHEMA_VERSION = "0.1"
TITLES: dict[str, str] = {
    "home_map": "Home Map / Places",
    "preferences": "User Preferences",
    "lessons": "Learned Lessons / Corrections",
    "object_locations": "Object-Location Log",
    "open_tasks": "Open Tasks / Commitments",
}
CURRENT, STALE = "current", "stale"
DEFAULT_IMPORTANCE = 0.5

_UNSAFE = r"\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff"
_HAS_UNSAFE = re.compile(f"[{_UNSAFE}]")
_TO_ESCAPE = re.compile(rf'[{_UNSAFE}"\\]')
_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|[nr"\\])')
_MARK = " <!-- escaped -->"
_ESCAPED = re.compile(rf'"((?:[^"\\]|{_ESCAPE.pattern})*)"{_MARK}')
_SHORT = {"\n": r"\n", "\r": r"\r", '"': r"\"", "\\": r"\\"}
_LONG = {short: character for character, short in _SHORT.items()}
_SURROGATE_PAIR = re.compile(r"[\ud800-\udbff][\udc00-\udfff]")


@dataclass(frozen=True)
class MemoryEntry:
    section: str
    content: str
    importance: float = DEFAULT_IMPORTANCE
    timestamp: str = ""
    status: str = CURRENT

    @property
    def rank(self) -> tuple[bool, float, str]:
        """The sort key: a higher one is better worth keeping."""
        return self.status == CURRENT, self.importance, self.timestamp

    @property
    def line(self) -> str:
        tags = f"imp:{self.importance:.2f} ts:{self.timestamp or '-'} st:{self.status}"
        return f"- [{tags}] {escape(self.content)}"

    @property
    def archive_line(self) -> str:
        """The entry as JSON. Adjacent surrogates are escaped, or would be read back as one."""
        is_unsafe = _SURROGATE_PAIR.search(self.content) or self.content.endswith(_MARK)
        content = escape(self.content) if is_unsafe else self.content
        return json.dumps(vars(self) | {"content": content}, sort_keys=True)


def timestamp_of(stamp: int) -> str:
    """A stamp as text, padded because timestamps are ranked as text."""
    return f"{stamp:06}"


def escape(text: str) -> str:
    """Quote and mark text that a line cannot hold. All other text stays as it is.

    The mark is what lets backslashes in unmarked text mean themselves. To OpenRAL the marked form
    is ordinary content, so it passes through there unharmed.
    """
    if text and not (text[-1].isspace() or text.endswith(_MARK) or _HAS_UNSAFE.search(text)):
        return text
    inner = _TO_ESCAPE.sub(lambda found: _SHORT.get(found[0]) or rf"\u{ord(found[0]):04x}", text)
    return f'"{inner}"{_MARK}'


def unescape(text: str) -> str:
    if not (text.endswith(_MARK) and (quoted := _ESCAPED.fullmatch(text))):
        return text
    return _ESCAPE.sub(lambda found: _LONG.get(found[0]) or chr(int(found[0][2:], 16)), quoted[1])
