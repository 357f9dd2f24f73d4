"""Makes a bag that was cut off whole again, for tools that need its index and metadata."""

from collections.abc import Iterator
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.episodes.suite_writer import require_empty
from sbench_ros.storage.bag import STORAGE, BagWriter, is_closed, load_bag


def recover(path: Path, out: Path) -> Iterator[str]:
    """Copy each unfinished or damaged bag at or under the path. Yields a sentence for each."""
    if not (folders := sorted(file.parent for file in path.rglob(STORAGE))):
        raise InputError(f"there is no bag at or under {path}")
    require_empty(out)
    for folder in folders:
        bag = load_bag(folder)
        if not bag.damage and is_closed(folder):
            continue
        # A run's unfinished unit is in a hidden folder.
        copy = out.joinpath(*(part.lstrip(".") for part in folder.relative_to(path).parts))
        with BagWriter(copy) as writer:
            for name, time_ns, data in bag.messages:
                writer.write(bag.topics[name], time_ns, data)
        state = bag.damage or "has no metadata"
        yield f"{folder} {state}. Its {len(bag.messages)} whole messages are in {copy}."
