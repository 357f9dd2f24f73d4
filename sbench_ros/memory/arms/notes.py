"""The agent appends its own notes, with one model call after each subgoal."""

from collections.abc import Sequence

from pydantic import Field

from sbench_ros.core.templates import render
from sbench_ros.core.tokens import latest_that_fit
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.lines_arm import LinesArm
from sbench_ros.memory.views import experience_parts
from sbench_ros.memory.writer_arm import WriterArm, WriterOptions


class AppendNotes(Tool):
    """Append notes to your memory."""

    shown_name = "MemoryWrite"

    notes: list[str] = Field(description="New notes, one fact each. Empty if nothing is new.")


class Notes(WriterArm, LinesArm):
    """The writer is shown only its latest notes, so that a write's cost does not grow."""

    class Options(WriterOptions):
        window: int = Field(default=1000, ge=0)  # Tokens of notes that the writer is shown.

    only_appends = True
    file_name = "notes.txt"

    def write_many(self, experiences: Sequence[Experience]) -> None:
        latest = latest_that_fit(self.lines, self.kit.options["window"])
        left_out = len(self.lines) - len(latest)
        head = render("memory/prompts/notes.j2", notes=latest, left_out=left_out)
        parts = [head, *experience_parts(experiences, images=self.kit.takes_images)]
        call = self.kit.writer(render("memory/prompts/notes_system.j2"), parts, AppendNotes)
        self.append(experiences[-1].stamp, call.notes if call else ())
