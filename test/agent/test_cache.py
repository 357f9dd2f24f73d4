import hashlib
import json
from dataclasses import replace
from types import MappingProxyType

import pytest

from sbench_ros.agent.llm.cache import request_json
from sbench_ros.core.model import (
    ModelReply,
    ModelRequest,
    ModelUnreachableError,
    Picture,
    ToolSpec,
)
from support.caching import cached

TOOL = ToolSpec("Done", "Finish.", {"type": "object", "properties": {}})
REQUEST = ModelRequest("planner", "Be brief.", ("Tidy up.", Picture("Now", b"jpeg")), (TOOL,))


class Counting:
    """A model whose every reply differs, after failing a given number of times."""

    def __init__(self, text="", failures=0):
        self.calls, self.text, self.failures = 0, text, failures

    def complete(self, request):
        self.calls += 1
        if self.calls <= self.failures:
            raise ModelUnreachableError("down")
        return ModelReply({"content": f"{self.text}{self.calls}", self.text: None}, 120, 7, 1.5)


def ask(model, folder, request=REQUEST, identity="m", repeat=0):
    return cached(model, folder, identity, repeat).complete(request)


def test_a_picture_stands_as_its_caption_and_hash():
    picture = {"caption": "Now", "sha256": hashlib.sha256(b"jpeg").hexdigest()}
    assert json.loads(request_json(REQUEST))["parts"] == ["Tidy up.", picture]


def test_equal_requests_have_the_same_json():
    tool = replace(TOOL, parameters=MappingProxyType({"properties": {}, "type": "object"}))
    assert request_json(replace(REQUEST, tools=(tool,))) == request_json(REQUEST)


@pytest.mark.parametrize("text", ["mug", "머그잔", "\ud83d", "\0\r\n"])
def test_a_hit_is_the_original_reply_marked_as_cached(tmp_path, text):
    model, request = Counting(text), replace(REQUEST, system=text)
    first = ask(model, tmp_path, request)
    assert not first.cached
    assert ask(model, tmp_path, request) == replace(first, cached=True)
    assert model.calls == 1


@pytest.mark.parametrize(
    "change",
    [
        {"identity": "other"},
        {"repeat": 1},
        {"request": replace(REQUEST, role="writer")},
        {"request": replace(REQUEST, system="Be long.")},
        {"request": replace(REQUEST, tools=())},
        {"request": replace(REQUEST, parts=("Tidy up.", Picture("Now", b"other")))},
    ],
)
def test_whatever_can_change_a_reply_is_a_miss(tmp_path, change):
    ask(Counting(), tmp_path)
    assert not ask(Counting(), tmp_path, **change).cached


def test_a_recurring_request_is_asked_again_and_replayed_in_order(tmp_path):
    model = Counting()
    for _ in range(2):
        unit = cached(model, tmp_path, "m", 0)
        assert [unit.complete(REQUEST).message["content"] for _ in range(3)] == ["1", "2", "3"]
    assert model.calls == 3


def test_a_failure_is_neither_stored_nor_counted(tmp_path):
    unit = cached(Counting(failures=1), tmp_path, "m", 0)
    with pytest.raises(ModelUnreachableError):
        unit.complete(REQUEST)
    assert not list(tmp_path.glob("*/*"))
    unit.complete(REQUEST)
    assert ask(Counting(), tmp_path).cached


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: b"",
        lambda entry: b"\xff\xfe\xfd",
        lambda entry: b"[]",
        lambda entry: entry[:-9],
        lambda entry: entry.replace(b'"format": 1', b'"format": 2'),
        lambda entry: entry.replace(b"120", b'"120"'),
    ],
)
def test_a_damaged_entry_is_a_miss_and_is_replaced(tmp_path, damage):
    ask(Counting(), tmp_path)
    (path,) = tmp_path.glob("*/*")
    path.write_bytes(damage(path.read_bytes()))
    assert [ask(Counting(), tmp_path).cached for _ in range(2)] == [False, True]
