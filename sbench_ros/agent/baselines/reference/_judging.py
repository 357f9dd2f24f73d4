"""The reference agent as judge. It understands only tasks that it has worded itself."""

import json
import re

from sbench_ros.agent.baselines.reference._missions import Call
from sbench_ros.agent.baselines.reference.prompt_reader import ParsedView, read_prompt
from sbench_ros.core.model import ModelRequest

_SUBJECT = re.compile(r'^(Task|Question): (".*")$', re.MULTILINE)
_TASK = re.compile(r"(Put|Hold|Open|Close|Get to) (.+?)(?: at the (.+))?\.")
_CANNOT_TELL = 0.5


def judge(request: ModelRequest) -> Call:
    view = read_prompt(request.text).views[-1]
    label, quoted = _SUBJECT.findall(request.text)[0]
    if label == "Question":
        seen = ", ".join(f"{thing.color} {thing.kind}" for thing in view.objects)
        return "Describe", {"answer": f"I see: {seen or 'nothing'}."}
    found = _TASK.fullmatch(json.loads(quoted))
    verb, thing, kind = found.groups("") if found else ("", "", "")
    if any(tool.name == "Confirm" for tool in request.tools):
        return "Confirm", {"finished": view.holding == (verb == "Hold")}
    is_done = _is_done(verb, thing, kind, view)
    return "ReportProgress", {"progress": _CANNOT_TELL if is_done is None else float(is_done)}


def _is_done(verb: str, name: str, kind: str, view: ParsedView) -> bool | None:
    """Whether a task is done in a view. None where only pixels would show it."""
    if verb == "Get to":
        return view.room == name or any(piece.id == name for piece in view.furniture)
    for piece in view.furniture:
        if piece.id == name:
            return (piece.door == "open") == (verb == "Open") if piece.door else None
    for thing in view.objects:
        if thing.id == name:
            is_done = thing.is_held if verb == "Hold" else thing.under == kind
            return is_done if thing.under else None
    return False
