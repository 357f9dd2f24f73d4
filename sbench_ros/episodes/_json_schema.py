"""The JSON Schema of the episode file, derived from the model that reads it."""

import inspect
from copy import deepcopy
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from sbench_ros.episodes.schema import _ACTIONS, Episode

_RECEPTACLE = "a receptacle: `desk`, `desk in study` or `desk 2 in study`"

# By model and key. The empty key describes the model itself.
_DESCRIPTIONS = {
    "Episode": {
        "": "An episode of sbench_ros: a house, a context to remember, and queries.",
        "format": "The version of the format.",
        "id": "Unique in the suite: letters, digits, spaces, '-', '_' and '.', with no '.' first.",
        "family": "The task family, or life: each query then names its own.",
        "subfamily": "For the family routine only; by default placement.",
        "suite": "The suite that it belongs to; it is copied to the rows.",
        "twin": "The twin's id. Twins name each other and share a house.",
        "house": "Where the episode is set.",
        "stand_ins": "Kinds without a model, which get a plain shape. They make it text-only.",
        "remove": "Objects of the scene to take away before the context.",
        "objects": "The objects at the start, by names that the agent never sees.",
        "rules": "The household's rules: for each group, its receptacle.",
        "context": "What happens before the queries, in order.",
        "queries": "Each starts from its own copy of the world and the memory after the context.",
    },
    "House": {
        "": "A built-in house (rooms) or a scene in MolmoSpaces' format (molmospaces).",
        "seed": "Arranges the furniture and makes the opaque ids.",
        "plan": "How rooms are laid out: in a row, or as a furnished home with loops.",
        "rooms": "Each room's label, with its kinds of receptacle. The robot starts in the first.",
        "molmospaces": "The path of a scene, from this file's folder, or a published house.",
        "labels": "For a scene: new labels for its rooms, by their inferred ones.",
        "categories": "The path of a file that maps a scene's categories to kinds.",
        "naming": "For a scene: 2 for the names of `sbench house show`, or 1 for the former ones.",
    },
    "Published": {
        "": "One of MolmoSpaces' own houses.",
        "dataset": "Such as procthor-10k.",
        "split": "Such as train or val.",
        "index": "The house's number in the split.",
    },
    "Object": {
        "": "An object from the catalogue, from the scene or from an asset.",
        "at": f"Where it starts: outside, or {_RECEPTACLE}.",
        "kind": "What the agent is told that it is; by default its name.",
        "color": "By default the kind's.",
        "scene": "The name of an object that the scene already has.",
        "asset": "One of MolmoSpaces' asset ids, or the path of an MJCF file.",
    },
    "Step": {
        "": "One thing that happens. The robot drives to whatever it needs.",
        "say": "Someone says this.",
        "means": "What is said, for the ideal solver.",
        "go": "The robot drives to this room.",
        "move": "The robot moves this object.",
        "open": "The robot opens this receptacle.",
        "close": "The robot closes this receptacle.",
        "someone_moves": "This object moves without the robot, perhaps from or to outside.",
        "to": f"Where the object goes; {_RECEPTACLE}.",
        "outcome": "How the robot's move goes wrong.",
        "by": "Who says it, by role; by default the user.",
        "day": "From this step on, it is this day. Day 1 is a Monday.",
        "time": "From this step on, it is this time, such as 08:15.",
    },
    "Query": {
        "": "A task that only the context can answer.",
        "id": "Unique in the episode. Twins' queries pair by id.",
        "mode": "One decision (direct), or several steps (stateful).",
        "variant": "Any label; it is copied to the rows.",
        "say": "One request, or a list that is given in turn.",
        "start_in": "A room; by default the first.",
        "clear": "Objects to take away first. The start is then cleared, and otherwise as_left.",
        "add": "Objects to add first.",
        "present": "The object that the user points at, with the last request.",
        "budget": "Skills allowed; by default worked out from the shortest solution.",
        "chance": "What uniform guessing scores; by default worked out from expect.",
        "match": "A label shared by queries that differ only in the source of their evidence.",
        "evidence": "Where the answer comes from.",
        "expect": "What makes the query a success.",
        "family": "In a life, the query's task family.",
        "subfamily": "In a life, for the family routine; by default placement.",
        "ability": "Any label for what it tests; it is copied to the rows.",
        "anchor": "Whether longer versions of the life ask it too.",
        "day": "The day on which it is asked; by default the context's last.",
        "time": "The time at which it is asked; by default the context's last.",
    },
    "Request": {
        "": "A request, with what happens around it.",
        "say": "The user's words.",
        "means": "What they ask for, for the ideal solver.",
        "clear": "Objects to take away before it. Not for the first request.",
        "interrupted_after": "The next request interrupts this one after so many placements.",
    },
    "Means": {
        "": "The meaning of a sentence. Without it, the solver tries to read the English.",
        "act": "What the sentence does.",
        "what": "The kinds of object, or the groups, that it names.",
        "to": "For put, plan, rule and left, where they go; for choose, the options.",
        "source": "The receptacle whose things it is about.",
        "name": "The name of a job, a routine or an event.",
        "only": "What narrows a routine, a fetch, a restore or a job.",
        "owner": "The role that owns or uses it, or whose things a rule is for.",
        "other": "The kind of object that 'put after' or 'seen with' refers to.",
        "day": "The day that 'put after' refers to.",
    },
    "Evidence": {
        "": "The evidence that answers a query.",
        "channel": "How it reached the robot.",
        "steps": "The steps of the context that hold it, counted from 0.",
        "rivals": "The steps that support another answer.",
    },
    "Suite": {
        "": "A suite's name and version.",
        "name": "Its name.",
        "version": "It rises whenever the suite's episodes change.",
    },
    "Expect": {
        "": "All that is given must hold.",
        "placed": "Each object rests at the end on its receptacle, or on one of its list.",
        "untouched": "These objects never left their support.",
        "held": "This object is fetched: held at the end, or set down where it was asked for.",
        "order": "These objects of placed arrived in this order.",
        "avoid": "Receptacles where nothing was ever put; or by object, where that was never put.",
        "open": "These receptacles are open at the end.",
        "closed": "These receptacles are closed at the end.",
        "abstain": "The agent gave up, and put nothing elsewhere.",
        "may_abstain": "Giving up, with nothing moved, is right too.",
    },
}


