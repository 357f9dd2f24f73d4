"""The public functions: plain data in and out.

Their imports are late, since importing any module of this package imports this one.
"""

import json
import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sbench_ros.core.errors import InputError

if TYPE_CHECKING:
    from sbench_ros.core.document import Document, Place


def read_episode(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Read and check a YAML or JSON file, or raise `InputError`.

    The result has the keys that the file has, in their canonical spelling. Whatever may be one or
    many is a list, and each request is a mapping.
    """
    from sbench_ros.core.document import read_document

    return _checked(read_document(Path(path), hyphens_differ=True), Path(path).parent)


def check_episode(data: Mapping[str, Any], *, folder: str | os.PathLike[str] = ".") -> None:
    """Raise `InputError` unless the episode can run. Its paths are relative to `folder`."""
    _checked(_document(data, "episode"), Path(folder))


def write_episode(data: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    """Check an episode and write it, as YAML or JSON by the suffix, or raise `InputError`."""
    from sbench_ros.core.document import read_document
    from sbench_ros.episodes.suite_writer import episode_text

    file = Path(path)
    if file.suffix.lower() not in (".yaml", ".yml", ".json"):
        raise InputError(f"{file}: the name of an episode file ends in .yaml, .yml or .json")
    episode = _checked(_document(data, str(file)), file.parent)
    for query in episode["queries"]:
        requests = [request if len(request) > 1 else request["say"] for request in query["say"]]
        is_one_text = len(requests) == 1 and isinstance(requests[0], str)
        query["say"] = requests[0] if is_one_text else requests
    if file.suffix.lower() == ".json":
        text = json.dumps(episode, indent=2, ensure_ascii=False) + "\n"
    else:
        text = episode_text(episode)

    file.parent.mkdir(parents=True, exist_ok=True)
    unfinished = file.with_name(f".{os.getpid()}.{file.name}")
    try:
        unfinished.write_text(text, "utf-8")
        read_document(unfinished, hyphens_differ=True)  # The limits on a file's size.
        unfinished.replace(file)
    except InputError as error:
        raise InputError(str(error).replace(str(unfinished), str(file))) from None
    finally:
        unfinished.unlink(missing_ok=True)


def episode_schema() -> dict[str, Any]:
    """The JSON Schema (draft 2020-12) of format 1, in its canonical spelling."""
    from sbench_ros.episodes._json_schema import build_schema

    return build_schema()


def _checked(document: "Document", folder: Path) -> dict[str, Any]:
    from sbench_ros.core.document import Problem
    from sbench_ros.core.file_models import parse
    from sbench_ros.episodes.compiler import compile_episode
    from sbench_ros.episodes.schema import Episode

    episode = parse(Episode, document)
    try:
        compile_episode(episode, folder, "builtin")
    except Problem as problem:
        raise InputError(document.describe(problem.place, str(problem))) from None
    return dict(json.loads(episode.model_dump_json(exclude_unset=True)))


def _document(data: Any, source: str) -> "Document":
    """Wrap data as a `Document`, enforcing the limits of a file, on which the model relies."""
    from sbench_ros.core.document import Document
    from sbench_ros.core.name_matching import fold
    from sbench_ros.core.yaml_limits import MOST_DEPTH, MOST_VALUES

    document, values = Document(source), count(1)

    def plain(value: Any, place: "Place") -> Any:
        if len(place) > MOST_DEPTH:
            raise InputError(f"{source}: nested deeper than the limit of {MOST_DEPTH} levels")
        if next(values) > MOST_VALUES:  # Shared lists, as aliases load, multiply in the copy.
            raise InputError(f"{source}: past the limit of {MOST_VALUES:,} values")
        if isinstance(value, Mapping):
            spellings: dict[str, str] = {}
            for key in value:
                if not isinstance(key, str):
                    raise InputError(document.describe(place, f"the key {key!r} is not text"))
                if (first := spellings.setdefault(fold(key), key)) != key:
                    cause = f"given twice; the first is {first!r}"
                    raise InputError(document.describe((*place, key), cause))
            return {key: plain(inner, (*place, key)) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [plain(inner, (*place, index)) for index, inner in enumerate(value)]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    document.data = plain(data, ())
    return document
