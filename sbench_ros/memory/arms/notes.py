"""The agent appends its own notes, with one model call after each subgoal."""

from pydantic import Field

from sbench_ros.core.templates import render
from sbench_ros.core.tool import Tool
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.lines_arm import LinesArm
from sbench_ros.memory.views import experience_parts


class AppendNotes(Tool):
    """Append notes to your memory."""

    shown_name = "MemoryWrite"

    notes: list[str] = Field(description="New notes, one fact each. Empty if nothing is new.")


class Notes(LinesArm):
    file_name = "notes.txt"

    def write(self, experience: Experience) -> None:
        head = render("memory/prompts/notes.j2", notes=self.lines, event=experience)
        parts = [head, *experience_parts(experience, images=self.kit.takes_images)]
        call = self.kit.writer(render("memory/prompts/notes_system.j2"), parts, AppendNotes)
        self.append(experience.stamp, call.notes if call else ())
