import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.core.model import ModelReply
from sbench_ros.memory.arm import Experience
from sbench_ros.memory.arms.notes_rewrite import NotesRewrite
from sbench_ros.memory.kit import ArmKit
from support.chat_server import call

TWELVE = [f"note {number}" for number in range(12)]


class Scripted:
    def __init__(self, replies):
        self.replies, self.requests = list(replies), []

    def complete(self, request):
        self.requests.append(request)
        return ModelReply(call("MemoryWrite", notes=self.replies.pop(0)))


def written(*replies):
    """Write until the replies are used up."""
    model = Scripted(replies)
    caller = ToolCaller(model, lambda event: None)
    arm = NotesRewrite(ArmKit(lambda *asked: caller.call_with_retry("writer", *asked), False, 0))
    for stamp in range(1, len(replies) + 1):
        if model.replies:
            arm.write(Experience(stamp))
    return arm, model.requests


def test_the_list_is_replaced_and_a_kept_note_keeps_its_stamp():
    arm, requests = written(["a", "b", "c"], ["new", "[t=1] c", " a ", "a"])
    assert "[t=1] a\n[t=1] b\n[t=1] c" in requests[1].text
    assert list(arm.read()) == ["[t=2] new", "[t=1] c", "[t=1] a", "[t=2] a"]


@pytest.mark.parametrize("note", ["[t=1] b", "[t=9][t=1] b", "- [T = 1] b", "\n[t=1]\nb"])
def test_a_stamp_that_the_model_gives_is_ignored(note):
    assert list(written(["a"], [note])[0].read()) == ["[t=2] b"]


def test_too_many_notes_are_an_invalid_reply_and_the_model_is_told():
    arm, requests = written([*TWELVE, "more"], TWELVE)
    assert "13 notes are too many" in requests[1].text
    assert len(arm.read()) == 12
    assert "maxItems" not in json.dumps(requests[0].tools[0].parameters)


def test_two_invalid_replies_leave_the_list_as_it_was():
    arm, _ = written(["a"], [*TWELVE, "more"], [*TWELVE, "more"])
    assert list(arm.read()) == ["[t=1] a"]


@given(st.lists(st.text(st.characters(exclude_categories=())), max_size=4))
def test_any_notes_repeated_as_shown_stay_as_they_are_and_survive_a_reload(notes):
    shown = written(notes)[0].read()
    arm, _ = written(notes, list(shown))
    copy, _ = written()
    copy.load(arm.save())
    assert copy.read() == arm.read() == shown
    assert all(line.startswith("[t=1] ") for line in shown)
