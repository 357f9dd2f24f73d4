"""What happened in a unit, in order. Words, calls and memory are quoted exactly."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sbench_ros.core import topics
from sbench_ros.core.dialogue import Outcome, Skill
from sbench_ros.core.perception import EXO
from sbench_ros.skills.skill_record import FINISHED
from sbench_ros.storage.recording import Recording

Keep = Callable[[bytes], str]
"""Stores a JPEG, and returns its address."""

_MOST_RECALLED = 60
_LONGEST_LINE = 2000
_MARKUP = 40  # The letters that a quote takes beside its own.


@dataclass(frozen=True)
class TimelineEntry:
    """One event. `text` is ours; `quotes` are the record's, each plain, added or removed."""

    kind: str
    text: str = ""
    quotes: Sequence[tuple[str, str]] = ()
    frames: Sequence[tuple[str, str]] = ()  # Address and caption.
    seconds: float = 0.0
    times: int = 1
    speaker: str = ""  # Of words that are not the user's.
    when: str = ""  # The day and time of words.
    left_out: int = 0  # Further quotes, for which there is no room.


def _quoted(*texts: str) -> list[tuple[str, str]]:
    return [("plain", text) for text in texts if text]


def _prompt(prompt: Any) -> Iterator[TimelineEntry]:
    if prompt.text or prompt.indicated:
        pointing = f"pointing at {prompt.indicated}" if prompt.indicated else ""
        kind = "request" if prompt.is_request else "person" if prompt.speaker else "user"
        said = _quoted(prompt.text)
        yield TimelineEntry(kind, pointing, said, speaker=prompt.speaker, when=prompt.time)


def _tick(tick: Any) -> Iterator[TimelineEntry]:
    if tick.tool:
        yield TimelineEntry("call", tick.tool, _quoted(tick.arguments_json))


def _model_call(call: Any) -> Iterator[TimelineEntry]:
    if call.problem:
        yield TimelineEntry("invalid", f"{call.role}: {call.problem}", _quoted(call.reply_json))


def _skill(record: Any) -> Iterator[TimelineEntry]:
    """A skill's entry, under the names that the expectation uses."""
    names = [name for name in (record.item, record.receptacle) if name]
    text = f"{record.skill.name}({', '.join(names)})" if names else str(record.skill)
    remarks = filter(None, ["" if record.status == FINISHED else record.status, record.mishap])
    yield TimelineEntry("skill", ", ".join([text, *remarks]).replace("over_", "over "))


def _memory(event: Any) -> Iterator[TimelineEntry]:
    quotes = [("removed", line) for line in event.removed] + [("added", x) for x in event.added]
    if quotes:
        yield TimelineEntry("memory", quotes=quotes)


def _recalled(read: Any) -> Iterator[TimelineEntry]:
    """What was shown, where that is not simply the whole memory."""
    if read.is_lookup or (read.has_more and not read.has_acted):
        lines = [quote for line in read.lines[-_MOST_RECALLED:] for quote in _quoted(line)]
        more = f"the last {len(lines)} of " if len(read.lines) > _MOST_RECALLED else ""
        yield TimelineEntry("recalled", f"{more}{len(read.lines)} lines", lines)


def _policy(call: Any) -> Iterator[TimelineEntry]:
    text = call.problem and f"refused: {call.problem}"
    yield TimelineEntry("policy", text, _quoted(call.sentence))


def _skill_end(end: Any) -> Iterator[TimelineEntry]:
    skill = Skill(end.skill.name, end.skill.target, end.skill.destination)
    steps = f", after {end.policy_steps} steps of the policy" if end.policy_steps else ""
    yield TimelineEntry("ended", f"{skill}: {end.reason}{steps}")


def _verdict(verdict: Any) -> Iterator[TimelineEntry]:
    text = f"{'complete' if verdict.complete else 'not complete'}, progress {verdict.progress:.2f}"
    yield TimelineEntry("verdict", text, _quoted(verdict.text))


def _answer(answer: Any) -> Iterator[TimelineEntry]:
    if answer.outcome != Outcome.REMEMBERED:
        yield TimelineEntry("answer", answer.outcome, _quoted(answer.message))


_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    topics.PROMPT: _prompt,
    topics.TICK: _tick,
    topics.MODEL_CALL: _model_call,
    topics.SKILL: _skill,
    topics.LOG: lambda log: [TimelineEntry("truth", " ".join(log.events))] if log.events else [],
    topics.MEMORY_EVENT: _memory,
    topics.MEMORY_READ: _recalled,
    topics.POLICY_CALL: _policy,
    topics.SKILL_END: _skill_end,
    topics.TASK_VERDICT: _verdict,
    topics.SAY: lambda said: [TimelineEntry("robot", quotes=_quoted(said.data))],
    topics.EVENT: lambda event: [TimelineEntry("event", event.source, _quoted(event.text))],
    topics.ANSWER: _answer,
}
TOPICS = (*_CONVERTERS, topics.OBSERVATION)


def moments(recording: Recording, keep: Keep) -> list[TimelineEntry]:
    found: list[TimelineEntry] = []
    for message in recording.messages:
        value, seconds = message.value, max(0.0, message.time_ns / 1e9 - 1)
        if message.topic == topics.OBSERVATION:
            where = f"{value.room}, passing" if value.passing else value.room
            frames = [(keep(f.jpeg), where if f.camera == EXO else f.camera) for f in value.frames]
            new = [TimelineEntry("view", frames=frames)] if frames else []
        else:
            new = list(_CONVERTERS[message.topic](value)) if message.topic in _CONVERTERS else []
        for entry in new:
            _append(found, replace(entry, seconds=seconds))
    return found


def shortened(entries: Sequence[TimelineEntry], letters: int) -> list[TimelineEntry]:
    """The entries, with about so many letters of memory in all. Each keeps its last lines."""
    of_memory = [e for e in entries if e.kind in ("memory", "recalled")]
    share = letters // max(1, len(of_memory))
    return [_within(e, share) if e.kind in ("memory", "recalled") else e for e in entries]


def _within(entry: TimelineEntry, letters: int) -> TimelineEntry:
    kept: list[tuple[str, str]] = []
    longest = min(letters, _LONGEST_LINE)
    for kind, whole in reversed(entry.quotes):
        text = whole if len(whole) <= longest else f"{whole[:longest]}\N{HORIZONTAL ELLIPSIS}"
        letters -= len(text) + _MARKUP
        if letters < 0 and kept:
            break
        kept.append((kind, text))
    left_out = entry.left_out + len(entry.quotes) - len(kept)
    return replace(entry, quotes=kept[::-1], left_out=left_out)


def _append(found: list[TimelineEntry], entry: TimelineEntry) -> None:
    """Add an entry. Frames in a row share one, as does a sentence repeated to the policy."""
    last = found[-1] if found else TimelineEntry("")
    if last.kind == entry.kind == "view":
        found[-1] = replace(last, frames=[*last.frames, *entry.frames])
    elif entry.kind == "policy" and replace(last, seconds=entry.seconds, times=1) == entry:
        found[-1] = replace(last, times=last.times + 1)
    else:
        found.append(entry)
