"""How observations are shown to the judge, and to the writer of every arm."""

from collections.abc import Sequence

from sbench_ros.core.model import Part, Picture
from sbench_ros.core.perception import Observation
from sbench_ros.core.templates import render
from sbench_ros.memory.arm import Experience


def view_parts(observations: Sequence[Observation], *, images: bool, of_skill: bool) -> list[Part]:
    """With `of_skill`, the last view is labelled as after a skill, and earlier stops as before."""
    parts: list[Part] = []
    for view, observation in enumerate(observations, 1):
        when = ("after" if view == len(observations) else "before") if of_skill else ""
        parts.append(
            render("memory/prompts/view.j2", view=view, observation=observation, when=when)
        )
        if images:
            parts += [Picture(f"View {view}, {f.camera}", f.jpeg) for f in observation.frames]
    return parts


def experience_parts(experience: Experience, *, images: bool) -> list[Part]:
    return view_parts(experience.observations, images=images, of_skill=bool(experience.skill))