def _given(key: str, **constraints: Any) -> dict[str, Any]:
    return {"required": [key]} | ({"properties": {key: constraints}} if constraints else {})


_ABSTAINS = _given("abstain", const=True)
_PLACES = _given("placed", minProperties=1)

# What the models' own validators demand, as far as a schema can say it.
_RULES: dict[str, dict[str, Any]] = {
    "Episode": {"dependentSchemas": {"subfamily": _given("family", const="routine")}},
    "House": {
        "oneOf": [_given("rooms", minProperties=1), _given("molmospaces")],
        "if": _given("labels", minProperties=1),
        "then": _given("molmospaces"),
    },
    "Object": {"anyOf": [_given("at"), _given("scene")], "not": {"required": ["scene", "asset"]}},
    "Step": {
        "oneOf": [_given(action) for action in _ACTIONS],
        "dependentRequired": {
            "move": ["to"],
            "someone_moves": ["to"],
            "outcome": ["move"],
            "means": ["say"],
            "by": ["say"],
        },
        "dependentSchemas": {"to": {"anyOf": [_given("move"), _given("someone_moves")]}},
    },
    "Expect": {
        "anyOf": [
            _PLACES,
            _given("held"),
            *(_given(key, minItems=1) for key in ("untouched", "open", "closed")),
            _ABSTAINS,
        ],
        "if": _ABSTAINS,
        "then": {"not": {"anyOf": [_PLACES, _given("held")]}},
    },
}

# By the name of the validator. Patterns keep to what Python's and JavaScript's both mean.
_PATTERNS = {
    "_name": r"\S",
    "_text": r"\S",
    "_clock_time": r"^([01]?[0-9]|2[0-3]):[0-5][0-9]$",
    "_kind": r"^[^,():]*[^,():\s][^,():]*$",
    "_id": r"^(?! *(?:\.|$))(?:[A-Za-z0-9_. -]|[^\x00-\x7f])+$",
}


def build_schema() -> dict[str, Any]:
    schema = Episode.model_json_schema(schema_generator=_Generator)
    for name, model in {"Episode": schema, **schema["$defs"]}.items():
        descriptions = _DESCRIPTIONS.get(name, {})
        for key, part in {"": model, **model["properties"]}.items():
            part.update({"description": descriptions[key]} if key in descriptions else {})
        model.update(deepcopy(_RULES.get(name, {})))
    definitions = schema.pop("$defs")
    return {"$schema": _Generator.schema_dialect, **schema, "$defs": definitions}


class _Generator(GenerateJsonSchema):
    """Adds the input forms that validators accept, since pydantic sees only their output."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        """Omit null: the canonical way to give no value is to leave the key out."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default") in (None, ""):
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def function_after_schema(
        self, schema: core_schema.AfterValidatorFunctionSchema
    ) -> JsonSchemaValue:
        pattern = _PATTERNS.get(getattr(schema["function"]["function"], "__name__", ""))
        return super().function_after_schema(schema) | ({"pattern": pattern} if pattern else {})

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        inner, validator = super().function_before_schema(schema), schema["function"]["function"]
        match validator.__name__:
            case "_version":
                return {"const": 1}
            case "choose":
                valid = inspect.getclosurevars(validator).nonlocals["valid"]
                return {"enum": list(valid() if callable(valid) else valid)}
            case "_listed":
                # A request is text or a mapping, and only text may stand without a list.
                text = inner["items"].get("anyOf", [inner["items"]])[0]
                return {"anyOf": [deepcopy(text), inner]}
            case "_request":
                request = self.get_schema_from_definitions(inner["$ref"]) or {}
                return {"anyOf": [deepcopy(request["properties"]["say"]), inner]}
            case "_for_all":
                return {"anyOf": [*deepcopy(inner["additionalProperties"]["anyOf"]), inner]}
        return inner

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        """Use `propertyNames`: `patternProperties` lets any value pass under a wrong name."""
        mapping = {
            "type": "object",
            "propertyNames": self.generate_inner(schema["keys_schema"]),
            "additionalProperties": self.generate_inner(schema["values_schema"]),
        }
        self.update_with_validations(mapping, schema, self.ValidationsMapping.object)
        return mapping
