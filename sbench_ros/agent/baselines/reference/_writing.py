"""The reference agent's notes: what it heard, and whatever it perceives to have changed."""

from dataclasses import replace
from typing import Any

from sbench_ros.agent.baselines.reference._memory_operations import operations
from sbench_ros.agent.baselines.reference._sentences import JOINT, SAID, sentences_of
from sbench_ros.agent.baselines.reference.prompt_reader import ObjectFact, ParsedPrompt, read_prompt
from sbench_ros.core.dialogue import Skill
from sbench_ros.core.model import ModelRequest
from sbench_ros.core.templates import quote
from sbench_ros.memory.arms.notes_rewrite import MOST_CHARACTERS

_EVENT = "\n## What has just happened\n"


def write(request: ModelRequest) -> tuple[str, dict[str, Any]]:
    """The writer's call: a tool's name, and its arguments."""
    head, *events = request.text.split(_EVENT)
    page, notes = read_prompt(head).page, list[str]()
    for event in events:
        noted = (f"[t=0] {note}" for note in notes)
        notes += new_notes(read_prompt("\n".join([head, *noted, event])))
    if page.is_sectioned:
        return "MemoryWrite", {"operations": operations(page, notes)}
    if page.most_notes:
        notes = _packed(_latest([*page.notes, *notes]), page.most_notes)
    return "MemoryWrite", {"notes": notes}


def new_notes(prompt: ParsedPrompt) -> list[str]:
    notes = [SAID + quote(words) for words in prompt.words]
    latest, furniture = prompt.memory.latest, dict(prompt.memory.furniture)
    for view in prompt.views:
        for piece in view.furniture:
            if furniture.get(piece.id) != piece:
                furniture[piece.id] = piece
                door = f", {piece.door}," if piece.door else ""
                notes.append(f"I saw the {piece.kind} ({piece.id}){door} in the {piece.room}.")
        for seen in view.objects:
            if fact := _news(seen, latest.get(seen.id), prompt.skill):
                latest[fact.id] = fact
                place = f"{fact.relation} the {fact.under}" + (f" ({fact.at})" if fact.at else "")
                thing = f"the {fact.color} {fact.kind} ({fact.id})"
                notes.append(f"I {fact.verb} {thing} {place} in the {fact.room}.")
    return notes


def _latest(notes: list[str]) -> list[str]:
    """Drop the oldest sentences until the notes are short enough, also once they are joined."""
    while notes and len(JOINT.join(notes)) > MOST_CHARACTERS:
        notes[:1] = filter(None, [JOINT.join(sentences_of(notes[0])[1:])])
    return notes


def _packed(notes: list[str], most: int) -> list[str]:
    """Fit notes into `most` with no loss, by joining the two shortest neighbours in turn."""
    while len(notes) > most:
        at = min(range(len(notes) - 1), key=lambda i: len(notes[i]) + len(notes[i + 1]))
        notes[at : at + 2] = [notes[at] + JOINT + notes[at + 1]]
    return notes


def _news(seen: ObjectFact, known: ObjectFact | None, skill: Skill) -> ObjectFact | None:
    if not seen.under:
        return None
    if seen.is_held:
        return replace(known, verb="picked up") if known and not known.is_held else None
    if known and known.is_held:
        was_put = skill.name == "place" and skill.target == seen.at
        return replace(seen, verb="put" if was_put else "dropped")
    if known and (known.at, known.room) == (seen.at, seen.room):
        return None
    was_put = skill == Skill("pick_and_place", seen.id, seen.at)
    return replace(seen, verb="put" if was_put else "saw")
