"""The little English that the reference agent understands."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from sbench_ros.agent._reference._reading import Fact

_TOWARDS = re.compile(r"\b(?:on|onto|in|into|inside|to)\s+(?:the|a|my)?\s*$")
_FETCHING = re.compile(r"\s*(?:please )?(?:pick up|fetch|find|get|grab|bring)\b")
_NEGATED = re.compile(r"\b(?:not|never|don't)\b")


@dataclass(frozen=True)
class Order:
    """A sentence about objects: which ones, from where, and to where."""

    verb: str  # put, hold, open or close.
    kinds: frozenset[str]
    groups: frozenset[str]
    source: str
    destination: str
    text: str

    @property
    def is_single(self) -> bool:
        """Whether it is about one object."""
        named = [kind for kind in self.kinds if re.search(rf"\b{re.escape(kind)}\b", self.text)]
        return len(named) == len(self.kinds) == 1 and not self.groups

    def covers(self, thing: Fact) -> bool:
        if not self.kinds and not self.groups:
            return bool(self.source)
        coloured = re.findall(rf"\b(\w+) {re.escape(thing.kind)}", self.text)
        colours = set(coloured) & set(_lexicon()["colors"])
        by_kind = thing.kind in self.kinds and (not colours or thing.color in colours)
        return by_kind or group_of(thing.kind) in self.groups


def group_of(kind: str) -> str:
    """A kind that the lexicon lacks is a group by itself."""
    return _groups().get(kind, kind)


@cache
def understand(sentence: str, receptacle_kinds: tuple[str, ...], kinds: frozenset[str]) -> Order:
    """`kinds` are those of the objects that the agent has met, which the lexicon may lack."""
    text = sentence.lower().replace("_", " ")
    lexicon = _lexicon()
    meanings = {word: ("kind", word) for word in (*_groups(), *kinds)}
    for group, entry in lexicon["groups"].items():
        meanings |= dict.fromkeys(entry["called"], ("group", group))
    for kind in receptacle_kinds:
        meanings |= dict.fromkeys((kind, *lexicon["receptacles"].get(kind, ())), ("place", kind))

    named: dict[str, set[str]] = {"kind": set(), "group": set()}
    places = []
    spellings = {form: word for word in meanings for form in _forms(word)}
    pattern = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    for found in re.finditer(rf"\b(?:{pattern})\b", text):
        sort, meaning = meanings[spellings[found[0]]]
        if sort == "place":
            towards = _TOWARDS.search(text[: found.start()]) and "away" not in text[found.end() :]
            places.append((meaning, bool(towards)))
        else:
            named[sort].add(meaning)

    door = re.match(r"\s*(?:please )?(open|close)\b", text)
    verb = door[1] if door else "hold" if _FETCHING.match(text) and len(places) < 2 else "put"
    has_goal = verb == "put" and places and places[-1][1] and not _NEGATED.search(text)
    destination = places.pop()[0] if has_goal else ""
    source = places[0][0] if places else ""
    return Order(
        verb, frozenset(named["kind"]), frozenset(named["group"]), source, destination, text
    )


def _forms(word: str) -> Iterable[str]:
    return word, f"{word}s", f"{word}es", re.sub("fe?$", "ves", word), re.sub("y$", "ies", word)


@cache
def _groups() -> dict[str, str]:
    groups = _lexicon()["groups"]
    return {member: group for group, entry in groups.items() for member in entry["members"]}


@cache
def _lexicon() -> Any:
    return yaml.safe_load(files(__package__).joinpath("lexicon.yaml").read_text("utf-8"))
