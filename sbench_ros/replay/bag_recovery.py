"""Makes whole bags of what a killed run has left, and of bags that were cut off."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.episodes.suite_writer import require_empty
from sbench_ros.storage.bag import STORAGE, BagWriter, is_closed, load_bag
from sbench_ros.storage.frames import FrameStore, MissingFrameError
from sbench_ros.storage.message_log import LOGS, logged_messages


def recover(path: Path, out: Path) -> Iterator[str]:
    """Copy each unfinished or damaged bag at or under the path. Yields a sentence for each."""
    unfinished = sorted(log.parents[1] for log in path.rglob(f"{LOGS}/recorder"))
    bags = sorted(file.parent for file in path.rglob(STORAGE) if file.parents[1] not in unfinished)
    if not (bags or unfinished):
        raise InputError(f"there is no bag at or under {path}")
    require_empty(out)

    def place_of(folder: Path) -> Path:
        # A run's unfinished unit is in a hidden folder.
        return out.joinpath(*(part.lstrip(".") for part in folder.relative_to(path).parts))

    for unit in unfinished:
        count = _write_logged(unit, copy := place_of(unit / "bag"))
        yield f"{unit} did not end. Its {count} whole messages are in {copy}."
    for folder in bags:
        bag = load_bag(folder)
        if not bag.damage and is_closed(folder):
            continue
        with BagWriter(copy := place_of(folder)) as writer:
            for name, time_ns, data in bag.messages:
                writer.write(bag.topics[name], time_ns, data)
        state = bag.damage or "has no metadata"
        yield f"{folder} {state}. Its {len(bag.messages)} whole messages are in {copy}."


def _write_logged(unit: Path, bag: Path) -> int:
    from sbench_ros.nodes.harness.message_schemas import describe_recorded

    described, store, count = describe_recorded(), FrameStore(unit), 0
    with BagWriter(bag) as writer, suppress(MissingFrameError, ValueError, KeyError, TypeError):
        for time_ns, topic, data in logged_messages(unit):
            writer.write(described[topic], time_ns, store.restore(data))
            count += 1
    return count
