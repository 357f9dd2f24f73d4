"""The types of the settings that a file may write in several forms."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.planners.progress import VLM, ProgressSettings
from sbench_ros.core.document import typed
from sbench_ros.core.file_models import one_of, spell_keys
from sbench_ros.core.plugins import plugin_names
from sbench_ros.memory.spec import ArmSpec


def without_none(layer: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in layer.items() if value is not None}


def _endpoint(data: Any) -> Any:
    data = spell_keys(data, Endpoint.model_fields)
    if isinstance(data, dict) and "extra_body" in data:
        return data | {"extra_body": typed(data["extra_body"]) or {}}
    return data


def _progress(data: Any) -> Any:
    data = spell_keys(data, ProgressSettings.model_fields)
    if isinstance(data, dict) and data.get("reward"):
        choose = one_of("reward model", [VLM, *plugin_names("rewards")]).func
        return data | {"reward": choose(data["reward"])}  # type: ignore[call-arg]
    return without_none(data) if isinstance(data, dict) else data


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if isinstance(value, dict) else value


Arms = Annotated[list[ArmSpec], Field(min_length=1, max_length=100), BeforeValidator(_split)]
Planner = Annotated[str, one_of("planner", ("stepwise", "plan-first", "ledger"))]
Planners = Annotated[list[Planner], Field(min_length=1, max_length=100), BeforeValidator(_split)]
_Entry = Annotated[
    dict[str, Any], BeforeValidator(lambda e: _endpoint({"name": e} if isinstance(e, str) else e))
]
Models = Annotated[list[_Entry], Field(min_length=1, max_length=100), BeforeValidator(_split)]
EndpointSetting = Annotated[Endpoint, BeforeValidator(_endpoint)]
ProgressSetting = Annotated[ProgressSettings, BeforeValidator(_progress)]
