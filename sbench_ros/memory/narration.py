"""Puts an experience into plain sentences, from what the robot perceived alone."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import HELD, Item, Observation
from sbench_ros.core.skills import PLACING
from sbench_ros.core.templates import quote
from sbench_ros.memory.arm import Experience, Utterance


def named(item: Item) -> str:
    color = "" if item.is_receptacle else f"{item.color} "
    return f"the {color}{item.kind} ({item.id})"


def reported(utterance: Utterance) -> str:
    return f"The {utterance.speaker} said: {quote(utterance.text)}"


def located(item: Item, room: str) -> str:
    """An item with its door or its support, as far as they are known, and its room."""
    if item.door:
        return f"{named(item)}, {item.door}, in the {room}"
    support = f" ({item.support})" if item.support else ""
    under = (
        f" {item.relation or 'on'} the {item.support_kind}{support}" if item.support_kind else ""
    )
    return f"{named(item)}{under} in the {room}"


@dataclass
class Narrator:
    """On coming into a room it lists all that it sees, and while it stays only what changes."""

    room: str = ""
    in_view: dict[str, Item] = field(default_factory=dict)
    holding: bool = False

    def sentences(self, experience: Experience) -> Iterator[str]:
        if experience.time:
            yield f"It was {experience.time}."
        for utterance in experience.heard:
            yield reported(utterance)
            if utterance.indicated:
                yield f"The user was pointing at {named(utterance.indicated)}."
        if skill := experience.skill:
            known = self.in_view | {i.id: i for o in experience.observations for i in o.inventory}
            words = [
                named(known[w]) if w in known else w for w in (skill.target, skill.destination)
            ]
            yield f"I commanded {skill.name}({', '.join(filter(None, words))})."
        if experience.refusal:
            yield f"It was refused: {quote(experience.refusal)}"
        for index, observation in enumerate(experience.observations, 1):
            # A request's own view comes before its first skill.
            is_before = experience.heard and index == 1 < len(experience.observations)
            yield from self._seen(observation, skill if skill and not is_before else Skill())
        if skill and skill.name == "pick" and not (experience.refusal or self.holding):
            yield "My gripper stayed empty."

    def _seen(self, observation: Observation, skill: Skill) -> Iterator[str]:
        room, before = observation.room, self.in_view
        is_new = room != self.room or skill.name == "navigate"
        if is_new:
            yield f"I {'passed through' if observation.passing else 'was in'} the {room}."
        now = {item.id: item for item in observation.inventory}
        for item in now.values():
            if sentence := self._news(item, before.get(item.id), room, skill, is_new=is_new):
                yield sentence
        if not (is_new or observation.passing):
            yield from (f"I no longer saw {named(i)}." for i in before.values() if i.id not in now)
        if observation.holding != self.holding:
            yield f"My gripper {'closed on something' if observation.holding else 'was empty'}."
        carried = {i.id: i for i in before.values() if i.relation == HELD and observation.holding}
        self.room, self.in_view, self.holding = room, carried | now, observation.holding

    @staticmethod
    def _news(item: Item, was: Item | None, room: str, skill: Skill, *, is_new: bool) -> str:
        if item.relation == HELD:
            return f"I picked up {located(was, room)}." if was and was.relation != HELD else ""
        was_mine = was and (was.relation == HELD or skill.target == item.id)
        if was and was_mine and (was.support, was.relation) != (item.support, item.relation):
            is_put = skill.name in PLACING and item.support in (skill.target, skill.destination)
            return f"I {'put' if is_put and item.support else 'dropped'} {located(item, room)}."
        has_changed = not was or located(was, room) != located(item, room)
        return f"I saw {located(item, room)}." if is_new or has_changed else ""
