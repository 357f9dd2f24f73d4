"""A life's Finding queries about which of several look-alikes is meant.

All of them are on the table when the request is made. Otherwise every later sighting of the right
one would be evidence too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sbench_ros.episodes.calendar import weekday
from sbench_ros.episodes.generation.builder import UnsuitableError
from sbench_ros.episodes.life.finding import possessive
from sbench_ros.episodes.life.household import ROLES, USER, Household, Thing
from sbench_ros.episodes.life.rivals import Fact, Pace, Pause, Question, Request, RivalSet, Story
from sbench_ros.episodes.life.supply import Supply
from sbench_ros.episodes.life.twinned import Twinned
from sbench_ros.episodes.life.wording import Wording
from sbench_ros.episodes.resolved import (
    DONE,
    HEARD,
    MOST_USED,
    PUT_AFTER,
    SEEN_AT_STOP,
    SEEN_IN_PASSING,
    SEEN_WITH,
    WHICH_ONE,
)

_MOST_CHOICES = 30  # More would not fit a small budget of tokens.
_EMPTIEST = 3


class _WhichOne(RivalSet):
    family = "finding"
    things: list[Thing]

    def fact(self, thing: Thing, evidence: Sequence[int], channel: str) -> Fact:
        others = [other.name for other in self.things if other is not thing]
        return Fact(thing, {"held": thing.name, "untouched": others}, evidence, [channel])

    def fetch(self, words: Wording, phrase: str, means: dict[str, Any], **values: Any) -> Request:
        kind = self.things[0].kind
        values["kind"] = words.noun(kind)
        text = words.sentence("fetch", it=Twinned.of(lambda given: phrase.format(**given), values))
        means = {"act": "fetch", "what": kind, **means}
        return Request(text, means, 1 / len(self.things), self.things, {"variant": WHICH_ONE})


class Whose(_WhichOne):
    """Each person says which is theirs, and may later change to the spare one."""

    ability = "whose"

    def __init__(self, house: Household, supply: Supply, pace: Pace) -> None:
        super().__init__(house, pace, house.rng.sample(ROLES, len(ROLES)))
        self.things = supply.look_alikes(len(ROLES) + 1)

    def story(self, slot: int) -> Story:
        house, words, owner = self.house, self.house.words, self.labels[slot]
        thing = house.rng.choice(self.unused(self.things))
        if old := self.facts.get(slot):
            before = words.things(old.expect["held"])
            text = words.sentence("own instead", it=words.things(thing.name), old=before)
        else:
            text = words.sentence("own", it=words.things(thing.name))
        claim = house.say(text, {"act": "own", "what": thing.name, "owner": owner}, by=owner)
        self.conclude(slot, self.fact(thing, [self.note(claim)], HEARD))
        yield from ()

    def request(self, question: Question, words: Wording) -> Request:
        means = {"owner": question.label}
        return self.fetch(words, "{whose} {kind}", means, whose=possessive(question.label))


class HowOften(_WhichOne):
    """Each person chooses one at a time. A later story gives them another favourite."""

    ability = "how often"

    def __init__(self, house: Household, supply: Supply, pace: Pace) -> None:
        super().__init__(house, pace, house.rng.sample(ROLES, len(ROLES)))
        self.things = supply.look_alikes(len(ROLES) + 1)
        self._choices: dict[int, dict[int, Thing]] = defaultdict(dict)  # By slot, then step.
        self._favourites: dict[int, Thing] = {}

    def story(self, slot: int) -> Story:
        house, rng, person = self.house, self.house.rng, self.labels[slot]
        best = rng.choice([t for t in self.things if t not in self._favourites.values()])
        self._favourites[slot] = best
        others = [thing for thing in self.things if thing is not best]
        counts = Counter([*self._choices[slot].values(), *others])
        needed = max(n for thing, n in counts.items() if thing is not best) + 1 - counts[best]
        choices = [*others, *[best] * needed]
        for index, thing in enumerate(rng.sample(choices, len(choices))):
            yield from [Pause.A_WHILE] * bool(index)
            text = house.words.sentence("use", it=house.words.things(thing.name))
            step = house.say(text, {"act": "use", "what": thing.name, "owner": person}, by=person)
            self._choices[slot][self.note(step)] = thing
        self.conclude(slot, self.fact(best, [*self._choices[slot]], HEARD))

    def questions(self) -> Iterator[Question]:
        is_short = all(len(steps) <= _MOST_CHOICES for steps in self._choices.values())
        return super().questions() if is_short else iter(())

    def request(self, question: Question, words: Wording) -> Request:
        who = "I have" if question.label == USER else f"the {question.label} has"
        means = {"only": MOST_USED, "owner": question.label}
        return self.fetch(words, words.phrase(MOST_USED), means, who=who)


class When(_WhichOne):
    """On many days the robot puts the same things away, each time in another order."""

    ability = "when"

    def __init__(self, house: Household, supply: Supply) -> None:
        super().__init__(house, Pace.DAILY, supply.kinds(3))
        self.things = supply.look_alikes(len(self.labels))
        self._others = [house.add(Thing(label), house.open_pieces) for label in self.labels]
        self._days: dict[int, dict[int, Fact]] = {}

    def story(self, slot: int) -> Story:
        """One story makes the day's fact for every slot."""
        house, rng, moved = self.house, self.house.rng, [*self.things, *self._others]
        pieces = [piece for piece in house.open_pieces if piece not in [t.piece for t in moved]]
        rooms = Counter(piece.room for piece in pieces)
        pairs = zip(rng.sample(self.slots, 3), rng.sample(self.things, 3), strict=True)
        order = [(slot, self._others[slot], thing) for slot, thing in pairs]
        in_order = [thing for _, *pair in order for thing in pair]
        goal = house.place_for(in_order, (piece for piece in pieces if rooms[piece.room] > 1))
        for thing in (thing for thing in rng.sample(moved, len(moved)) if thing.room != goal.room):
            house.someone_brings_near(thing, goal)
        names = sorted(label.values[0] for label in self.labels)
        it = house.words.things(*names, *(thing.name for thing in self.things))
        house.say(house.words.sentence("put away", it=it, there=house.words.place(goal)))
        self._days[house.day] = {
            slot: self.fact(thing, [self.note(house.move(t, goal)) for t in (other, thing)], DONE)
            for slot, other, thing in order
        }
        self.unfinished.clear()
        yield Pause.A_WHILE
        for thing in moved:
            house.someone_moves(thing, house.place_for([thing], house.open_pieces))

    def questions(self) -> Iterator[Question]:
        return (q for day, facts in self._days.items() for q in self.questions_on(facts, day))

    def request(self, question: Question, words: Wording) -> Request:
        day, age = question.day, self.house.day - question.day
        # An anchor has the same words at every length.
        near = {0: "today", 1: "yesterday"}.get(age, f"on {weekday(day)}")
        when = near if day > 1 and age < 7 else f"on day {day}"
        means = {"only": PUT_AFTER, "other": question.label, "day": day}
        other = words.noun(question.label)
        return self.fetch(words, words.phrase(PUT_AFTER), means, day=when, other=other)


