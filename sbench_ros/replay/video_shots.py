"""Cuts a unit into shots: what the camera saw, where things were, and what was said."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from json import loads
from typing import Any

from sbench_ros.core import topics
from sbench_ros.core.clock import STEP_NS
from sbench_ros.core.perception import EXO, Pose
from sbench_ros.storage.recording import BagMessage, Recording
from sbench_ros.world.robot.transforms import MAP, ODOM
from sbench_ros.world.state import WorldState

TOPICS = (
    *(topics.OBSERVATION, topics.GLIMPSE, topics.STATE, topics.TF, topics.PROMPT, topics.VERDICT),
    *(topics.TICK, topics.ANSWER, topics.MEMORY_EVENT, topics.SKILL, topics.SKILL_END),
)

_START_NS = 1_000_000_000
_READING_S = 1.5  # For each new caption.
_VERDICT_S = 4.0
_STILL_S = 1.0  # The longest that an unchanged picture is shown.
_CALLS_SHOWN = 3
_ID = re.compile(r"\b[or][0-9a-f]{6}\b")  # The viewer gets the author's name for it.


@dataclass(frozen=True)
class Shot:
    """What a video shows for some seconds. `path` ends where the robot is."""

    seconds: float = 0.0
    step: int = 0
    jpeg: bytes = b""
    state: WorldState | None = None
    path: tuple[Pose, ...] = ()
    words: str = ""
    said_by: str = ""  # With the time. Empty for the user of an episode without times.
    calls: tuple[str, ...] = ()
    verdict: str = ""

    @property
    def speech(self) -> str:
        """The words in quotes, after who said them and when."""
        quoted = self.words and f'"{self.words}"'
        return f"{self.said_by}: {quoted}" if self.said_by else quoted


def shots_of(recording: Recording, film: Mapping[int, bytes]) -> Iterator[Shot]:
    """Yield the shots. Captions get reading time, as the clock stops while the agent thinks."""
    changes = list(_changes(recording))
    changes += [((step, -1, 0), {"jpeg": jpeg}) for step, jpeg in film.items()]
    shot, is_unread = Shot(), False
    for (step, _, _), change in sorted(changes, key=lambda entry: entry[0]):
        is_caption = not {"words", "call", "verdict"}.isdisjoint(change)
        passed = min((step - shot.step) * STEP_NS / 1e9, _STILL_S)
        if shot.jpeg and (passed or (is_unread and is_caption)):
            yield replace(shot, seconds=_READING_S if is_unread else passed)
            is_unread = False
        if call := change.pop("call", ""):
            change["calls"] = (*shot.calls, call)[-_CALLS_SHOWN:]
        if pose := change.pop("pose", None):
            change["path"] = (*shot.path, pose)
        shot, is_unread = replace(shot, step=step, **change), is_unread or is_caption
    if shot.jpeg:
        yield replace(shot, seconds=_VERDICT_S)


def _changes(recording: Recording) -> Iterator[tuple[tuple[int, int, int], dict[str, Any]]]:
    """Yield each change with its sort key, since a bag's order is only that of arrival."""
    steps = {seen.index: seen.step for seen in recording.of(topics.OBSERVATION)}
    has_ticks = any(tick.tool for tick in recording.of(topics.TICK))
    things = (t for s in recording.of(topics.STATE) for t in (*s.objects, *s.receptacles))
    names = {thing.id: thing.name for thing in things}
    latest, ticks = 0, 0
    for order, message in enumerate(recording.messages):
        value, step = message.value, max(latest, (message.time_ns - _START_NS) // STEP_NS)
        if message.topic == topics.PROMPT:
            step = steps.get(value.observation, step)
        elif message.topic == topics.TF and value.transforms:
            stamp = value.transforms[0].header.stamp
            step = (stamp.sec * _START_NS + stamp.nanosec - _START_NS) // STEP_NS
        step = getattr(value, "step", step)
        latest, ticks = max(latest, step), ticks + (message.topic == topics.TICK)
        if change := _view(message) or _caption(message, ticks, has_ticks=has_ticks):
            if "call" in change:
                change["call"] = _ID.sub(lambda id_: names.get(id_[0], id_[0]), change["call"])
            yield (step, 0, order), change


def _view(message: BagMessage) -> dict[str, Any]:
    value = message.value
    if message.topic in (topics.OBSERVATION, topics.GLIMPSE):
        return next(({"jpeg": frame.jpeg} for frame in value.frames if frame.camera == EXO), {})
    if message.topic == topics.STATE:
        return {"state": value}
    for link in value.transforms if message.topic == topics.TF else ():
        if link.header.frame_id in (ODOM, MAP):  # In older bags the base is a child of `map`.
            at, turn = link.transform.translation, link.transform.rotation
            return {"pose": Pose(at.x, at.y, 2 * math.atan2(turn.z, turn.w))}
    return {}


def _caption(message: BagMessage, tick: int, *, has_ticks: bool) -> dict[str, Any]:
    value = message.value
    match message.topic:
        case topics.PROMPT if value.text:
            speaker = value.speaker or ("user" if value.time else "")
            return {"words": value.text, "said_by": ", ".join(filter(None, (speaker, value.time)))}
        case topics.TICK if value.tool:
            return {"call": f"Tick {tick}: {value.tool}({_arguments(value.arguments_json)})"}
        case topics.TICK if value.outcome == "invalid":
            return {"call": f"Tick {tick}: invalid reply. {value.reason}"}
        case topics.SKILL if not has_ticks or value.status not in ("finished", "continued"):
            return {"call": f"{value.skill}: {value.status}"}
        case topics.SKILL_END if value.reason not in ("finished", "canceled"):
            return {"call": f"{value.skill.name} ended: {value.reason}"}
        case topics.ANSWER if not has_ticks and value.outcome != "remembered":
            return {"call": f"Answer: {value.outcome}"}
        case topics.MEMORY_EVENT if not has_ticks and value.added:
            return {"call": f"Remembered: {' '.join(value.added)}"}
        case topics.VERDICT if "success" in (row := loads(value.row_json)):
            cause = f" ({row['cause']})" if row["cause"] else ""
            failure = f"Failure{cause}: {'; '.join(row['faults'])}"
            return {"verdict": "Success" if row["success"] else failure}
    return {}


def _arguments(text: str) -> str:
    """Format a call's arguments. An external agent's need not be a JSON object."""
    try:
        return ", ".join(f"{name}={value}" for name, value in loads(text).items() if value)
    except (ValueError, AttributeError):
        return text
