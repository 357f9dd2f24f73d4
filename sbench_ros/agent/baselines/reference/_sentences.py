"""Finds the reference agent's sentences in a prompt, in whichever form an arm shows them."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from sbench_ros.memory.arms.sectioned.entry import CURRENT, unescape

SAID = "The user said: "
JOINT = " | "  # Between the sentences of one note.

_LIMIT = re.compile(r"Rewrite the whole list, in (\d+) notes at most\.")
_ENTRY = re.compile(r"- \[imp:\S+ ts:(\S+) st:(\w+)\] (.*)")
_NUMBERED = re.compile(r"#(\d+) (.*)", re.DOTALL)
_HIDDEN = re.compile(r"_\(\d+ .* hidden ")
_SENTENCE = re.compile(rf'(?:{SAID}"(?:[^"\\]|\\.)*")?.*?(?=(?<=[."]){re.escape(JOINT)}|$)')
_BARE_FACT = re.compile(
    r"(I (?:saw|put|picked up|dropped) the )([^(]+?)( (?:on|in) the )([^(]+?)( in the [^(]+)\."
)
_BARE_FURNITURE = re.compile(r"I saw the ([^(,]+?)(, \w+,)?( in the [^(]+)\.")


@dataclass(frozen=True, order=True)
class SectionedEntry:
    """An entry of MEMORY.md. Its number keeps the order of writing across the sections."""

    timestamp: str
    number: int
    sentence: str
    content: str
    is_current: bool


@dataclass
class MemoryText:
    """The memory as the prompt has it: notes, or the entries of MEMORY.md."""

    notes: list[str] = field(default_factory=list)
    entries: list[SectionedEntry] = field(default_factory=list)
    is_sectioned: bool = False
    hides_entries: bool = False
    most_notes: int = 0  # If the whole list is to be rewritten.

    @property
    def is_empty(self) -> bool:
        return not (self.notes or self.entries or self.hides_entries)

    @property
    def sentences(self) -> list[str]:
        noted = [sentence for note in self.notes for sentence in sentences_of(note)]
        return noted + [entry.sentence for entry in sorted(self.entries)]

    def take(self, line: str) -> bool:
        """Read a line of the prompt, and return whether it belongs to the memory."""
        if line.startswith("[t="):
            self.notes.append(line.partition("] ")[2])
        elif found := _ENTRY.fullmatch(line):
            timestamp, status, content = found.groups()
            content = unescape(content)
            numbered = _NUMBERED.fullmatch(content)
            number, text = (int(numbered[1]), numbered[2]) if numbered else (0, content)
            self.entries.append(SectionedEntry(timestamp, number, text, content, status == CURRENT))
        elif line == "## MEMORY":
            self.is_sectioned = True
        elif _HIDDEN.match(line):
            self.hides_entries = True
        elif found := _LIMIT.fullmatch(line):
            self.most_notes = int(found[1])
        else:
            return False
        return True


def words_of(sentence: str) -> str:
    """What the user said, from a sentence that starts with `SAID`."""
    quoted = sentence.removeprefix(SAID)
    try:
        return str(json.loads(quoted))
    except ValueError:
        return quoted


def with_ids(sentence: str, ids: Mapping[str, str]) -> str:
    """Put ids back into a sentence that has lost them.

    Each is that of a thing in view with the same name, or else is made from the name. Things of one
    name then count as one.
    """

    def id_of(letter: str, name: str) -> str:
        return ids.get(name) or letter + hashlib.sha256(name.encode()).hexdigest()[:6]

    if found := _BARE_FACT.fullmatch(sentence):
        start, thing, relation, under, room = found.groups()
        at = "" if under == "floor" else f" ({id_of('r', under + room)})"
        return f"{start}{thing} ({id_of('o', thing)}){relation}{under}{at}{room}."
    if found := _BARE_FURNITURE.fullmatch(sentence):
        kind, door, room = found.groups("")
        return f"I saw the {kind} ({id_of('r', kind + room)}){door}{room}."
    return sentence


def sentences_of(note: str) -> list[str]:
    """Split a note into sentences, but not inside the user's words."""
    if JOINT not in note:
        return [note]
    sentences, start = [], 0
    while start < len(note) and (found := _SENTENCE.match(note, start)):
        sentences.append(found[0])
        start = found.end() + len(JOINT)
    return sentences
