"""A stand-in for a model, for trying an arm without one."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from sbench_ros.core.model import ModelReply, ModelRequest

_PLAIN: dict[str, Any] = {"integer": 1, "number": 0.5, "boolean": False, "null": None}


class SchemaFiller:
    """Calls the first tool, with arguments that fit its schema and depend on the whole prompt."""

    def complete(self, request: ModelRequest) -> ModelReply:
        digest = hashlib.sha256(request.text.encode(errors="replace")).hexdigest()[:8]
        words = f"Something happened in the house, and the note of it is {digest}."
        if not request.tools:
            form = (request.library_fields or {}).get("response_format")
            schema = form and (
                form.get("json_schema", {}).get("schema") or _example(request.system)
            )
            return ModelReply({"content": json.dumps(filled(schema, words)) if schema else words})
        tool = request.tools[0]
        function = {"name": tool.name, "arguments": json.dumps(filled(tool.parameters, words))}
        return ModelReply({"tool_calls": [{"type": "function", "function": function}]})


def filled(schema: Mapping[str, Any], words: str) -> Any:
    """A value for a JSON Schema, in which every text is `words`."""
    kind = schema.get("type")
    if "anyOf" in schema:
        return filled(schema["anyOf"][0], words)
    if "enum" in schema or "const" in schema:
        return schema.get("const", next(iter(schema.get("enum", ())), None))
    if kind == "object":
        return {key: filled(part, words) for key, part in schema.get("properties", {}).items()}
    if kind == "array":
        return [filled(schema.get("items", {}), words)]
    return schema.get("minimum", _PLAIN.get(str(kind), words))


@lru_cache(maxsize=8)
def _example(prompt: str) -> dict[str, Any]:
    """The schema of a prompt's first JSON object that starts a line and holds a filled list."""
    for start in re.finditer(r"^[\w ]*:? ?(?=\{)", prompt, re.MULTILINE):
        with suppress(ValueError):
            example, _ = json.JSONDecoder().raw_decode(prompt, start.end())
            if any(isinstance(value, list) and value for value in example.values()):
                return _schema_of(example)
    return {"type": "object"}


def _schema_of(value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return {"type": "object", "properties": {k: _schema_of(v) for k, v in value.items()}}
    if isinstance(value, list) and value:
        return {"type": "array", "items": _schema_of(value[0])}
    return {"type": "string"} if isinstance(value, str) else {"const": value}
