import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.llm.replies import InvalidReplyError, ToolCall, read_reply
from sbench_ros.core.model import ToolSpec

PLAN = ToolSpec(
    "Plan",
    "Set the plan.",
    {
        "type": "object",
        "properties": {
            "note": {"type": "string"},
            "steps": {"type": "array", "items": {"type": "string"}},
            "index": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            "room": {"type": ["string", "null"]},
        },
        "required": ["note"],
    },
)
DONE = ToolSpec("Done", "Finish.", {"type": "object", "properties": {}, "required": []})
TOOLS = (PLAN, DONE)
ARGUMENTS = {"note": "mug"}
CALL = json.dumps({"name": "Plan", "arguments": ARGUMENTS})
OTHER = json.dumps({"name": "Done", "arguments": {}})


def calling(arguments, name="Plan"):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}


def test_a_well_formed_call_needs_no_repair():
    message = calling(json.dumps(ARGUMENTS)) | {"content": OTHER}
    assert read_reply(message, TOOLS) == ToolCall("Plan", ARGUMENTS, (), 0)


@pytest.mark.parametrize(
    "thought",
    [
        "",
        "<think>Hm.</think>\n",
        f"<think>Or <tool_call>{OTHER}</tool_call>?</think>",
        "The template opened this block.</think>",
    ],
)
@pytest.mark.parametrize(
    "content",
    [
        CALL,
        f"[{CALL}]",
        f"```json\n{CALL}\n```",
        f"I will plan.\n```\n{CALL}\n```\nThat is all.",
        f"<tool_call>\n{CALL}\n</tool_call>",
        f"<tool_call>{CALL}",
        CALL.replace("arguments", "parameters"),
        f'{{"type": "function", "function": {CALL}}}',
        f'{{"tool_call": {CALL}}}',
    ],
)
def test_a_call_in_the_content_is_recovered(thought, content):
    call = read_reply({"content": thought + content, "tool_calls": []}, TOOLS)
    assert call == ToolCall("Plan", ARGUMENTS, ("call_in_content",), 0)


def test_content_may_come_in_parts():
    assert read_reply({"content": [{"type": "text", "text": CALL}]}, TOOLS).name == "Plan"


@pytest.mark.parametrize("wrapper", ["{}", "<tool_call>{}</tool_call>", "```json\n{}\n```"])
def test_markup_inside_an_argument_is_only_text(wrapper):
    note = "</think> </tool_call> ```json {} <tool_call>{}"
    content = wrapper.format(json.dumps({"name": "Plan", "arguments": {"note": note}}))
    call = read_reply({"content": content}, TOOLS)
    assert (call.arguments, call.ignored) == ({"note": note}, 0)


@pytest.mark.parametrize(
    ("arguments", "repair"),
    [(ARGUMENTS, "arguments_object"), (json.dumps(json.dumps(ARGUMENTS)), "encoded_twice")],
)
def test_wrongly_encoded_arguments_are_recovered(arguments, repair):
    assert read_reply(calling(arguments), TOOLS) == ToolCall("Plan", ARGUMENTS, (repair,), 0)


@pytest.mark.parametrize("arguments", [None, ""])
def test_arguments_may_be_absent_only_where_none_is_required(arguments):
    assert read_reply(calling(arguments, "Done"), TOOLS).repairs == ("no_arguments",)
    with pytest.raises(InvalidReplyError, match="arguments of Plan"):
        read_reply(calling(arguments), TOOLS)


def test_a_string_is_decoded_where_the_schema_wants_another_type():
    call = read_reply(calling(json.dumps({"steps": '["a", "b"]', "index": "2"})), TOOLS)
    assert call.arguments == {"steps": ["a", "b"], "index": 2}
    assert call.repairs == ("value_as_string",)


def test_other_strings_are_left_alone():
    arguments = {"note": "[1]", "room": "null", "index": "true", "steps": "[a, b", "extra": "1"}
    assert read_reply(calling(json.dumps(arguments)), TOOLS) == ToolCall("Plan", arguments, (), 0)


