"""What the reference agent believes at the start of a turn."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from sbench_ros.agent.baselines.reference.language import (
    Destination,
    Meaning,
    MoveClause,
    Vocabulary,
    understand,
)
from sbench_ros.agent.baselines.reference.prompt_reader import Furniture, ObjectFact, ParsedPrompt
from sbench_ros.core.skills import PLACING

Option = TypeVar("Option")


class Situation:
    def __init__(self, prompt: ParsedPrompt, rng: str) -> None:
        self.prompt, self.memory, self.here = prompt, prompt.memory, prompt.views[-1]
        self.has_acted = bool(prompt.skill.name)
        self.just_placed = prompt.skill.name in PLACING
        self.furniture = self.memory.furniture | {piece.id: piece for piece in self.here.furniture}
        kinds = frozenset(fact.kind for fact in (*self.here.objects, *self.memory.facts))
        self._vocabulary = Vocabulary(tuple(prompt.rooms), tuple(prompt.receptacle_kinds), kinds)
        self.beliefs = self._believe()
        self._rng = rng
        request = self.understand(prompt.words[0])
        self.request = replace(request, orders=tuple(map(self._located, request.orders)))

    def understand(self, utterance: str) -> Meaning:
        return understand(utterance, self._vocabulary)

    def roll(self, kind: str) -> int:
        """A pseudo-random number from the request's words and a kind, the same in both twins."""
        seed = f"{self._rng}:{self.prompt.words[0]}:{kind}"
        return int.from_bytes(hashlib.sha256(seed.encode()).digest())

    def guess(self, kind: str, options: Sequence[Option]) -> Option | None:
        """Guess one of the options, but only if the memory is empty."""
        return options[self.roll(kind) % len(options)] if self.memory.is_empty and options else None

    def guess_place(self, kind: str, but: Destination | None = None) -> Destination | None:
        kinds = [other for other in self.prompt.receptacle_kinds if not but or other != but.kind]
        return self.guess(kind, [Destination(other) for other in kinds])

    def nearby(self, place: Destination) -> Furniture | None:
        """A fitting receptacle in this room, an open one before a closed one."""
        fitting = filter(place.fits, self.here.furniture)
        return min(fitting, key=lambda piece: piece.door == "closed", default=None)

    def room_of(self, place: Destination) -> str | None:
        known = [piece.room for piece in self.furniture.values() if place.fits(piece)]
        room = place.room or place.near or next(iter(known), None)
        return room if room != self.here.room else None

    def _located(self, order: MoveClause) -> MoveClause:
        """The clause, with "the desk" as the one where the request was made, if there is one."""
        if order.source and not order.source.room:
            source = replace(order.source, room=self.prompt.asked_in)
            if any(map(source.fits, self.furniture.values())):
                return replace(order, source=source)
        return order

    def _latest(self) -> list[ObjectFact]:
        """The last that it saw or was told of each object's place."""
        first: dict[str, ObjectFact] = {}
        latest: dict[str, ObjectFact] = {}
        for event in self.memory.events:
            if isinstance(event, str):
                said = self.understand(event)
                latest |= {key: fact for key, fact in first.items() if said.says_is_back(fact)}
            else:
                first.setdefault(event.id, replace(event, verb="saw"))
                latest[event.id] = event
        return list(latest.values())

    def _believe(self) -> list[ObjectFact]:
        """The known objects, nearest first, less those missing from the open in this room."""
        here = self.here
        shut = {piece.id for piece in here.furniture if piece.door == "closed"}
        remembered = {
            # What it picked up and no longer holds fell as it set off.
            fact.id: replace(fact, verb="dropped", under="floor", at="") if fact.is_held else fact
            for fact in self._latest()
            if fact.room != here.room or (fact.at in shut and not fact.is_held)
        }
        beliefs = remembered | {fact.id: fact for fact in here.objects}
        return sorted(
            beliefs.values(), key=lambda f: (f.room != here.room, f not in here.objects, f.id)
        )
