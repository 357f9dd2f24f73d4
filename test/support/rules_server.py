"""Answers chat requests with the reference agent's rules, so that whole runs can be watched."""

from sbench_ros.agent._reference import ReferenceAgent
from sbench_ros.contract._model import ModelRequest
from support.chat_server import text_of


def by_rules(body):
    role = "writer" if body["tools"][0]["function"]["name"] == "MemoryWrite" else "planner"
    request = ModelRequest(role, "", (text_of(body),), ())
    return dict(ReferenceAgent({}, 0).model(0).complete(request).message)
