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


def experience_parts(experiences: Sequence[Experience], *, images: bool) -> list[Part]:
    """For each in turn: what was heard and commanded, and the views."""
    parts: list[Part] = []
    for event in experiences:
        parts.append("\n" + render("memory/prompts/event.j2", event=event))
        parts += view_parts(event.observations, images=images, of_skill=bool(event.skill))
    return parts
