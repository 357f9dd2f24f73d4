"""What fills a day between stories: errands, talk, drives, and things that people move."""

from collections.abc import Sequence
from dataclasses import dataclass

from sbench_ros.episodes.life.household import ROLES, Household, Thing
from sbench_ros.skills.executors.instant import DROPPED, GRASP_FAILED

_WEIGHTS = {"errand": 10, "chat": 3, "remark": 4, "drive": 2, "someone moves": 8}
_WEIGHTS |= {"own": 1, "use": 2, "left": 3}  # In the words of evidence, about other things.
_MISHAPS = 0.08


@dataclass(frozen=True)
class Filler:
    """Events that change no answer."""

    house: Household
    spare: Sequence[Thing]  # No query is about these.
    asked_for: Sequence[Thing]  # People may also ask for these,
    movable: Sequence[Thing]  # move these,
    named: Sequence[Thing]  # and speak of these.

    def write(self) -> None:
        house, rng, words = self.house, self.house.rng, self.house.words
        (event,), speaker = rng.choices([*_WEIGHTS], [*_WEIGHTS.values()]), rng.choice(ROLES)
        if event == "errand":
            errand(house, rng.choice([*self.spare, *self.asked_for]))
        elif event == "drive":
            house.go(rng.choice([room for room in house.site.rooms if room != house.room]))
        elif event == "someone moves":
            thing = rng.choice([*self.spare, *self.movable])
            house.someone_moves(thing, house.place_for([thing], house.open_pieces))
        elif event == "left":
            thing = rng.choice(self.spare)
            house.someone_moves(thing, to := house.place_for([thing], house.open_pieces))
            text = words.sentence(event, it=words.things(thing.name), there=words.place(to))
            house.say(text, {"act": event, "what": thing.name, "to": to.name}, speaker)
        elif event in ("own", "use"):
            thing = rng.choice(self.spare)
            # Each spare object has one owner, however often that is said.
            owner = ROLES[self.spare.index(thing) % len(ROLES)] if event == "own" else speaker
            means = {"act": event, "what": thing.name, "owner": owner}
            house.say(words.sentence(event, it=words.things(thing.name)), means, owner)
        else:
            it = words.things(rng.choice(self.named).name)
            house.say(words.sentence(event, it=it), by=speaker)


def errand(house: Household, thing: Thing) -> int:
    """Someone has the robot move it. A first try may fail. Returns the step that works."""
    rng, words, to = house.rng, house.words, house.place_for([thing], house.open_pieces)
    text = words.sentence("errand", it=words.things(thing.name), there=words.place(to))
    house.say(text, {"act": "put", "what": thing.name, "to": to.name}, by=rng.choice(ROLES))
    if rng.random() < _MISHAPS:
        house.move(thing, to, rng.choice((DROPPED, GRASP_FAILED)))
    return house.move(thing, to)
