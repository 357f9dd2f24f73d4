"""What a writer is shown of a subgoal's observations. It is the same for every arm."""

from sbench_ros.core.model import Part, Picture
from sbench_ros.core.templates import render
from sbench_ros.memory.arm import Experience


def views(experience: Experience, *, images: bool) -> list[Part]:
    parts: list[Part] = []
    for view, observation in enumerate(experience.observations, 1):
        parts.append(render("memory/prompts/view.j2", view=view, observation=observation))
        if images:
            parts += [Picture(f"View {view}, {f.camera}", f.jpeg) for f in observation.frames]
    return parts
