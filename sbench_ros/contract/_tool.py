"""A typed tool: one pydantic class gives both the schema on offer and the local check."""

import inspect
from functools import cache

from pydantic import BaseModel, ConfigDict

from sbench_ros.contract._model import ToolSpec


class Tool(BaseModel):
    """The class's name and docstring are what the model reads."""

    model_config = ConfigDict(extra="forbid", frozen=True)


@cache
def spec_of(tool: type[Tool]) -> ToolSpec:
    """The flat schema that strict servers want: every property required, and no defaults."""
    properties = {
        name: {key: value for key, value in schema.items() if key not in ("title", "default")}
        for name, schema in tool.model_json_schema()["properties"].items()
    }
    parameters = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return ToolSpec(tool.__name__, inspect.getdoc(tool) or "", parameters)
