"""OpenRAL's tool calls, turned into ours."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError
from pydantic.alias_generators import to_pascal

from sbench_ros.agent import tools
from sbench_ros.agent.baselines.openral.openral_types import SKILL_PREFIX
from sbench_ros.core.tool import Tool, name_of


def one_line(text: str) -> str:
    """Text as one printable line, which a ROS message can carry and cannot forge a section."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))


_Line = Annotated[str, AfterValidator(one_line)]


class OpenRALExecuteRskill(tools.ExecuteRskill):
    shown_name = "ExecuteRskill"

    patience_s: float = Field(default=0, allow_inf_nan=False)


class OpenRALDecomposeMission(Tool):
    shown_name = "DecomposeMission"

    subtasks: list[_Line]
    target_task_id: str


class OpenRALEmitPrompt(Tool):
    shown_name = "EmitPrompt"

    text: _Line


class OpenRALLocateInView(Tool):
    shown_name = "LocateInView"

    query: str


class OpenRALQueryScene(Tool):
    shown_name = "QueryScene"

    question: str


class OpenRALQueryTaskProgress(Tool):
    shown_name = "QueryTaskProgress"

    task: str


class Unavailable(Tool):
    """A call that has no meaning here, or with this arm."""

    name: str


_LOOKS = (OpenRALLocateInView, OpenRALQueryScene, OpenRALQueryTaskProgress)
_OWN: dict[str, type[Tool]] = {
    name_of(tool): tool
    for tool in (OpenRALDecomposeMission, OpenRALEmitPrompt, tools.Wait, *_LOOKS)
}


def translate(call: Any, arm_tools: Mapping[str, type[Tool]]) -> Tool:
    """Turn an OpenRAL call into ours. Bad arguments raise `ValueError`, worded for the model."""
    # A lone surrogate can be neither recorded nor sent.
    text = json.dumps(call.model_dump(exclude_none=True), ensure_ascii=False)
    arguments = json.loads(text.encode(errors="replace"))
    tool = {**arm_tools, **_OWN}.get(to_pascal(call.tool))
    if call.tool == "execute_rskill":
        skill = call.rskill_id.removeprefix(SKILL_PREFIX)
        tool = OpenRALExecuteRskill
        arguments |= _parameters(call.goal_params_json) | {"skill": skill}
    elif tool is OpenRALDecomposeMission:
        arguments["subtasks"] = [subtask["text"] for subtask in arguments["subtasks"]]
    elif tool is None:
        return Unavailable(name=call.tool)
    try:
        return tool.model_validate({k: v for k, v in arguments.items() if k in tool.model_fields})
    except ValidationError as error:
        where = " in goal_params_json" if tool is OpenRALExecuteRskill else ""
        causes = (": ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors())
        raise ValueError(f"invalid arguments{where}: {'; '.join(causes)}") from None


def _parameters(text: str) -> dict[str, Any]:
    try:
        parameters = json.loads(text or "{}")
    except (ValueError, RecursionError):
        parameters = None
    if not isinstance(parameters, dict):
        raise ValueError("goal_params_json must be a JSON object")
    return parameters
