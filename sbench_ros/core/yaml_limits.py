"""Checks the tags and the expanded size of a YAML text, in one pass that expands nothing."""

from collections.abc import Iterable
from dataclasses import dataclass

import yaml

from sbench_ros.core.quoting import quoted

MOST_VALUES = 1_000_000
MOST_CHARACTERS = 25_000_000
MOST_DEPTH = 20
STANDARD_TAG = "tag:yaml.org,2002:"
_USUAL_KEY = 64
_TAGS = {
    yaml.ScalarEvent: ("str", "int", "float", "bool", "null", "timestamp", "merge"),
    yaml.SequenceStartEvent: ("seq",),
    yaml.MappingStartEvent: ("map",),
}
_NULLS = ("", "~", "null", "Null", "NULL")
TOO_LARGE = (
    f"with its aliases expanded, it is past the limit of {MOST_VALUES:,} values, "
    f"{MOST_CHARACTERS:,} characters and {MOST_DEPTH} levels"
)


class YamlLimitError(Exception):
    """Valid YAML that is not read. `line` counts from 1."""

    def __init__(self, where: yaml.Event | yaml.Node, cause: str) -> None:
        super().__init__(cause)
        self.line = where.start_mark.line + 1 if where.start_mark else 1


@dataclass
class _Size:
    """The size of a node with its aliases expanded. Keys add characters, but no values."""

    values: int = 1
    characters: int = 0
    depth: int = 0


@dataclass
class _Collection:
    """A list or a mapping that has not ended yet. `key` is the length of one without its value."""

    size: _Size
    anchor: str | None = None
    is_mapping: bool = False
    key: int | None = None

    def add(self, inner: _Size) -> None:
        self.size.characters += inner.characters
        self.size.depth = max(self.size.depth, inner.depth + 1)
        if self.is_mapping and self.key is None:
            self.key = inner.characters
            self.size.values += inner.values - 1
            return
        # The place of each value repeats the keys above it, so a long one counts for each.
        self.size.characters += max(0, (self.key or 0) - _USUAL_KEY) * (inner.values - 1)
        self.size.values += inner.values
        self.key = None


def check_events(events: Iterable[yaml.Event]) -> None:
    """Raise `YamlLimitError` at an unknown tag, or as soon as the text is past a limit."""
    anchors: dict[str | None, _Size] = {}
    stack = [_Collection(_Size(values=0))]
    for event in events:
        _check_tag(event)
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > MOST_DEPTH:
                cause = f"nested deeper than the limit of {MOST_DEPTH} levels"
                raise YamlLimitError(event, cause)
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            stack.append(_Collection(_Size(), event.anchor, is_mapping))
            # An alias inside its own anchor expands without end.
            anchors[event.anchor] = _Size(values=MOST_VALUES + 2)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            size = anchors[ended.anchor] = ended.size
        elif isinstance(event, yaml.ScalarEvent):
            size = anchors[event.anchor] = _Size(characters=len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            size = anchors.get(event.anchor, _Size())  # Composing reports an unknown one.
        else:
            continue
        stack[-1].add(size)
        total = stack[-1].size
        is_too_deep = len(stack) - 1 + size.depth > MOST_DEPTH
        if is_too_deep or total.values > MOST_VALUES or total.characters > MOST_CHARACTERS:
            raise YamlLimitError(event, TOO_LARGE)


def _check_tag(event: yaml.Event) -> None:
    tag: str | None = getattr(event, "tag", None)
    if tag is None:
        return
    name = tag.removeprefix(STANDARD_TAG)
    if name == tag or name not in _TAGS[type(event)]:
        raise YamlLimitError(
            event,
            f"unknown tag {quoted(tag.replace(STANDARD_TAG, '!!'))}. Write the value itself "
            "here, in quotes if it starts with '!'",
        )
    if isinstance(event, yaml.ScalarEvent) and name == "null" and event.value not in _NULLS:
        raise YamlLimitError(event, "the tag !!null would drop the value after it")
