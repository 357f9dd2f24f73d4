"""Answers chat requests with the reference agent's rules, so that whole runs can be watched."""

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.core.model import ModelRequest, ToolSpec
from support.chat_server import text_of

_JUDGING = {"ReportProgress", "Confirm", "Describe"}


def by_rules(body):
    functions = [tool["function"] for tool in body["tools"]]
    tools = tuple(ToolSpec(f["name"], f["description"], f["parameters"]) for f in functions)
    names = {tool.name for tool in tools}
    role = "planner" if "Abort" in names else "judge" if names & _JUDGING else "writer"
    request = ModelRequest(role, "", (text_of(body),), tools)
    return dict(ReferenceAgent({}, 0).model(0).complete(request).message)
