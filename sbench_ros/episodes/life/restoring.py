"""A life's Restoring queries: where things were when some event began."""

from sbench_ros.episodes.life.household import ROLES, Household, Thing
from sbench_ros.episodes.life.rivals import Fact, Pace, Question, Request, RivalSet, Story
from sbench_ros.episodes.life.supply import Supply
from sbench_ros.episodes.life.wording import Wording
from sbench_ros.episodes.resolved import HEARD, SEEN_AT_STOP
from sbench_ros.world.layout import Receptacle


class EarlierState(RivalSet):
    """The robot comes into a room, an event is announced, and someone moves things away."""

    ability, family = "earlier state", "restoring"

    def __init__(self, house: Household, supply: Supply, pace: Pace, count: int) -> None:
        super().__init__(house, pace, supply.names("events", count + 1), has_blank=True)
        self._things = supply.things(2 if pace is Pace.SELDOM else 1, seen=True)

    def story(self, slot: int) -> Story:
        house, things, name = self.house, self._things, self.labels[slot]
        taken = {house.room, *(thing.room for thing in things)}
        rooms = self.unused(room for room in house.site.rooms if room not in taken)
        first = house.place_for(things, (piece for piece in house.surfaces if piece.room in rooms))
        moves: list[tuple[Thing, Receptacle]] = []
        for thing in things:
            near = (piece for piece in house.surfaces if piece.room == first.room)
            moves.append((thing, house.place_for([thing], near) if moves else first))
            house.someone_moves(*moves[-1])
        arrival, text = house.go(first.room), house.words.sentence("event", name=name)
        said = house.say(text, {"act": "event", "name": name}, by=house.rng.choice(ROLES))
        for thing in things:
            away = (piece for piece in house.open_pieces if piece.room != first.room)
            house.someone_moves(thing, house.place_for([thing], away))
        expect = {"placed": {thing.name: piece.name for thing, piece in moves}}
        evidence = [self.note(arrival), self.note(said)]
        self.conclude(slot, Fact(first.room, expect, evidence, [HEARD, SEEN_AT_STOP], moves))
        yield from ()

    def request(self, question: Question, words: Wording) -> Request:
        names, house = [thing.name for thing in self._things], self.house
        text = words.sentence("restore", it=words.things(*names), name=question.label)
        means = {"act": "restore", "what": names, "name": question.label}
        # Both objects were in one room.
        per_room = len(house.surfaces) / len({piece.room for piece in house.surfaces})
        chance = 1 / len(house.surfaces) / per_room ** (len(names) - 1)
        return Request(text, means, chance, self._things, {"mode": "stateful"} if names[1:] else {})
