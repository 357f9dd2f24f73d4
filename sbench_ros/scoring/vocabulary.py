"""The words that the scorer can read. A note with any other word is left to a judge.

So none of these may negate, doubt or stand for something else, but where its list says so.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sbench_ros.core.name_matching import fold


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_STOP_WORDS = _words(
    "the a an and of to on in at into onto inside near top . , : ; ( ) [ ] { } \" ' ="
)
_STOP_WORDS |= _words("# - / > → * ` t ts")
_FIELDS = _words("id kind color colour object objects item items receptacle room place location")
_FIELDS |= _words("support position where relation name time")
SUBJECTS = _words("i robot we")
# Something is somewhere.
STATIC = _STOP_WORDS | _FIELDS | SUBJECTS
STATIC |= _words("is are was were has have had there now currently last still my lies lying lay")
STATIC |= _words("sits sitting stands standing rests resting located contains holds with")
STATIC |= _words("saw seen see spotted noticed observed found visible dropped open closed")
PUT = _words("put placed moved carried brought")
TAKEN = _words("picked up took taken from grasped removed")
# The robot's other doings, which say neither where a thing is nor what is usual.
DOINGS = _words("went drove entered opened looked round around tried failed something skill")
DOINGS |= _words("refused canceled navigate navigated pick wait close")
DOINGS |= _words("commanded passed through pointing user empty")
QUOTING = _STOP_WORDS | _words("user owner said says told asked me i heard was request instruction")
# In a `rule_stmt`.
RULING = (
    _STOP_WORDS | _FIELDS | _words("is are be go goes belong belongs keep kept put placed store")
)
RULING |= _words("stored live lives always should must all we first then next finally step steps")
RULING |= _words("order group destination rule things anything do leave")
DENYING = _words("never not no nothing avoid forbidden don't")
# In the user's words, these may announce a rule.
HABITS = _words("always never usually usual belong belongs keep kept go goes live lives all every")
HABITS |= _words("store stored rule should must not don't avoid first then before after")
PLACING = _words("put place take leave bring move")
ENGLISH = _words("the is it i you we that this please put us to are will")

_ID = re.compile(r"[or][0-9a-f]{6}")
_KNOWN = STATIC | PUT | TAKEN | DOINGS


@dataclass(frozen=True)
class Token:
    """A word or name, with its sort: object, piece, room, color, group, id, or none."""

    text: str
    sort: str = ""


class HouseVocabulary:
    """The names of one house. Where a name has two meanings, it has none."""

    def __init__(self, names: Mapping[str, Iterable[str]]) -> None:
        self._sorts: dict[str, str] = {}
        for sort, some in names.items():
            for name in filter(None, map(fold, some)):
                self._sorts[name] = sort if self._sorts.get(name, sort) == sort else ""
        longest = sorted(self._sorts, key=lambda name: (-len(name), name))
        self._pattern = re.compile(rf"(?:{'|'.join(map(re.escape, longest))})\b|don't|\w+|\S")

    def tokens(self, text: str) -> list[Token]:
        tokens: list[Token] = []
        for word in filter(None, self._pattern.findall(fold(text))):
            sort = self._sorts.get(word, "id" if _ID.fullmatch(word) else "")
            before = tokens[-1] if tokens else Token("")
            # As in "I saw the saw".
            if word in _KNOWN and before.sort != "color" and before.text not in ("the", "a"):
                sort = ""
            if not word.isdecimal():
                tokens.append(Token(word, sort))
        return tokens


def of_sort(tokens: Iterable[Token], sort: str) -> list[str]:
    return [token.text for token in tokens if token.sort == sort]
