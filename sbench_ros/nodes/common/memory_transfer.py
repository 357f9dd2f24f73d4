"""Carries a memory between the director and our reasoner, which share a disk.

A message is copied some five times on its way. So a large memory goes in a temporary file, and the
message has one nameless entry, whose data is that file's path.
"""

import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgpack

from sbench_ros.core.dialogue import MemoryFile
from sbench_ros.core.files import DRAFTS
from sbench_ros.nodes.common.convert import from_msg, to_msg

_MOST_BYTES = 8 << 20


def memory_to_msgs(files: Iterable[MemoryFile], folder: Path) -> list[Any]:
    rest, first, size = iter(files), list[MemoryFile](), 0
    while size <= _MOST_BYTES:
        if (file := next(rest, None)) is None:
            return [to_msg(each) for each in first]
        first.append(file)
        size += len(file.data)
    path = folder / DRAFTS.replace("*", uuid.uuid4().hex)
    with path.open("wb") as stream:
        stream.writelines(msgpack.packb((each.name, each.data)) for each in chain(first, rest))
    return [to_msg(MemoryFile("", os.fsencode(path)))]


def memory_from_msgs(messages: Sequence[Any]) -> Iterator[MemoryFile]:
    if len(messages) != 1 or messages[0].name:
        yield from (from_msg(message, MemoryFile) for message in messages)
        return
    with (path := Path(os.fsdecode(bytes(messages[0].data)))).open("rb") as stream:
        path.unlink()
        yield from (MemoryFile(*entry) for entry in msgpack.Unpacker(stream, max_buffer_size=0))
