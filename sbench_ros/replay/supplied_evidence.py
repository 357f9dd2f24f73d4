"""A query's evidence as lines of text: what was heard, done and seen at its evidence steps."""

from collections.abc import Iterator, Sequence

from sbench_ros.core.dialogue import Prompt
from sbench_ros.core.perception import LogEntry
from sbench_ros.episodes.resolved import ResolvedQuery
from sbench_ros.memory.arm import Utterance
from sbench_ros.memory.narration import reported

_HEADING = "A true record of some earlier steps. A higher t is later."


def evidence_lines(
    query: ResolvedQuery, prompts: Sequence[Prompt], log: Sequence[LogEntry]
) -> list[str]:
    """Write the lines from a context's prompts and log. Nothing of `expect` is used.

    A query that names no steps gets the whole context. If it names only a channel, its evidence
    came in its own earlier requests, so it also gets their words.
    """
    stamps = query.evidence.stamps if query.evidence else ()
    lines = [
        f"[t={stamp}] {sentence}"
        for stamp, sentence in _sentences(prompts, log, stamps or range(1, len(prompts) + 1))
    ]
    if query.evidence and not stamps:
        earlier = enumerate(query.requests[:-1], len(prompts) + 1)
        lines += [f"[t={stamp}] {reported(Utterance(request.text))}" for stamp, request in earlier]
    return [_HEADING, *lines]


def _sentences(
    prompts: Sequence[Prompt], log: Sequence[LogEntry], stamps: Sequence[int]
) -> Iterator[tuple[int, str]]:
    """Each sentence with its stamp, but for a sighting that repeats the last line on its thing."""
    latest: dict[str, str] = {}
    after = 0
    for stamp, prompt in enumerate(prompts, 1):
        if stamp in stamps:
            if prompt.time:
                yield stamp, f"It was {prompt.time}."
            if prompt.text:
                yield stamp, reported(Utterance(prompt.text, speaker=prompt.speaker or "user"))
            for entry in (e for e in log if after < e.observation <= prompt.observation):
                for sentence in (*entry.events, *entry.sightings):
                    thing = sentence.partition("(")[2].partition(")")[0]  # Its id comes first.
                    if sentence in entry.events or latest.get(thing) != sentence:
                        latest[thing] = sentence
                        yield stamp, sentence
        after = prompt.observation
