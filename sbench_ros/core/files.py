"""Reading and writing files, with errors that name the file and the line."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from pydantic import BaseModel, ValidationError

from sbench_ros.core.errors import InputError

Record = TypeVar("Record", bound=BaseModel)

DRAFTS = ".*.tmp"  # What a process that is killed while writing can leave.


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}:{line}: not UTF-8 text; save the file as UTF-8") from None


def read_json(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: this is not JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: this JSON cannot be read: {error}") from None


def read_record(model: type[Record], text: str, name: str) -> Record:
    """Parse a JSON object whose `format` must be the model's default for that field."""
    data, known = read_json(text, name), model.model_fields["format"].default
    if not isinstance(data, dict) or "format" not in data:
        raise InputError(f"{name}: expected a JSON object with the key 'format'")
    if data["format"] != known:
        raise InputError(f"{name}: this release reads format {known}, not {data['format']!r}")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{name}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the path only when it is whole. A power cut may damage it."""
    draft = path.with_name(DRAFTS.replace("*", uuid.uuid4().hex))
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_atomically(path: Path, data: bytes) -> None:
    """Replace a file, so that after a crash or a power cut it is the old one or the new."""
    path = path.resolve()
    with replacing(path) as file:
        if path.exists():
            shutil.copymode(path, file.name)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def is_stray(name: str) -> bool:
    """Whether a file has a name that file managers and editors give to their own."""
    return name.startswith(".") or name.endswith("~") or name in ("Thumbs.db", "desktop.ini")
