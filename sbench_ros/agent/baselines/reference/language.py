"""The little English that the reference agent understands."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

from sbench_ros.agent.baselines.reference.prompt_reader import Furniture, ObjectFact
from sbench_ros.core.name_matching import plurals

_OWN_PLACE = r"\b(where|(place|spot)( that| which)?) you (\w+ )?(chose|picked|left|put)\b"
# In the order in which they are tried.
_INTENTS = {
    "resume": r"\b(finish|carry on|go on with|resume|continue|left off|unfinished)\b",
    "usual": r"\b(usual|as always|we always|routine)\b",
    "back": r"\b(where (it|they) (was|were|started|began)|as (it|they) (was|were)|restore|undo"
    rf"|(original|old|very first) (place|spot))\b|\bput (everything|it all) back\b|{_OWN_PLACE}",
    "door": r"^\W*(please )?(open|close|shut)\b",
    "hold": r"\b(pick up|fetch|find|grab|bring|(?<!to )get|go and take)\b",
}
_TOWARDS = re.compile(r"\b(?:on|onto|in|into|inside|to|or)\s+(?:(?:the|a|my)\s+)?$")
_LYING = re.compile(r"\b(what is|what lies|whatever is|everything|things) (on|in) the $")
_AFTER_OR = re.compile(r"\bor\b( \w+){0,2} $")
_AFTER_COMMA = re.compile(r",( \w+){0,2} $")
_NEGATED = re.compile(r"\b(not|never|don't)\b")
_ELSEWHERE = re.compile(r"\b(away|where (it|they) (belongs?|goes|go))\b")
_TAKING_OFF = re.compile(r"\b(off|out of the way)\b")
_OWN_DEED = re.compile(rf"\byou (\w+ )?(moved|carried|put|took)\b|{_OWN_PLACE}")
_SPEAKERS_DEED = re.compile(
    r"\b(i|we)( will|'ll| shall| had better| am going to| are going to| have used)\b(?! need)"
)
_USING = re.compile(r"\b(use|used|using|borrow|borrowed)\b")
_ALL_BACK = re.compile(
    r"\b(is|are) (\w+ )?back (where|(in|at) (its|their) (first|original|old) places?)\b"
)
_WORK = r"(?:job|task|chore|errand|round|routine)"
_NAME = re.compile(
    rf"\b{_WORK} for (?:the|my|our) (\w+)"
    rf"|\b(?:the|my|our) (?:usual )?(?!(?:usual|whole|same|last|first)\b)(\w+) {_WORK}\b"
)


@dataclass(frozen=True)
class Destination:
    """A kind of receptacle; perhaps in one room, or one receptacle. It was seen `near` a room."""

    kind: str
    room: str = ""
    id: str = ""
    near: str = ""

    def fits(self, piece: Furniture) -> bool:
        is_this_one = self.room in ("", piece.room) and self.id in ("", piece.id)
        return piece.kind == self.kind and is_this_one

    def holds(self, thing: ObjectFact) -> bool:
        return not thing.is_held and self.fits(Furniture(thing.at, thing.under, thing.room))


@dataclass
class MoveClause:
    """A clause about objects: which ones, from where, and to where. Several goals are a choice."""

    kinds: dict[str, str] = field(default_factory=dict)  # With the colour, if one is named.
    groups: set[str] = field(default_factory=set)
    is_plural: bool = False
    source: Destination | None = None
    room: str = ""
    goals: list[Destination] = field(default_factory=list)

    @property
    def names_objects(self) -> bool:
        return bool(self.kinds or self.groups)

    @property
    def is_single(self) -> bool:
        return len(self.kinds) == 1 and not self.groups and not self.is_plural

    def covers(self, thing: ObjectFact) -> bool:
        by_kind = self.kinds.get(thing.kind) in ("", thing.color)
        return by_kind or group_of(thing.kind) in self.groups


_IT = (MoveClause(),)  # The clause of a sentence that names nothing.


@dataclass(frozen=True)
class Meaning:
    """A parsed utterance, with at least one order."""

    intent: str  # resume, usual, back, door, hold or put.
    orders: tuple[MoveClause, ...]
    text: str
    name: str = ""  # What the user calls a job or a routine.
    is_of_own_deed: bool = False  # It picks out an object or a place by what the robot did.
    uses: tuple[MoveClause, ...] = ()  # What the speaker takes in order to use it.
    removes: tuple[MoveClause, ...] = ()  # What the speaker moves elsewhere, with no such reason.

    def says_is_back(self, thing: ObjectFact) -> bool:
        """Whether it says that an object is back in its first place."""
        is_meant = any(order.covers(thing) or not order.names_objects for order in self.orders)
        return is_meant and bool(_ALL_BACK.search(self.text))


@dataclass(frozen=True)
class Vocabulary:
    """The words of one house. `kinds` are the objects met so far, which the lexicon may lack."""

    rooms: tuple[str, ...]
    receptacles: tuple[str, ...]
    kinds: frozenset[str]


def group_of(kind: str) -> str:
    """The group of a kind. One that the lexicon lacks is a group by itself."""
    return _groups().get(kind, kind)


@lru_cache(maxsize=1024)
def understand(utterance: str, vocabulary: Vocabulary) -> Meaning:
    text = utterance.lower().replace("_", " ")
    sentences = re.split(r"[.!?;]\s", text)
    # What the speakers say that they will do themselves is no order.
    deeds = [sentence for sentence in sentences if _SPEAKERS_DEED.search(sentence)]
    orders = tuple(o for s in sentences if s not in deeds for o in _orders(s, vocabulary))
    uses = tuple(o for s in deeds if _USING.search(s) for o in _orders(s, vocabulary) or _IT)
    removes = tuple(o for s in deeds if not uses for o in _orders(s, vocabulary) if o.goals)
    intent = next((name for name, sign in _INTENTS.items() if re.search(sign, text)), "put")
    if intent in ("hold", "back") and any(order.goals for order in orders):
        intent = "hold" if re.search(r"\b(pick up|find)\b", text) and " and " not in text else "put"
    if intent == "hold" and _TAKING_OFF.search(text):
        intent = "put"
    name = next(("".join(groups) for groups in _NAME.findall(text)), "")
    return Meaning(intent, orders or _IT, text, name, bool(_OWN_DEED.search(text)), uses, removes)


def _orders(sentence: str, vocabulary: Vocabulary) -> list[MoveClause]:
    """Parse a sentence into clauses. A new one begins where an object is named after a goal."""
    pattern, meanings = _words(vocabulary)
    orders = [MoveClause()]
    for found in pattern.finditer(sentence):
        (sort, meaning), before, order = meanings[found[0]], sentence[: found.start()], orders[-1]
        if sort == "place":
            has_goal = not (_NEGATED.search(before) or _ELSEWHERE.search(sentence, found.end()))
            is_option = _AFTER_OR.search(before) or (
                _AFTER_COMMA.search(before) and " or " in sentence[found.end() :]
            )
            place = Destination(meaning)
            _add_place(order, place, before, has_goal=has_goal, is_option=bool(is_option))
        elif sort == "room":
            _add_room(order, meaning)
        else:
            if order.goals:
                orders.append(order := MoveClause())
            if sort == "group":
                order.groups.add(meaning)
            else:
                color = before.split()[-1] if before.strip() else ""
                order.kinds[meaning] = color if color in _lexicon()["colors"] else ""
                order.is_plural |= found[0] != meaning
    return [order for order in orders if order != MoveClause()]


def _add_place(
    order: MoveClause, place: Destination, before: str, *, has_goal: bool, is_option: bool
) -> None:
    follows_goal = is_option and order.goals
    towards = has_goal and (follows_goal or _TOWARDS.search(before)) and not _LYING.search(before)
    if not towards:
        order.source = order.source or place
    elif order.goals and not is_option:
        # "The apple on the counter, on the desk": the first was where it is.
        order.source, order.goals = order.goals[0], [place]
    else:
        order.goals.append(place)


def _add_room(order: MoveClause, room: str) -> None:
    if order.goals:
        order.goals[-1] = Destination(order.goals[-1].kind, room)
    elif order.source:
        order.source = Destination(order.source.kind, room)
    else:
        order.room = room


@lru_cache(maxsize=16)
def _words(vocabulary: Vocabulary) -> tuple[re.Pattern[str], dict[str, tuple[str, str]]]:
    lexicon = _lexicon()
    meanings = {word: ("kind", word) for word in (*_groups(), *vocabulary.kinds)}
    for group, entry in lexicon["groups"].items():
        meanings |= dict.fromkeys(entry["called"], ("group", group))
    for kind in vocabulary.receptacles:
        meanings |= dict.fromkeys(lexicon["receptacles"].get(kind, ()), ("place", kind))
    meanings |= {kind: ("place", kind) for kind in vocabulary.receptacles}
    forms = {form: meaning for word, meaning in meanings.items() for form in plurals(word)}
    forms |= meanings | {room: ("room", room) for room in vocabulary.rooms}
    pattern = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return re.compile(rf"\b(?:{pattern})\b"), forms


@cache
def _groups() -> dict[str, str]:
    groups = _lexicon()["groups"]
    return {member: group for group, entry in groups.items() for member in entry["members"]}


@cache
def _lexicon() -> Any:
    return yaml.safe_load(files(__package__).joinpath("lexicon.yaml").read_text("utf-8"))
