"""Calls that a server without the model's parser leaves in the text."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.llm.replies import InvalidReplyError, UnknownFormatError, read_reply
from sbench_ros.core.model import ToolSpec

PROPERTIES = {"note": {"type": "string"}, "rooms": {"type": "array"}, "sure": {"type": "boolean"}}
TOOLS = (
    ToolSpec("Plan", "", {"properties": PROPERTIES, "required": list(PROPERTIES)}),
    ToolSpec("Done", "", {"properties": {}}),
)
ARGUMENTS = {"note": "mug 12", "rooms": ["hall", "study"], "sure": True}
JSON = json.dumps(ARGUMENTS)
CALL = json.dumps({"name": "Plan", "arguments": ARGUMENTS})
VALUES = {"note": "mug 12", "rooms": '["hall", "study"]', "sure": "true"}
BAR, GAP, MARK = "\N{FULLWIDTH VERTICAL LINE}", "\N{LOWER ONE EIGHTH BLOCK}", '<|"|>'


def each(template):
    return "".join(template.format(key=key, value=value) for key, value in VALUES.items())


def deepseek(words):
    return f"<{BAR}{words.replace(' ', GAP)}{BAR}>"


QWEN = "<function=Plan>\n" + each("<parameter={key}>\n{value}\n</parameter>\n") + "</function>"
DSML = f"{BAR}DSML{BAR}"
GEMMA = "call:Plan{note:'mug 12',rooms:['hall','study'],sure:true}"
PYTHON = 'Plan(note="mug 12", rooms=["hall", "study"], sure=True)'
FORMATS = {
    "qwen coder": f"<tool_call>\n{QWEN}\n</tool_call>",
    "qwen coder, no opener": f"I will plan.\n\n{QWEN}\n</tool_call>",
    "qwen coder, True": QWEN.replace("true", "True"),
    "seed": f"<seed:think>Hm.</seed:think><seed:tool_call>{QWEN}</seed:tool_call>",
    "dsml": f'<{DSML}function_calls>\n<{DSML}invoke name="Plan">\n'
    + each(f'<{DSML}parameter name="{{key}}" string="false">{{value}}</{DSML}parameter>\n')
    + f"</{DSML}invoke>\n</{DSML}function_calls>",
    "minimax": '<minimax:tool_call>\n<invoke name="Plan">'
    + each('<parameter name="{key}">{value}</parameter>')
    + "</invoke></minimax:tool_call>",
    "glm": "<tool_call>Plan\n"
    + each("<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>\n")
    + "</tool_call>",
    "deepseek v3": f"{deepseek('tool calls begin')}{deepseek('tool call begin')}function{deepseek('tool sep')}Plan\n```json\n{JSON}\n```{deepseek('tool call end')}",
    "deepseek v3.1": f"{deepseek('tool calls begin')}{deepseek('tool call begin')}Plan{deepseek('tool sep')}{JSON}{deepseek('tool call end')}",
    "kimi": f"<|tool_calls_section_begin|><|tool_call_begin|>functions.Plan:0<|tool_call_argument_begin|>{JSON}<|tool_call_end|>",
    "harmony": f"<|channel|>analysis<|message|>Plan it.<|end|><|start|>assistant<|channel|>commentary to=functions.Plan <|constrain|>json<|message|>{JSON}<|call|>",
    "harmony, recipient first": f"<|start|>assistant to=functions.Plan<|channel|>commentary json<|message|>{JSON}",
    "harmony, tokens dropped": f"analysisPlan it.assistantcommentary to=functions.Plan json{JSON}",
    "gemma 4": "<|tool_call>" + GEMMA.replace("'", MARK) + "<tool_call|>",
    "gemma 4, tokens dropped": GEMMA.replace("'", ""),
    "functiongemma": "<start_function_call>"
    + GEMMA.replace("'", "<escape>")
    + "<end_function_call>",
    "gemma 3": f"```tool_code\n{PYTHON}\n```",
    "llama 3.1": f"<function=Plan>{JSON}</function>",
    "llama python tag": f"<|python_tag|>{CALL}<|eom_id|>",
    "llama 4": f"<|python_start|>[{PYTHON}]<|python_end|>",
    "llama 3.2": f"[{PYTHON}]",
    "lfm": f"<|tool_call_start|>[{PYTHON}]<|tool_call_end|>Planning.",
    "mistral": f"[TOOL_CALLS] [{CALL}]",
    "mistral v11": f"[THINK]Hm.[/THINK][TOOL_CALLS]Plan[CALL_ID]a1b2c3d4e[ARGS]{JSON}",
    "mistral v13": f"[TOOL_CALLS]Plan[ARGS]{JSON}",
    "mistral, tokens dropped": f"Plan{JSON}",
    "glm 4": f"Plan\n{JSON}",
    "kimi, tokens dropped": f"functions.Plan:0{JSON}",
    "functionary": f">>>Plan\n{JSON}",
    "qwen agent": f"\N{BLACK FLORETTE}FUNCTION\N{BLACK FLORETTE}: Plan\n\N{BLACK FLORETTE}ARGS\N{BLACK FLORETTE}: {JSON}",
    "llama 3.2, after prose": f"I will plan. [{PYTHON}]",
    "gemma 4, after prose": "I will plan. " + GEMMA.replace("'", ""),
    "granite": f"<|tool_call|>[{CALL}]",
    "phi": f"functools[{CALL}]",
    "nemotron": f"<TOOLCALL>[{CALL}]</TOOLCALL>",
    "internlm": f"<|action_start|><|plugin|>\n{CALL}<|action_end|>",
    "cohere": f'<|START_ACTION|>[{{"tool_name": "Plan", "parameters": {JSON}}}]<|END_ACTION|>',
}


@pytest.mark.parametrize("family", FORMATS)
def test_a_familys_own_format_is_read_in_the_text_and_at_the_end_of_thinking(family):
    call = read_reply({"content": FORMATS[family], "tool_calls": []}, TOOLS)
    assert (call.name, call.arguments, call.ignored) == ("Plan", ARGUMENTS, 0)
    assert "call_in_content" in call.repairs
    if family != "lfm":
        call = read_reply({"content": None, "reasoning_content": FORMATS[family]}, TOOLS)
        assert (call.arguments, call.repairs[0]) == (ARGUMENTS, "call_in_reasoning")


@pytest.mark.parametrize("family", FORMATS)
def test_a_call_that_is_cut_off_among_its_arguments_is_never_run(family):
    text = FORMATS[family]
    for end in range(text.index("mug"), text.index("study")):
        with pytest.raises(InvalidReplyError):
            read_reply({"content": text[:end]}, TOOLS)


def test_geminis_tool_code_is_read():
    text = f"```tool_code\nprint(default_api.{PYTHON})\n```"
    assert read_reply({"content": text}, TOOLS).arguments == ARGUMENTS


@pytest.mark.parametrize(
    "thinking", ["<|channel|>analysis<|message|>{}<|end|>", "<thought>{}</thought>"]
)
@pytest.mark.parametrize("draft", ['{"name": "Done"}', "{sketch"])
def test_a_draft_in_any_familys_thinking_is_passed_over(thinking, draft):
    text = thinking.format(f"```json\n{draft}\n```") + FORMATS["harmony, recipient first"]
    assert read_reply({"content": text}, TOOLS).name == "Plan"


def test_only_the_first_calls_of_a_loop_are_read():
    assert read_reply({"content": f"<tool_call>{CALL}</tool_call>" * 3000}, TOOLS).ignored == 19


@pytest.mark.parametrize(
    "text",
    [
        "<function=Done>\n</function>",
        "<tool_call>Done</tool_call>",
        "<|tool_call>call:Done{}",
        "[Done()]",
        "Done()",
    ],
)
def test_a_call_without_arguments_is_read(text):
    assert read_reply({"content": text}, TOOLS).name == "Done"


@pytest.mark.parametrize(
    "message",
    [
        {"reasoning": f"Perhaps <tool_call>{CALL}</tool_call>. No, that is wrong."},
        {"reasoning": f"<tool_call>{CALL}</tool_call>", "content": "I cannot tell."},
        {"content": f"I could call {PYTHON}, but will not."},
        {"content": "<tool_call>Plan the day, please"},
        {"content": "<b>Done</b>"},
    ],
)
def test_a_draft_a_mention_and_a_garbled_call_are_the_models_fault(message):
    with pytest.raises(InvalidReplyError) as error:
        read_reply(message, TOOLS)
    assert error.type is InvalidReplyError


@pytest.mark.parametrize(
    "text",
    [
        "<|begin_tool|>Plan\nnote => mug<|end_tool|>",
        "<tool_call><name>Plan</name><note>mug</note></tool_call>",
        '<use_tool id="Plan"><note>mug</note></use_tool>',
    ],
)
def test_an_unknown_format_is_told_from_prose(text):
    with pytest.raises(UnknownFormatError):
        read_reply({"content": text}, TOOLS)
    with pytest.raises(UnknownFormatError):
        read_reply({"reasoning": text}, TOOLS)


@pytest.mark.parametrize(
    "name",
    [
        "functions.Plan",
        "functions.Plan:0",
        "default_api:Plan",
        "Plan<|channel|>commentary",
        " Plan\n",
    ],
)
def test_what_a_parser_left_round_a_name_or_a_string_is_dropped(name):
    arguments = json.dumps(
        ARGUMENTS | {"note": f"{MARK}mug 12{MARK}", "rooms": [f"{MARK}hall", "study"]}
    )
    call = read_reply({"tool_calls": [{"function": {"name": name, "arguments": arguments}}]}, TOOLS)
    assert (call.name, call.arguments) == ("Plan", ARGUMENTS)
    assert call.repairs == ("name_decorated", "string_marks")


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.tuples(st.sampled_from(list(FORMATS.values())), st.slices(200)), max_size=3))
def test_no_mixture_of_formats_raises_anything_else(pieces):
    text = "".join(whole[part.start : part.stop] for whole, part in pieces)
    with contextlib.suppress(InvalidReplyError):
        assert read_reply({"content": text}, TOOLS).name == "Plan"
