"""OpenRAL's tool calls, turned into ours."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationError
from pydantic.alias_generators import to_pascal

from sbench_ros.agent import tools
from sbench_ros.agent.baselines.openral.openral_types import SKILL_PREFIX
from sbench_ros.core.tool import Tool


def one_line(text: str) -> str:
    """What a ROS message can carry, and what cannot pass for a section of the prompt."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))


_Line = Annotated[str, AfterValidator(one_line)]


class ExecuteRskill(tools.ExecuteRskill):
    patience_s: float = Field(default=0, allow_inf_nan=False)


class DecomposeMission(Tool):
    subtasks: list[_Line]
    target_task_id: str


class EmitPrompt(Tool):
    text: _Line


class LocateInView(Tool):
    query: str


class QueryScene(Tool):
    question: str


class QueryTaskProgress(Tool):
    task: str


class Unavailable(Tool):
    """A call that has no meaning here, or with this arm."""

    name: str


_LOOKS = (LocateInView, QueryScene, QueryTaskProgress)
_OWN: dict[str, type[Tool]] = {
    tool.__name__: tool for tool in (DecomposeMission, EmitPrompt, tools.Wait, *_LOOKS)
}


def translate(call: Any, arm_tools: Mapping[str, type[Tool]]) -> Tool:
    """Raises `ValueError`, with a text for the model, if our tool cannot take the arguments."""
    # A lone surrogate can be neither recorded nor sent.
    text = json.dumps(call.model_dump(exclude_none=True), ensure_ascii=False)
    arguments = json.loads(text.encode(errors="replace"))
    tool = {**arm_tools, **_OWN}.get(to_pascal(call.tool))
    if call.tool == "execute_rskill":
        skill = call.rskill_id.removeprefix(SKILL_PREFIX)
        tool = ExecuteRskill
        arguments |= _parameters(call.goal_params_json) | {"skill": skill}
    elif tool is DecomposeMission:
        arguments["subtasks"] = [subtask["text"] for subtask in arguments["subtasks"]]
    elif tool is None:
        return Unavailable(name=call.tool)
    try:
        return tool.model_validate({k: v for k, v in arguments.items() if k in tool.model_fields})
    except ValidationError as error:
        where = " in goal_params_json" if tool is ExecuteRskill else ""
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
