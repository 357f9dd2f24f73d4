"""The tables of an export. Each column has its description, from which the data card is made."""

import json
from typing import Any

import pyarrow as pa

FORMAT = 1

_TEXT, _NUMBER, _FLAG, _REAL = pa.string(), pa.int32(), pa.bool_(), pa.float64()
_TEXTS, _NUMBERS = pa.list_(_TEXT), pa.list_(_NUMBER)


def _struct(*texts: str, **others: Any) -> Any:
    return pa.struct({**dict.fromkeys(texts, _TEXT), **others})


def _table(features: dict[str, Any] | None = None, /, **columns: tuple[Any, str]) -> Any:
    """A schema. `features` are the columns that `datasets` is to decode."""
    metadata = {"sbench_ros": json.dumps({"format": FORMAT})}
    if features:
        metadata["huggingface"] = json.dumps({"info": {"features": features}})
    fields = (
        pa.field(name, kind, metadata={"description": text})
        for name, (kind, text) in columns.items()
    )
    return pa.schema(fields, metadata)


_ITEM = _struct(
    *("id", "kind", "color", "relation", "support", "support_kind", "door"),
    is_receptacle=_FLAG,
    position=pa.list_(_REAL),
)
_OBSERVATION = _struct(
    "room",
    step=pa.int64(),
    passing=_FLAG,
    holding=_FLAG,
    pose=_struct(x=_REAL, y=_REAL, yaw=_REAL),
    inventory=pa.list_(_ITEM),
    frames=pa.list_(_struct("camera", "frame")),
)
_PLACES = pa.list_(_struct("object", receptacles=_TEXTS))
_EXPECTATION = _struct(
    "held",
    placed=_PLACES,
    avoid=_PLACES,
    **dict.fromkeys(("order", "untouched", "open", "closed"), _TEXTS),
    **dict.fromkeys(("abstain", "may_abstain", "stay"), _FLAG),
)

TABLES = {
    "contexts": _table(
        context=(_TEXT, "The context's key. Its rows are together, in the order of their stamps."),
        stamp=(_NUMBER, "The step's number in its context, from 1."),
        time=(_TEXT, "The day and the time, where the episode has them."),
        speaker=(_TEXT, "Who spoke, if anyone did."),
        text=(_TEXT, "What they said."),
        skill=(_struct("name", "target", "destination"), "What the robot was commanded, or null."),
        observations=(pa.list_(_OBSERVATION), "What the robot perceived during the step."),
        sentences=(_TEXTS, "The same step in words, as the `history` arm stores it."),
    ),
    "requests": _table(
        request=(_TEXT, "The request's key."),
        context=(_TEXT, "The key of the context that came before it."),
        time=(_TEXT, "The day and the time, where the episode has them."),
        text=(_TEXT, "What the user said."),
        indicated=(_TEXT, "The id of what the user pointed at, if anything."),
        observation=(_OBSERVATION, "What the robot perceived as it was asked."),
        observation_text=(_TEXT, "The same in words, as a planner is shown it."),
        later_requests=(
            pa.list_(_struct("text", "indicated")),
            "What the user goes on to ask. An agent hears each only when the one before has ended.",
        ),
        budget=(_NUMBER, "How many skills are allowed, for all of the query's requests."),
        house_rules=(_TEXT, "The rules that agents are told. Null if the run had other rules."),
        rooms=(_TEXTS, "The rooms of the house."),
        receptacle_kinds=(_TEXTS, "The kinds of receptacle in the house."),
    ),
    "frames": _table(
        {"frame": {"_type": "Value", "dtype": "string"}, "image": {"_type": "Image"}},
        frame=(_TEXT, "The frame's key, which is the SHA-256 of its JPEG."),
        image=(pa.struct({"bytes": pa.binary(), "path": _TEXT}), "The JPEG, as the agent got it."),
    ),
    "answers": _table(
        request=(_TEXT, "The request's key. The rows are in the order of `requests`."),
        context=(_TEXT, "The key of its context."),
        twin_request=(_TEXT, "The key of the same request in the twin episode, or null."),
        expect=(_EXPECTATION, "What makes the query a success, by the ids that the agent sees."),
        things=(
            pa.list_(_struct("id", "name", "kind", "color", "room", "support", "door")),
            "Each object and receptacle at the start: its id, its author's name and where it is.",
        ),
        interrupted_after=(
            _NUMBERS,
            "For each request, the placements after which the next interrupts it, or 0.",
        ),
        evidence_stamps=(_NUMBERS, "The steps that hold the evidence. Null if none is labelled."),
        rival_stamps=(_NUMBERS, "The steps that support another answer. Null likewise."),
        channel=(_TEXT, "How the evidence came: heard, done or seen."),
        age=(_NUMBER, "How many steps of the episode's file come after the evidence."),
        chance=(_REAL, "The chance of success by guessing."),
        suite=(_TEXT, "The episode's suite."),
        suite_version=(_NUMBER, "The version of that suite."),
        episode=(_TEXT, "The episode's id, as in a run's rows."),
        query=(_TEXT, "The query's id."),
        twin=(_TEXT, "The id of the twin episode."),
        house=(_TEXT, "The house. Requests in one house are not independent."),
        family=(_TEXT, "The task family."),
        subfamily=(_TEXT, "The kind of routine."),
        mode=(_TEXT, "`direct` or `stateful`."),
        variant=(_TEXT, "The variant of the task."),
        match=(_TEXT, "The matching query, where the episode names one."),
        start=(_TEXT, "`as_left` or `cleared`."),
        ability=(_TEXT, "What a life's query tests."),
        anchor=(_FLAG, "Whether a life's query is asked alike at every length."),
    ),
}
