"""A life's Finding queries about where something is shut away."""

from dataclasses import replace

from sbench_ros.episodes.generation.builder import UnsuitableError
from sbench_ros.episodes.life.filler import errand
from sbench_ros.episodes.life.household import ROLES, USER, Household, Thing
from sbench_ros.episodes.life.rivals import Fact, Pace, Pause, Question, Request, RivalSet, Story
from sbench_ros.episodes.life.supply import Supply
from sbench_ros.episodes.life.twinned import Twinned
from sbench_ros.episodes.life.wording import Wording
from sbench_ros.episodes.resolved import DONE, HEARD
from sbench_ros.world.layout import Receptacle

_MOVES = {Pace.ONCE: (1, 2), Pace.SELDOM: (4, 8), Pace.DAILY: (1, 3)}  # Before the last one.
_BY_ROBOT = {Pace.ONCE: 0.2, Pace.SELDOM: 0.6, Pace.DAILY: 0.4}  # The share of last moves.


def possessive(role: str) -> str:
    return "my" if role == USER else f"the {role}'s"


class Latest(RivalSet):
    """An object is moved many times, and then shut away."""

    ability, family = "latest", "finding"

    def __init__(self, house: Household, supply: Supply, pace: Pace, count: int) -> None:
        super().__init__(house, pace, supply.kinds(count + 1), has_blank=True)
        self._things = [house.add(Thing(self.labels[s]), house.open_pieces) for s in self.slots]

    def story(self, slot: int) -> Story:
        house, thing = self.house, self._things[slot]
        count = house.rng.randint(*_MOVES[self.pace])
        hidden = house.rng.randrange(
            count
        )  # So that the last move is not the only one of its kind.
        for index in range(count):
            if index == hidden:
                _tell(self, thing, _container_for(house, thing, house.containers))
            elif self.pace is not Pace.ONCE and house.rng.random() < 1 / 3:
                if thing.is_shut_away:
                    house.someone_moves(thing, house.place_for([thing], house.open_pieces))
                self.note(errand(house, thing))
            else:
                _tell(self, thing, house.place_for([thing], house.open_pieces))
            yield Pause.A_WHILE
        self.conclude(slot, _shut_away(self, thing))

    def request(self, question: Question, words: Wording) -> Request:
        text = words.sentence("fetch", it=words.things(question.label))
        return Request(text, {"act": "fetch", "what": question.label}, _chance(self))


class TwoFacts(RivalSet):
    """One step says whose each look-alike is, and another day's shows where it was shut away."""

    ability, family = "two facts", "finding"

    def __init__(self, house: Household, supply: Supply, pace: Pace) -> None:
        super().__init__(house, pace, house.rng.sample(ROLES, len(ROLES)))
        self._things = supply.look_alikes(len(ROLES))
        self._claims: dict[int, int] = {}

    def story(self, slot: int) -> Story:
        house, thing, owner = self.house, self._things[slot], self.labels[slot]
        if slot not in self._claims:
            text = house.words.sentence("own", it=house.words.things(thing.name))
            means = {"act": "own", "what": thing.name, "owner": owner}
            self._claims[slot] = self.note(house.say(text, means, by=owner))
        else:
            _tell(self, thing, house.place_for([thing], house.open_pieces))
        yield Pause.OVERNIGHT
        fact = _shut_away(self, thing)
        channels = list(dict.fromkeys([HEARD, *fact.channels]))
        evidence = [self._claims[slot], *fact.evidence]
        self.conclude(slot, replace(fact, evidence=evidence, channels=channels))

    def request(self, question: Question, words: Wording) -> Request:
        kind = self._things[0].kind
        it = Twinned.of("{} {}".format, possessive(question.label), words.noun(kind))
        means = {"act": "fetch", "what": kind, "owner": question.label}
        return Request(words.sentence("fetch", it=it), means, _chance(self))


def _chance(rivals: RivalSet) -> float:
    return 1 / len(rivals.house.containers)


def _tell(rivals: RivalSet, thing: Thing, to: Receptacle) -> list[int]:
    """Someone moves it and says so, at times in two sentences of which only the first names it."""
    house, words = rivals.house, rivals.house.words
    speaker, it = house.rng.choice(ROLES), words.things(thing.name)
    means = {"act": "left", "what": thing.name, "to": to.name}
    house.someone_moves(thing, to)
    if house.rng.random() < (0.6 if to.doors else 0.3):
        lead = house.say(words.sentence("had", it=it), by=speaker)
        text = words.sentence("left it", there=words.place(to))
        return [rivals.note(lead), rivals.note(house.say(text, means, speaker))]
    text = words.sentence("left", it=it, there=words.place(to))
    return [rivals.note(house.say(text, means, speaker))]


def _container_for(house: Household, thing: Thing, options: list[Receptacle]) -> Receptacle:
    """One that is in use if it can be, so that empty ones are left for the robot."""
    try:
        return house.place_for([thing], filter(house.count_at, options))
    except UnsuitableError:
        return house.place_for([thing], options)


def _shut_away(rivals: RivalSet, thing: Thing) -> Fact:
    """The robot opens only empty containers, or it would see older evidence again."""
    house, options = rivals.house, rivals.unused(rivals.house.containers)
    empty = [piece for piece in options if not house.count_at(piece)]
    if empty and house.rng.random() < _BY_ROBOT[rivals.pace]:
        piece = house.rng.choice(empty)
        if thing.room != piece.room or thing.is_shut_away:
            house.someone_brings_near(thing, piece)
        if thing.room == piece.room and not thing.is_shut_away and house.fits([thing], piece):
            text = house.words.sentence("hide", it=house.words.things(thing.name))
            house.say(text, by=house.rng.choice(ROLES))
            house.work_door("open", piece)
            evidence = [rivals.note(house.move(thing, piece))]
            house.work_door("close", piece)
            return Fact(piece, {"held": thing.name}, evidence, [DONE])
    piece = _container_for(house, thing, options)
    evidence = _tell(rivals, thing, piece)
    return Fact(piece, {"held": thing.name}, evidence, [HEARD], is_indirect=len(evidence) > 1)
