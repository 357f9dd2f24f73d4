"""Turns the reference agent's new sentences into operations on MEMORY.md."""

from typing import Any

from sbench_ros.agent.baselines.reference._sentences import SAID, MemoryText, with_ids
from sbench_ros.agent.baselines.reference.prompt_reader import ParsedMemory

_IMPORTANCE = {"preferences": 0.9, "object_locations": 0.6, "home_map": 0.4}


def operations(page: MemoryText, sentences: list[str]) -> list[dict[str, Any]]:
    """The operations that add sentences, each superseding the last entry on its subject.

    The old entry stays readable as history. Sentences are numbered, or one that came true again
    would be consolidated away.
    """
    current = {_topic(e.sentence): e.content for e in sorted(page.entries) if e.is_current}
    first = max((entry.number for entry in page.entries), default=0) + 1
    result = []
    for number, sentence in enumerate(sentences, first):
        section, subject = topic = _topic(sentence)
        target = current.get(topic, "") if subject else ""
        current[topic] = content = f"#{number} {sentence}"
        result.append(
            {
                "op": "supersede" if target else "add",
                "section": section,
                "content": content,
                "target": target,
                "importance": _IMPORTANCE[section],
            }
        )
    return result


def _topic(sentence: str) -> tuple[str, str]:
    """A section, and the id of what the sentence is about."""
    if sentence.startswith(SAID):
        return "preferences", ""
    alone = ParsedMemory()
    alone.recall(with_ids(sentence, {}))
    if alone.facts:
        return "object_locations", alone.facts[0].id
    return "home_map", next(iter(alone.furniture), "")