@pytest.mark.parametrize(
    "message",
    [
        {"tool_calls": calling(json.dumps(ARGUMENTS))["tool_calls"] + [{}, {}]},
        {"content": f"<tool_call>{CALL}</tool_call>" + f"<tool_call>{OTHER}</tool_call>" * 2},
        {"content": f"{CALL}\n{OTHER}; {OTHER[:-5]}"},
        {"content": f"[{CALL}, {OTHER}, {OTHER}]"},
    ],
)
def test_only_the_first_of_several_calls_is_returned(message):
    call = read_reply(message, TOOLS)
    assert (call.name, call.ignored, call.repairs[-1]) == ("Plan", 2, "several_calls")


@pytest.mark.parametrize(
    ("message", "why"),
    [
        ({"content": "I shall fetch the mug."}, "no tool call. Call exactly one of: Plan, Done"),
        ({"content": None, "tool_calls": []}, "no tool call"),
        ({"content": f"I would not send {CALL} yet."}, "no tool call"),
        ({"content": f"<think>Perhaps <tool_call>{CALL}</tool_call>"}, "no tool call"),
        ({"content": json.dumps(ARGUMENTS)}, "no tool call"),
        ({"content": f"<tool_call>{CALL[:-4]}"}, "cut off"),
        (calling('{"note": "mu'), "cut off"),
        (calling('{"index": NaN}'), "not valid JSON"),
        (calling({"index": float("inf")}), "not valid JSON"),
        (calling('{"note": "mug", "note": "cup"}'), "not valid JSON"),
        (calling("[" * 100_000), "not valid JSON"),
        (calling("[]"), "must be a JSON object"),
        (calling("{}", "Fly"), "'Fly' is not on offer. Call exactly one of: Plan, Done"),
        (calling("{}", None), "named no tool"),
    ],
)
def test_an_invalid_reply_tells_the_model_why(message, why):
    with pytest.raises(InvalidReplyError, match=why):
        read_reply(message, TOOLS)


def test_a_wild_tool_name_is_not_echoed_whole():
    with pytest.raises(InvalidReplyError) as error:
        read_reply(calling("{}", "\ud800" * 10_000), TOOLS)
    assert len(str(error.value).encode()) < 200


KEYS = st.sampled_from(
    ["content", "tool_calls", "function", "name", "arguments", "text", "steps", "index"]
)
MARKUP = ["<think>", "</think>", "<tool_call>", "```", "{", "[", '"', "Plan", CALL]
TEXTS = st.lists(st.sampled_from(MARKUP) | st.text(max_size=3), max_size=5).map("".join)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(KEYS, inner, max_size=3)
        | inner.map(json.dumps)
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(VALUES)
def test_no_json_value_raises_anything_else(value):
    for message in (value, {"content": value}, {"tool_calls": [value]}, calling(value)):
        with contextlib.suppress(InvalidReplyError):
            assert isinstance(read_reply(message, TOOLS).arguments, dict)


def test_what_has_one_reading_is_recovered_and_counted():
    skill = {"skill": {"type": "string", "enum": ["pick_and_place"]}, "notes": {"type": "array"}}
    tools = [ToolSpec("Act", "", {"properties": skill}), ToolSpec("Done", "", {"properties": {}})]
    acted = read_reply(
        {"content": '{"name": "Act", "arguments": {"skill": "Pick and place", "notes": "a"}}'},
        tools,
    )
    assert acted.arguments == {"skill": "pick_and_place", "notes": ["a"]}
    assert acted.repairs == ("call_in_content", "choice_respelled", "one_for_a_list")
    done = read_reply({"content": '{"name": "Done", "arguments": {"summary": "tidied"}}'}, tools)
    assert (done.arguments, done.repairs[-1]) == ({}, "needless_arguments")
