"""The reference agent's next tool call. Like a model, it keeps nothing between turns."""

from collections.abc import Iterable
from typing import Any

from sbench_ros.agent._reference._habits import guess, home_of
from sbench_ros.agent._reference._language import Order, understand
from sbench_ros.agent._reference._reading import Fact, Furniture, Reading
from sbench_ros.agent._stepwise import Decision
from sbench_ros.agent._tools import Abort, Done, ExecuteRskill


def plan(prompt: Reading, dice: str) -> Decision:
    return _Turn(prompt, dice).decide()


def _skill(name: Any, target: str, destination: str = "") -> ExecuteRskill:
    return ExecuteRskill(skill=name, target=target, destination=destination)


class _Turn:
    def __init__(self, prompt: Reading, dice: str) -> None:
        self._prompt = prompt
        self._dice = dice
        self._here = here = prompt.views[-1]
        self._just_placed = prompt.skill.name in ("place", "pick_and_place")
        shut = {piece.id for piece in here.furniture if piece.door == "closed"}
        # What is remembered in this room, and is neither in view nor shut away, has gone.
        remembered = {
            fact.id: fact
            for fact in prompt.memory.latest.values()
            if not fact.is_held and (fact.room != here.room or fact.at in shut)
        }
        self._beliefs = list((remembered | {fact.id: fact for fact in here.objects}).values())
        self._kinds = frozenset(fact.kind for fact in (*self._beliefs, *prompt.memory.facts))
        self._order = self._understand(prompt.words[0])

    def decide(self) -> Decision:
        order = self._order
        if order.verb in ("open", "close"):
            return self._work_door(order)
        meant = sorted(filter(self._is_meant, self._beliefs), key=self._effort)
        if self._here.holding:
            return self._carry(next((f for f in self._here.objects if f.is_held), None), meant)
        if order.verb == "hold":
            return self._fetch(meant[0]) if meant else self._search()

        homes = {fact.id: self._destination(fact) for fact in meant}
        if self._is_finished(homes):
            return Done()
        for fact in meant:
            if (home := homes[fact.id]) and fact.under != home:
                return self._fetch(fact, home)
        return self._conclude(meant, homes)

    def _understand(self, sentence: str) -> Order:
        return understand(sentence, tuple(self._prompt.receptacle_kinds), self._kinds)

    def _is_meant(self, fact: Fact) -> bool:
        if self._prompt.pointed:
            return fact.id == self._prompt.pointed.id
        source = self._order.source
        return self._order.covers(fact) and (not source or fact.under in (source, "", "gripper"))

    def _effort(self, fact: Fact) -> tuple[bool, bool, str]:
        return fact.room != self._here.room, fact not in self._here.objects, fact.id

    def _destination(self, fact: Fact) -> str | None:
        prompt, order = self._prompt, self._order
        if order.destination:
            return order.destination
        if prompt.memory.is_empty:
            candidates = [kind for kind in prompt.receptacle_kinds if kind != order.source]
            return guess(self._dice, prompt.words[0], fact.kind, candidates)
        return home_of(fact, prompt.memory, self._understand)

    def _is_finished(self, homes: dict[str, str | None]) -> bool:
        """A request for one object ends when that has been set down."""
        single = self._prompt.pointed or self._order.is_single
        return (
            bool(single)
            and self._just_placed
            and not any(fact.under == "floor" for fact in self._here.objects if fact.id in homes)
        )

    def _conclude(self, meant: list[Fact], homes: dict[str, str | None]) -> Decision:
        """Nothing that it knows of is left to move."""
        source = self._order.source
        if source and not self._prompt.pointed and not self._nearby(source):
            return self._go_to(source)
        if not meant and not source:
            return self._search()
        if (self._prompt.pointed or self._order.is_single) and meant and not any(homes.values()):
            return Abort(reason="I remember nothing about where this goes.")
        return Done()

    def _carry(self, held: Fact | None, meant: list[Fact]) -> Decision:
        if self._order.verb == "hold":
            return Done()
        # Without a detector, nothing says which object is in the gripper.
        thing = held or next(iter(meant), None)
        home = self._destination(thing) if thing else None
        if home is None:
            return Abort(reason="I do not know where to put what I hold.")
        piece = self._nearby(home)
        if piece is None:
            return self._go_to(home)
        return _skill("open" if piece.door == "closed" else "place", piece.id)

    def _fetch(self, fact: Fact, home: str | None = None) -> Decision:
        if fact.room != self._here.room:
            return _skill("navigate", fact.room)
        if fact not in self._here.objects:
            return _skill("open", fact.at)
        piece = self._nearby(home)
        if piece is None:
            return _skill("pick", fact.id)
        if piece.door == "closed":
            return _skill("open", piece.id)
        return _skill("pick_and_place", fact.id, piece.id)

    def _work_door(self, order: Order) -> Decision:
        if not order.source:
            return Abort(reason="I do not know which door is meant.")
        piece = self._nearby(order.source)
        if piece is None:
            return self._go_to(order.source)
        is_done = self._prompt.skill.name == order.verb or piece.door.startswith(order.verb)
        return Done() if is_done else _skill(order.verb, piece.id)

    def _nearby(self, kind: str | None) -> Furniture | None:
        return _first(self._here.furniture, kind)

    def _go_to(self, kind: str) -> Decision:
        known = _first(self._prompt.memory.furniture.values(), kind)
        return _skill("navigate", known.room) if known else self._next_room()

    def _search(self) -> Decision:
        order = self._order
        if not (order.kinds or order.groups or self._prompt.pointed):
            return Abort(reason="I do not understand the request.")
        return self._next_room()

    def _next_room(self) -> Decision:
        rooms = self._prompt.rooms
        return _skill("navigate", rooms[(rooms.index(self._here.room) + 1) % len(rooms)])


def _first(furniture: Iterable[Furniture], kind: str | None) -> Furniture | None:
    return next((piece for piece in furniture if piece.kind == kind), None)
