"""The logs in which the bridge and the recorder keep a running unit's messages.

The bridge logs its own, so a message that no node reads never crosses DDS. When the unit ends, the
logs become its bag. The bridge's log of a context is that context's recording.
"""

import heapq
import shutil
import struct
import time
from collections.abc import Iterator, Mapping
from operator import itemgetter
from pathlib import Path

import msgpack
import zstandard

from sbench_ros.core import topics
from sbench_ros.core.clock import START_NS
from sbench_ros.storage.bag import BagTopic, BagWriter
from sbench_ros.storage.frames import FrameStore
from sbench_ros.storage.unit_folder import UnitFolder, show_progress

LOGS = "messages"
STOP = ""  # In a topic's place: the robot has stopped, and all about that has been published.

# When it was published, by the system's clock; its topic; its CDR, with references for frames.
LoggedMessage = tuple[int, str, bytes]

# In real time these go on, however stuck the agent is.
_IDLE = {topics.CLOCK, topics.HEARTBEAT, topics.GLIMPSE, topics.TICK, topics.EVENT}
_IDLE |= {topics.TF, topics.JOINT_STATES, topics.ODOM}
_PROGRESS_S = 0.5
_CLOCK = struct.Struct("<4xiI")


class MessageLog:
    """One node's log. Each message reaches the operating system at once, and survives a kill."""

    def __init__(self, unit: Path, node: str) -> None:
        (unit / LOGS).mkdir(exist_ok=True)
        self.frames = FrameStore(unit)
        self._unit, self._file = unit, (unit / LOGS / node).open("wb")
        self._progress_at = time.monotonic()

    def write(self, topic: str, data: bytes, sent_ns: int = 0) -> None:
        self._file.write(msgpack.packb((sent_ns or time.time_ns(), topic, self.frames.strip(data))))
        self._file.flush()
        if topic not in _IDLE and time.monotonic() > self._progress_at + _PROGRESS_S:
            self._progress_at = time.monotonic()
            show_progress(self._unit)

    def close(self) -> None:
        self._file.close()


def read_log(path: Path) -> Iterator[LoggedMessage]:
    """The whole messages of a log, or of a recording."""
    with zstandard.open(path) if path.suffix == ".zst" else path.open("rb") as file:
        yield from msgpack.Unpacker(file, use_list=False, max_buffer_size=0)


def logged_messages(unit: Path) -> Iterator[LoggedMessage]:
    """A unit's messages in the order of publication, each with its simulated time."""
    time_ns = START_NS
    logs = map(read_log, sorted((unit / LOGS).iterdir()))
    for _, topic, data in heapq.merge(*logs, key=itemgetter(0)):
        if topic != STOP:
            time_ns += 1  # This keeps the order while the world stands still.
            if topic == topics.CLOCK:
                seconds, nanoseconds = _CLOCK.unpack_from(data)
                time_ns = max(time_ns, seconds * 1_000_000_000 + nanoseconds)
            yield time_ns, topic, data


def logs_to_bag(unit: UnitFolder, described: Mapping[str, BagTopic]) -> None:
    """Replace the logs of a unit that has ended by its bag."""
    with BagWriter(unit.bag) as bag:
        for time_ns, topic, data in logged_messages(unit.path):
            bag.write(described[topic], time_ns, data)
    shutil.rmtree(unit.path / LOGS)


def keep_as_recording(unit: UnitFolder, node: str) -> None:
    with (unit.path / LOGS / node).open("rb") as log, zstandard.open(unit.recording, "wb") as file:
        shutil.copyfileobj(log, file)
