"""How observations are shown to the judge, and to the writer of every arm."""

from collections.abc import Sequence

from sbench_ros.core.model import Part, Picture
from sbench_ros.core.perception import Observation
from sbench_ros.core.templates import render


def view_parts(observations: Sequence[Observation], *, images: bool) -> list[Part]:
    parts: list[Part] = []
    for view, observation in enumerate(observations, 1):
        parts.append(render("memory/prompts/view.j2", view=view, observation=observation))
        if images:
            parts += [Picture(f"View {view}, {f.camera}", f.jpeg) for f in observation.frames]
    return parts
