import io
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.model import Picture
from sbench_ros.core.perception import CLOSE_UP, Frame, LogEntry, Observation, Pose
from sbench_ros.core.plugins import load_plugin
from sbench_ros.core.templates import render
from sbench_ros.memory.arm import Experience, Utterance
from sbench_ros.memory.kit import ArmKit

WRITING = ["notes", "notes-rewrite", "sectioned"]


def seen(room, colour):
    jpeg = io.BytesIO()
    Image.new("RGB", (64, 36), colour).save(jpeg, "JPEG")
    frames = (Frame("exo_camera", jpeg.getvalue()), Frame("wrist_camera", b"unused"))
    return Observation(0, 1, False, room, (), Pose(), False, frames)


def build(name, notes=("a note",), images=True, asked=None):
    def writer(system, parts, tool):
        if asked is not None:
            asked.append(parts)
        if "operations" in tool.model_fields:
            return tool(operations=[{"op": "add", "section": "lessons", "content": notes[0]}])
        return None if notes is None else tool(notes=notes)

    return load_plugin("arms", name)(ArmKit(writer, takes_images=images, frame_budget=3))


def reloaded(arm, name):
    fresh = build(name)
    fresh.load(arm.save())
    return fresh


@pytest.mark.parametrize("name", [*WRITING, "blind", "frames", "textlog-oracle", "full-oracle"])
def test_a_saved_memory_goes_on_as_the_original_does(name):
    log = (LogEntry(1, ("I went to the hall.",), ("I saw the red mug (o1) in the hall.",)),)
    arm = build(name)
    arm.write(Experience(1, (Utterance("안녕"),), observations=(seen("hall", "red"),), log=log))
    copy = reloaded(arm, name)
    for each in (arm, copy):
        each.write(Experience(2, observations=(seen("den", "blue"),), log=log))
    assert list(copy.read()) == list(arm.read())
    assert bool(arm.read()) == (name != "blind")


@given(st.lists(st.text(), max_size=4))
def test_any_note_is_one_stamped_line_and_survives_a_reload(notes):
    arm = build("notes", notes)
    arm.write(Experience(7))
    assert list(arm.read()) == [f"[t=7] {' '.join(n.split())}" for n in notes if n.split()]
    assert reloaded(arm, "notes").read() == arm.read()


@pytest.mark.parametrize("images", [True, False])
def test_the_writer_is_shown_its_notes_and_every_frame_of_the_subgoal(images):
    asked = []
    arm = build("notes", images=images, asked=asked)
    arm.write(Experience(1))
    arm.write(Experience(2, observations=(seen("hall", "red"), seen("den", "blue"))))
    assert "[t=1] a note" in asked[1][0]
    assert sum(isinstance(part, Picture) for part in asked[1]) == 4 * images


def test_a_writer_that_gives_no_valid_reply_adds_nothing():
    arm = build("notes", notes=None)
    arm.write(Experience(1))
    assert not arm.read()


def test_frames_forgets_the_older_of_the_two_most_alike():
    arm = build("frames")
    for stamp, colour in enumerate(["red", "blue", "green", "navy"], 1):
        arm.write(Experience(stamp, observations=(seen(colour, colour),)))
    assert [part.caption for part in arm.read()] == ["[t=1] red", "[t=3] green", "[t=4] navy"]


def test_the_full_oracle_logs_a_thing_again_only_when_it_has_changed():
    here, there = (
        "I saw the red mug (o1) on the desk (r1).",
        "I saw the red mug (o1) on the bed (r2).",
    )
    arm, text_only = build("full-oracle"), build("textlog-oracle")
    for stamp, sighting in enumerate([here, here, there, here], 1):
        for each in (arm, text_only):
            each.write(Experience(stamp, log=(LogEntry(stamp, (), (sighting,)),)))
    assert list(arm.read()) == [f"[t=1] {here}", f"[t=3] {there}", f"[t=4] {here}"]
    assert not text_only.read()


@pytest.mark.parametrize("name", WRITING)
def test_the_writer_is_offered_rule_stmt_and_shown_the_house_rules(name):
    systems = []
    kit = ArmKit(lambda system, parts, tool: systems.append(system), False, frame_budget=3)
    load_plugin("arms", name)(kit).write(Experience(1))
    (system,) = systems
    assert "`rule_stmt: `" in system
    assert render("core/prompts/house_rules.j2") in system


@pytest.mark.parametrize("name", WRITING)
@pytest.mark.parametrize(
    ("skill", "labels"),
    [
        (Skill("navigate", "den"), ["at a stop before the skill", "in passing", "at a stop after the skill"]),
        (None, ["at a stop", "in passing", "at a stop"]),
    ],
)  # fmt: skip
def test_the_views_of_a_skill_are_labelled_before_and_after(name, skill, labels):
    asked, stop = [], seen("hall", "red")
    views = (stop, replace(stop, passing=True), stop)
    build(name, images=False, asked=asked).write(Experience(1, skill=skill, observations=views))
    assert re.findall(r"^## View \d, (.+)$", "\n".join(asked[0]), re.MULTILINE) == labels


def test_frames_keeps_the_close_ups():
    view = seen("hall", "red")
    close_up = Frame(CLOSE_UP, seen("hall", "blue").frames[0].jpeg)
    arm = build("frames")
    arm.write(Experience(1, observations=(replace(view, frames=(*view.frames, close_up)),)))
    kept = [part.jpeg for part in reloaded(arm, "frames").read() if isinstance(part, Picture)]
    assert kept == [view.frames[0].jpeg, close_up.jpeg]