class OnlySeen(_WhichOne):
    """Two things share a surface for the length of one drive. Nobody speaks of either."""

    ability = "only seen"

    def __init__(
        self, house: Household, supply: Supply, pace: Pace, count: int, things: list[Thing]
    ) -> None:
        super().__init__(house, pace, supply.kinds(count + 1, seen=True), has_blank=True)
        self.things = things
        self._others = [house.add(Thing(self.labels[slot])) for slot in self.slots]

    def story(self, slot: int) -> Story:
        house, rng, layout = self.house, self.house.rng, self.house.site.layout
        neighbours = [self.facts[s].answer for s in (slot - 1, slot, slot + 1) if s in self.facts]
        thing = rng.choice([thing for thing in self.things if thing not in neighbours])
        pair, away = [self._others[slot], thing], [r for r in house.site.rooms if r != house.room]
        goals = defaultdict(list)  # For each room, the drives that pass it.
        for goal in away if not layout.scene else ():
            for room in layout.rooms_between(house.room, goal):
                goals[room.name].append(goal)
        surfaces = [p for p in house.surfaces if p.room != house.room and house.fits(pair, p)]
        if not (surfaces := [piece for piece in surfaces if piece.room in goals] or surfaces):
            raise UnsuitableError
        piece = rng.choice(sorted(surfaces, key=house.count_at)[:_EMPTIEST])
        for each in pair:
            house.someone_moves(each, piece)
        is_passed = piece.room in goals
        drive = self.note(house.go(rng.choice(goals[piece.room]) if is_passed else piece.room))
        if not is_passed:
            house.go(rng.choice([room for room in house.site.rooms if room != piece.room]))
        for each in pair:
            house.someone_moves(each, None)
        self.conclude(
            slot, self.fact(thing, [drive], SEEN_IN_PASSING if is_passed else SEEN_AT_STOP)
        )
        yield from ()

    def request(self, question: Question, words: Wording) -> Request:
        means = {"only": SEEN_WITH, "other": question.label}
        return self.fetch(words, words.phrase(SEEN_WITH), means, other=words.noun(question.label))
