"""A life's Resuming queries: jobs that failed in part, were amended, or wait for an event.

The jobs of one ability draw on the same few objects, which are all on the table at the request.
"""

import math
from collections.abc import Sequence
from typing import Any

from sbench_ros.episodes.life.household import ROLES, Household, Thing
from sbench_ros.episodes.life.rivals import Fact, Pace, Pause, Question, Request, RivalSet, Story
from sbench_ros.episodes.life.supply import Supply
from sbench_ros.episodes.life.twinned import Twinned
from sbench_ros.episodes.life.wording import Wording, phrasebook
from sbench_ros.episodes.resolved import DONE, FAILED, HEARD
from sbench_ros.skills.executors.instant import DROPPED, GRASP_FAILED
from sbench_ros.world.layout import Receptacle


class _Jobs(RivalSet):
    family = "resuming"
    names = "purposes"

    def __init__(
        self, house: Household, supply: Supply, pace: Pace, count: int, things: list[Thing]
    ) -> None:
        super().__init__(house, pace, supply.names(self.names, count + 1), has_blank=True)
        self.things = things
        self._goals: dict[int, Receptacle] = {}

    def draw(self, slot: int, count: int) -> tuple[list[Thing], Receptacle]:
        """A job's objects, and a destination that no other job of the set has."""
        house = self.house
        things = house.rng.sample(self.things, count)
        options = (piece for piece in house.open_pieces if piece not in self._goals.values())
        self._goals[slot] = house.place_for(things, options)
        return things, self._goals[slot]

    def order(self, kind: str, slot: int, things: Sequence[Thing], **values: Any) -> int:
        """The user gives a job that is not to be done yet. It replaces any of that name."""
        house, words, goal = self.house, self.house.words, self._goals[slot]
        names = [thing.name for thing in things]
        text = words.sentence(kind, it=words.things(*names), there=words.place(goal), **values)
        if slot in self.facts:
            text = Twinned.of("{} {}".format, text, words.sentence("instead"))
        means = {"act": "plan", "what": names, "to": goal.name, "name": self.labels[slot]}
        return self.note(house.say(text, means))

    def finish(self, slot: int, left: Sequence[Thing], evidence: list[int], *channels: str) -> None:
        goal = self._goals[slot]
        expect = {
            "placed": {thing.name: goal.name for thing in left},
            "untouched": [thing.name for thing in self.things if thing not in left],
        }
        moves = [(thing, goal) for thing in left]
        self.conclude(slot, Fact(goal, expect, evidence, channels, moves, is_indirect=True))

    def resume(self, text: Twinned, question: Question, count: int = 1, **means: str) -> Request:
        chance = 1 / math.comb(len(self.things), count) / len(self.house.open_pieces)
        meaning = {"act": "resume", "name": question.label, **means}
        return Request(
            text, meaning, chance, self.things, {"mode": "stateful"} if count > 1 else {}
        )


class OnlyTried(_Jobs):
    """The robot does a named job, and one step fails unannounced. Another may need two tries."""

    ability = "only tried"

    def story(self, slot: int) -> Story:
        house, rng, words, name = self.house, self.house.rng, self.house.words, self.labels[slot]
        things, goal = self.draw(slot, 2 if self.pace is Pace.ONCE else 3)
        for thing in things:
            if thing.room != goal.room:
                house.someone_brings_near(thing, goal)
        names = [thing.name for thing in things]
        text = words.sentence("job", it=words.things(*names), there=words.place(goal), name=name)
        means = {"act": "put", "what": names, "to": goal.name, "name": name}
        evidence = [house.say(text, means, by=rng.choice(ROLES))]
        failed, retried = rng.sample(things, 2)
        for thing in things:
            if thing is retried and self.pace is not Pace.ONCE and rng.random() < 1 / 2:
                evidence.append(house.move(thing, goal, GRASP_FAILED))
            mishap = rng.choice((DROPPED, GRASP_FAILED)) if thing is failed else ""
            evidence.append(house.move(thing, goal, mishap))
        self.finish(slot, [failed], [*map(self.note, evidence)], HEARD, DONE)
        yield Pause.A_WHILE
        for thing in things:  # So that the house does not show what was done.
            house.someone_moves(thing, house.place_for([thing], house.open_pieces))

    def request(self, question: Question, words: Wording) -> Request:
        return self.resume(words.sentence("redo", name=question.label), question, only=FAILED)


class OpenJob(_Jobs):
    """A job for later, from which one object is taken off in words that do not name the job."""

    ability = "open job"

    @property
    def _left(self) -> int:
        return 1 if self.pace is Pace.ONCE else 2

    def story(self, slot: int) -> Story:
        house, words, name = self.house, self.house.words, self.labels[slot]
        things, _ = self.draw(slot, self._left + 1)
        evidence = [self.order("plan", slot, things, name=name)]
        yield Pause.OVERNIGHT
        dropped = things.pop(house.rng.randrange(len(things)))
        evidence.append(self.note(house.say(words.sentence("about", name=name))))
        text = words.sentence("never mind", it=words.things(dropped.name))
        means = {"act": "cancel", "what": dropped.name, "name": name}
        self.finish(slot, things, [*evidence, self.note(house.say(text, means))], HEARD)

    def request(self, question: Question, words: Wording) -> Request:
        return self.resume(words.sentence("do job", name=question.label), question, self._left)


class StandingOrder(_Jobs):
    """An order for whenever something happens. The request reports that in other words."""

    ability, names = "standing order", "triggers"

    def story(self, slot: int) -> Story:
        things, _ = self.draw(slot, 1)
        order = self.order("whenever", slot, things, when=self.labels[slot])
        self.finish(slot, things, [order], HEARD)
        yield from ()

    def request(self, question: Question, words: Wording) -> Request:
        news = phrasebook()["triggers"][question.label]
        return self.resume(words.sentence("it happens", news=news), question)
