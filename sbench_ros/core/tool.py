"""A typed tool: one pydantic class gives both the schema on offer and the local check."""

import inspect
from functools import cache
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from sbench_ros.core.model import ToolSpec


class Tool(BaseModel):
    """A tool that a model can call. The model reads its name, its docstring and its fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    shown_name: ClassVar[str] = ""  # The name that the model sees, if not the class's.


def name_of(tool: type[Tool]) -> str:
    return tool.shown_name or tool.__name__


@cache
def spec_of(tool: type[Tool]) -> ToolSpec:
    """A tool's spec, for strict servers: every property required, no defaults, no $ref."""
    schema = tool.model_json_schema()
    parameters = _strict(schema, schema.get("$defs", {}))
    return ToolSpec(name_of(tool), inspect.getdoc(tool) or "", parameters)


def _strict(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    if "properties" in schema:
        properties = {name: _strict(s, definitions) for name, s in schema["properties"].items()}
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
    strict = {key: v for key, v in schema.items() if key not in ("title", "default", "$ref")}
    if "items" in strict:
        strict["items"] = _strict(strict["items"], definitions)
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(option, definitions) for option in strict["anyOf"]]
    return strict
