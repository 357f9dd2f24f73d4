"""The agent rewrites its whole list of notes, with one model call after each subgoal."""

import re
from collections.abc import Sequence

from pydantic import Field, field_validator

from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.lines_arm import LinesArm, one_line
from sbench_ros.memory.views import experience_parts
from sbench_ros.memory.writer_arm import WriterArm, WriterOptions

MOST_NOTES = 12
MOST_CHARACTERS = 3000  # Of all notes together.

_STAMPS = re.compile(r"^(?:[-*]? ?\[ ?t ?= ?\d+ ?\] ?)+", re.IGNORECASE)


class ReplaceNotes(Tool):
    """Replace all your notes."""

    shown_name = "MemoryWrite"

    notes: list[str] = Field(
        description=f"The whole list, {MOST_NOTES} notes and {MOST_CHARACTERS} characters at most. "
        "What you leave out is forgotten."
    )

    # Not `maxItems`: a server that decodes by the schema would end the list there, unnoticed.
    @field_validator("notes")
    @classmethod
    def _fits(cls, notes: list[str]) -> list[str]:
        if (count := sum(bool(_words(note)) for note in notes)) > MOST_NOTES:
            raise ValueError(f"{count} notes are too many. Merge or drop some to keep {MOST_NOTES}")
        if (length := sum(map(len, notes))) > MOST_CHARACTERS:
            raise ValueError(f"{length} characters are too many. Keep {MOST_CHARACTERS} at most")
        return notes


class NotesRewrite(WriterArm, LinesArm):
    """Rewrites its notes. An unchanged note keeps its stamp; the model's stamps are ignored."""

    Options = WriterOptions
    file_name = "notes.txt"

    def write_many(self, experiences: Sequence[Experience]) -> None:
        values = {"notes": self.lines, "left_out": 0, "most": MOST_NOTES}
        head = render("memory/prompts/notes-rewrite/notes.j2", **values)
        parts = [head, *experience_parts(experiences, images=self.kit.takes_images)]
        system = render("memory/prompts/notes-rewrite/system.j2", most=MOST_NOTES)
        if call := self.kit.writer(system, parts, ReplaceNotes):
            before, self.lines = self.lines, []
            for words in map(_words, call.notes):
                if kept := next((line for line in before if _words(line) == words), None):
                    before.remove(kept)
                    self.lines.append(kept)
                else:
                    self.append(experiences[-1].stamp, [words])


def _words(note: str) -> str:
    return _STAMPS.sub("", one_line(note))
