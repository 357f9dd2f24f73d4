"""Reads a prompt's text back into what it says."""

import json
import re
from dataclasses import dataclass, field

from sbench_ros.agent.baselines.reference._sentences import SAID, MemoryText, with_ids, words_of
from sbench_ros.core.dialogue import Skill

_ITEM = re.compile(
    r"- (?P<id>\w+): (?P<color>\S+) (?P<kind>[^,]+)"
    r"(?:, (?:(?P<door>open|closed)|(?P<relation>on|in) the (?P<under>.+?)(?: (?P<at>r\w{6}))?))?"
)
_POINTED = re.compile(r"The user pointed at (?P<id>\w+): (?P<color>\S+) (?P<kind>.+)")
_ASKED_IN = re.compile(r"The request was made in the (.+?)\.(?: |$)")
_SKILL = re.compile(r"(?:Last skill|The robot commanded): (\w+)\(([^,)]*)(?:, ([^)]*))?\)")
_FACT = re.compile(
    r"I (?P<verb>saw|put|picked up|dropped|failed to grasp) the (?P<color>\S+) (?P<kind>[^(]+) "
    r"\((?P<id>o\w+)\) (?P<relation>on|in) the (?P<under>[^(]+?)(?: \((?P<at>r\w+)\))? "
    r"in the (?P<room>.+)\."
)
_FURNITURE = re.compile(
    r"I (?P<verb>saw|opened|closed) the (?P<kind>[^(]+) \((?P<id>r\w+)\)(?:, (?P<door>\w+),)? "
    r"in the (?P<room>.+)\."
)


@dataclass(frozen=True)
class Furniture:
    id: str
    kind: str
    room: str
    door: str = ""


@dataclass(frozen=True)
class ObjectFact:
    """An object at a place. `under` is a receptacle's kind, the floor or the gripper."""

    id: str
    color: str
    kind: str
    verb: str = "saw"
    relation: str = ""
    under: str = ""
    at: str = ""
    room: str = ""

    @property
    def is_held(self) -> bool:
        return self.under == "gripper" or self.verb == "picked up"


@dataclass
class ParsedView:
    room: str = ""
    holding: bool = False
    furniture: list[Furniture] = field(default_factory=list)
    objects: list[ObjectFact] = field(default_factory=list)


@dataclass
class ParsedMemory:
    """What a memory says. `events` has the user's words and object facts, in written order."""

    is_empty: bool = True
    events: list[str | ObjectFact] = field(default_factory=list)
    furniture: dict[str, Furniture] = field(default_factory=dict)
    first_doors: dict[str, str] = field(default_factory=dict)

    @property
    def told(self) -> list[str]:
        return [event for event in self.events if isinstance(event, str)]

    @property
    def facts(self) -> list[ObjectFact]:
        return [event for event in self.events if isinstance(event, ObjectFact)]

    @property
    def latest(self) -> dict[str, ObjectFact]:
        return {fact.id: fact for fact in self.facts}

    def recall(self, sentence: str) -> None:
        if sentence.startswith(SAID):
            self.events.append(words_of(sentence))
        elif found := _FACT.fullmatch(sentence):
            fact = ObjectFact(**found.groupdict(""))
            self.events.append(fact)
            if fact.at:
                self.furniture.setdefault(fact.at, Furniture(fact.at, fact.under, fact.room))
        elif found := _FURNITURE.fullmatch(sentence):
            door = {"opened": "open", "closed": "closed"}.get(found["verb"]) or found["door"] or ""
            self.furniture[found["id"]] = Furniture(found["id"], found["kind"], found["room"], door)
            if door:
                self.first_doors.setdefault(found["id"], door)


@dataclass
class ParsedPrompt:
    rooms: list[str] = field(default_factory=list)
    receptacle_kinds: list[str] = field(default_factory=list)
    memory: ParsedMemory = field(default_factory=ParsedMemory)
    words: list[str] = field(default_factory=list)
    pointed: ObjectFact | None = None
    asked_in: str = ""
    skill: Skill = field(default_factory=Skill)
    views: list[ParsedView] = field(default_factory=list)
    page: MemoryText = field(default_factory=MemoryText)


def read_prompt(text: str) -> ParsedPrompt:
    """Parse a prompt, skipping lines that do not fit: a plug-in arm may write anything."""
    prompt, page = ParsedPrompt(), MemoryText()
    lines = text.split("\n")
    shown = _shown_by_the_arm(lines)
    for number, line in enumerate(lines):
        if page.take(line) or number in shown:
            continue
        label, _, rest = line.partition(": ")
        if label == "Rooms":
            prompt.rooms = _names(rest)
        elif label == "Kinds of receptacle":
            prompt.receptacle_kinds = _names(rest)
        elif line.startswith(SAID):
            prompt.words.append(words_of(line))
        elif found := _POINTED.fullmatch(line):
            prompt.pointed = ObjectFact(**found.groupdict())
        elif found := _ASKED_IN.match(line):
            prompt.asked_in = found[1]
        elif found := _SKILL.match(line):
            prompt.skill = Skill(*found.groups(""))
        elif label == "Room":
            prompt.views.append(ParsedView(rest))
        elif label == "Gripper" and prompt.views:
            prompt.views[-1].holding = rest != "empty"
        elif prompt.views and (found := _ITEM.fullmatch(line)):
            _notice(prompt.views[-1], found.groupdict(""))
    _remember(prompt, page)
    return prompt


def _shown_by_the_arm(lines: list[str]) -> range:
    """The memory's lines in a planner's prompt, which must not pass for request or view."""
    if "## Memory" not in lines or "## Request" not in lines:
        return range(0)
    return range(lines.index("## Memory"), len(lines) - lines[::-1].index("## Request"))


def _names(text: str) -> list[str]:
    try:
        names = json.loads(text)
    except ValueError:
        return []
    return [str(name) for name in names] if isinstance(names, list) else []


def _remember(prompt: ParsedPrompt, page: MemoryText) -> None:
    ids: dict[str, str] = {}
    for view in prompt.views:
        ids |= {f"{piece.kind} in the {piece.room}": piece.id for piece in view.furniture}
        ids |= {f"{thing.color} {thing.kind}": thing.id for thing in view.objects}
    prompt.page, prompt.memory.is_empty = page, page.is_empty
    for sentence in page.sentences:
        prompt.memory.recall(with_ids(sentence, ids))


def _notice(view: ParsedView, item: dict[str, str]) -> None:
    door = item.pop("door")
    if item["id"].startswith("r"):
        view.furniture.append(Furniture(item["id"], item["kind"], view.room, door))
    else:
        view.objects.append(ObjectFact(**item, room=view.room))
