"""Describes message types for a bag, from the files that rosidl installs beside every package."""

import json
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

from sbench_ros.nodes.common.interfaces import RECORDED
from sbench_ros.storage.bag import BagTopic

_SEPARATOR = "=" * 80

# The ids of type_description_interfaces/msg/FieldType: an element type plus a multiple of 48.
_CONTAINER_STEP = 48
_CONTAINERS = ("", "[{capacity}]", "[<={capacity}]", "[]")
_ELEMENTS = {
    2: "int8",
    3: "uint8",
    4: "int16",
    5: "uint16",
    6: "int32",
    7: "uint32",
    8: "int64",
    9: "uint64",
    10: "float32",
    11: "float64",
    15: "bool",
    16: "byte",
    17: "string",
    18: "wstring",
    21: "string<={string_capacity}",
    22: "wstring<={string_capacity}",
}


def describe(name: str, message_class: type, *, latched: bool = False) -> BagTopic:
    """Describe the topic `name`, which carries `message_class`, for a bag.

    An action's feedback topic carries `Action.Impl.FeedbackMessage`, not `Action.Feedback`.
    """
    return BagTopic(name, *_describe_type(message_class), latched=latched)


def describe_recorded() -> dict[str, BagTopic]:
    """Describe each topic that a bag can hold, by name."""
    return {t.name: describe(t.name, t.type, latched=t.latched) for t in RECORDED}


@cache
def _describe_type(message_class: type) -> tuple[str, str, str]:
    """The type's name, full definition and hash."""
    package, kind = message_class.__module__.split(".")[:2]
    type_name = f"{package}/{kind}/{message_class.__name__}"
    # The parts of an action or service, such as Name_Feedback, are described in Name.json.
    path = _share(package) / kind / f"{message_class.__name__.partition('_')[0]}.json"
    document = json.loads(path.read_text(encoding="utf-8"))
    described = document["type_description_msg"]
    fields = {
        entry["type_name"]: entry["fields"]
        for entry in (described["type_description"], *described["referenced_type_descriptions"])
    }
    hashes = {entry["type_name"]: entry["hash_string"] for entry in document["type_hashes"]}

    sections = [_text(type_name, fields[type_name])]
    for used in sorted(_used_by(type_name, fields)):
        sections.append(f"{_SEPARATOR}\nMSG: {_short(used)}\n{_text(used, fields[used])}")
    return type_name, "".join(sections), hashes[type_name]


def _used_by(type_name: str, fields: dict[str, list[Any]]) -> set[str]:
    """Every type nested in this one, at any depth."""
    direct = {field["type"]["nested_type_name"] for field in fields[type_name]} - {""}
    return direct.union(*(_used_by(nested, fields) for nested in direct))


def _text(type_name: str, fields: list[Any]) -> str:
    """One type's definition: its .msg file if it has one, for the constants, without comments."""
    package, kind, name = type_name.split("/")
    source = _share(package) / kind / f"{name}.msg"
    if source.is_file():
        lines = (line.partition("#")[0].split() for line in source.read_text("utf-8").splitlines())
        return "".join(" ".join(words) + "\n" for words in lines if words)
    return "".join(f"{_field_type(field['type'])} {field['name']}\n" for field in fields)


def _field_type(description: dict[str, Any]) -> str:
    container, element = divmod(description["type_id"], _CONTAINER_STEP)
    base = _short(description["nested_type_name"]) or _ELEMENTS[element]
    return (base + _CONTAINERS[container]).format_map(description)


def _short(type_name: str) -> str:
    """A type's name in definitions: without `msg`, but with `action`, which is in the hash."""
    return type_name.replace("/msg/", "/")


def _share(package: str) -> Path:
    """Find a package's share folder. ament_index_python would miss the ROS wheels' prefix."""
    prefixes = [*filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))]
    prefixes.append(sys.prefix)
    for prefix in prefixes:
        if Path(prefix, "share/ament_index/resource_index/packages", package).is_file():
            return Path(prefix, "share", package)
    raise LookupError(f"the ROS package {package} is in none of: {', '.join(prefixes)}")
