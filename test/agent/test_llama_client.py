"""The `openai` agent against a real llama.cpp server."""

import io
from dataclasses import replace

import pytest
from PIL import Image

from sbench_ros.agent.llm.replies import read_reply
from sbench_ros.core.model import ModelError, ModelRequest, Picture, ToolSpec
from support.chat_server import agent_at
from support.llama import llama_server

pytestmark = pytest.mark.model

ROOMS = ["kitchen", "hall"]
GO = ToolSpec(
    "Go",
    "Drive to a room.",
    {
        "type": "object",
        "properties": {"room": {"type": "string", "enum": ROOMS}},
        "required": ["room"],
        "additionalProperties": False,
    },
)
REQUEST = ModelRequest("planner", "You are a robot. Call Go.", ("Go to the kitchen.",), (GO,))


@pytest.fixture(scope="module")
def agent():
    with llama_server() as server:
        yield agent_at(
            server.url, name=server.model, max_images=1, timeout_s=300, system_role=False
        )


def test_the_preflight_passes(agent):
    agent.check()


def test_a_prompt_with_pictures_gets_a_valid_call(agent):
    jpeg = io.BytesIO()
    Image.new("RGB", (640, 368), "red").save(jpeg, "JPEG")
    pictures = Picture("Before:", jpeg.getvalue()), Picture("Now:", jpeg.getvalue())
    reply = agent.model(0).complete(replace(REQUEST, parts=(*pictures, *REQUEST.parts)))
    call = read_reply(reply.message, REQUEST.tools)
    assert call.name == "Go"
    assert call.arguments["room"] in ROOMS
    assert min(reply.prompt_tokens, reply.completion_tokens) > 0


def test_an_overlong_system_text_is_read_and_overflows(agent):
    with pytest.raises(ModelError, match="outgrew the model's context"):
        agent.model(0).complete(replace(REQUEST, system="mug " * 9000))
