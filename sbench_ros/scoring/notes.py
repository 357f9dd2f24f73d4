"""Parses lines of memory into notes, as far as a fixed vocabulary allows."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from sbench_ros.core.catalogue import COLORS, ObjectKind
from sbench_ros.core.name_matching import fold
from sbench_ros.core.perception import FLOOR, UNLABELLED
from sbench_ros.core.templates import quote
from sbench_ros.episodes.history import History
from sbench_ros.scoring import vocabulary as words
from sbench_ros.scoring.vocabulary import HouseVocabulary, Token, of_sort
from sbench_ros.world.state import GRIPPER, WorldState

# How the arms that ship stamp a line, and how the spatial graph ends one.
_STAMP = re.compile(
    r"^(?:\w+(?:, archived)? )?- \[imp:\S+ ts:\S+ st:(?P<status>\w+)\] |^\[t=\d+\] "
)
_VIEWPOINT = re.compile(
    r"; seen from \([-\d., ]+\) at ts:\d+(?P<change>; [a-z ]+ since)?\.(?: .*)?$"
)
_STILL_THERE = re.compile(r"\bfailed to (?:grasp|pick up)\b")
_RULE = re.compile(r"""["']?\brule_stmt["']?\s*[:=]\s*""")
_QUOTE = "\ue000"  # Stands for the user's words.


@dataclass(frozen=True)
class Note:
    """One statement in a line.

    A `record` has things at one place. An `event` has only known words, and is no record. A
    `quote` has the user's very words, and a `rule` is the value of a `rule_stmt`.
    """

    line: str
    form: Literal["record", "event", "quote", "rule", "caption", "unread"]
    tokens: tuple[Token, ...]
    places: frozenset[str] = frozenset()  # The receptacles that fit. Empty if only a room is named.
    rooms: frozenset[str] = frozenset()
    is_outdated: bool = False  # By its own account.
    is_rule: bool = False  # The value of a `rule_stmt`, even if it is `unread`.

    def has(self, *texts: str) -> bool:
        return any(token.text in texts for token in self.tokens)

    def named(self, sort: str) -> list[str]:
        return of_sort(self.tokens, sort)


class NoteReader:
    """Parses memory for one house. `said` is all the user's words, in the context and query."""

    def __init__(
        self,
        start: WorldState,
        past: History,
        said: Iterable[str],
        catalogue: Mapping[str, ObjectKind],
    ) -> None:
        self._pieces = start.receptacles
        kinds = {thing.kind for thing in (past.objects | start.object_named).values()}
        self.vocabulary = HouseVocabulary(
            {
                "object": {*kinds, *catalogue},
                "piece": {FLOOR, GRIPPER, *(piece.kind for piece in self._pieces)},
                "room": {start.room, *(piece.room for piece in self._pieces)},
                "color": COLORS,
                "group": {*(past.rules or ()), *(kind.group for kind in catalogue.values())},
            }
        )
        # Longest first, as one utterance may hold another.
        self._spellings = {
            spelling: text
            for text in sorted(set(said), key=lambda text: (-len(text), text))
            for spelling in (fold(quote(text)[1:-1]), fold(json.dumps(text)[1:-1]), fold(text))
        }

    def read(self, lines: Iterable[str]) -> list[Note]:
        return [note for line in lines for note in self._line(line)]

    def _line(self, line: str) -> Iterator[Note]:
        stamp, ending = _STAMP.match(line), _VIEWPOINT.search(line)
        status, change = stamp and stamp["status"], ending and ending["change"]
        is_outdated = status not in (None, "current") or bool(change)
        text = line[stamp.end() if stamp else 0 : ending.start() if ending else None]
        shape = [token.sort or token.text for token in self.vocabulary.tokens(text)]
        if shape in (["room"], [UNLABELLED]):
            yield Note(line, "caption", ())  # Of a picture that a text-only planner did not get.
            return
        text, rules = _without_rules(text)
        notes = [self._rule(line, rule) for rule in rules]
        text = fold(text)
        quoted: list[str] = []
        for spelling, utterance in self._spellings.items():
            if spelling in text:
                text = text.replace(spelling, f" {_QUOTE}{len(quoted)}x . ")
                quoted.append(utterance)
        for part in text.split(" | "):
            sentences = re.split(r"\.(?!\d)", part)
            found = [note for s in sentences for note in self._sentence(line, s, quoted)]
            # "It is on the desk. Not any more."
            is_sure = all(note.form != "unread" for note in found)
            notes += found if is_sure else [replace(note, form="unread") for note in found]
        yield from (replace(n, is_outdated=n.is_outdated or is_outdated) for n in notes)

    def _sentence(self, line: str, text: str, quoted: Sequence[str]) -> Iterator[Note]:
        marks = {f"{_QUOTE}{index}x": utterance for index, utterance in enumerate(quoted)}
        utterance = next((marks[mark] for mark in marks if mark in text), None)
        text = re.sub(rf"{_QUOTE}\d+x", "", text) if utterance else text
        text = _STILL_THERE.sub("saw", text).replace(f" in the {UNLABELLED}", "")
        tokens = tuple(self.vocabulary.tokens(text))
        other = {token.text for token in tokens if not token.sort}
        if utterance:
            is_plain = {token.text for token in tokens} <= words.QUOTING
            spoken = tuple(self.vocabulary.tokens(utterance))
            yield Note(line, "quote", spoken) if is_plain else Note(line, "unread", tokens + spoken)
            return
        is_order = bool(other & {"put", "pick"}) and not other & words.SUBJECTS
        unknown = other - words.STATIC - words.PUT - words.TAKEN - words.DOINGS
        if unknown or is_order or of_sort(tokens, "group"):
            yield Note(line, "unread", tokens)
        elif not other & words.DOINGS and (place := self._place(tokens)):
            yield Note(line, "record", tokens, *place, is_outdated=bool(other & words.TAKEN))
        elif any(token.sort for token in tokens):
            yield Note(line, "event", tokens)

    def _place(self, tokens: Sequence[Token]) -> tuple[frozenset[str], frozenset[str]] | None:
        """The receptacles and rooms that fit. None unless the tokens name one real place."""
        kinds, rooms = set(of_sort(tokens, "piece")), frozenset(of_sort(tokens, "room"))
        ids = {text for text in of_sort(tokens, "id") if text.startswith("r")}
        if max(len(kinds), len(rooms), len(ids)) != 1:
            return None
        if not ids and kinds <= {FLOOR, GRIPPER}:
            return frozenset(kinds), rooms
        fitting = [
            piece
            for piece in self._pieces
            if kinds <= {piece.kind} and rooms <= {piece.room} and ids <= {piece.id}
        ]
        names, rooms = frozenset(p.name for p in fitting), frozenset(p.room for p in fitting)
        return (names, rooms) if fitting else None

    def _rule(self, line: str, text: str) -> Note:
        """Parse a rule: groups with a place each, or one place with one word that forbids it."""
        tokens = tuple(self.vocabulary.tokens(text))
        other = [token.text for token in tokens if not token.sort]
        sorts = [token.sort for token in tokens if token.sort and token.sort != "room"]
        denials = [word for word in other if word not in words.RULING]
        is_steps = not denials and sorts and sorts == ["group", "piece"] * (len(sorts) // 2)
        is_ban = len(denials) == 1 and denials[0] in words.DENYING and sorts == ["piece"]
        return Note(line, "rule" if is_steps or is_ban else "unread", tokens, is_rule=True)


def _without_rules(text: str) -> tuple[str, list[str]]:
    """Split off the `rule_stmt` values. Each is JSON, or else the rest of the note."""
    rules = []
    while found := _RULE.search(text):
        try:
            value, end = json.JSONDecoder().raw_decode(text, found.end())
            rule = " ".join(_leaves(value))
        except (ValueError, RecursionError):
            rule = text[found.end() :].partition(" | ")[0]
            end = found.end() + len(rule)
        if not re.fullmatch(r"\W*(none|null)?\W*", rule, re.IGNORECASE):
            rules.append(rule)
        text = text[: found.start()] + text[end:]
    return text, rules


def _leaves(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.items() if isinstance(value, dict) else value:
            yield from _leaves(list(part) if isinstance(part, tuple) else part)
    elif value is not None:
        yield str(value)
