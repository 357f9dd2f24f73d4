"""What fills a day between stories: errands, talk, drives, and things that people move."""

from collections.abc import Sequence

from sbench_ros.episodes.life.household import ROLES, Household, Thing
from sbench_ros.skills.executors.instant import DROPPED, GRASP_FAILED

_WEIGHTS = {"errand": 5, "chat": 2, "remark": 3, "drive": 1, "someone moves": 4}
_MISHAPS = 0.08


def fill(house: Household, movable: Sequence[Thing], named: Sequence[Thing]) -> None:
    """One event that changes no answer. It may move the `movable`, and speak of the `named`."""
    rng, words = house.rng, house.words
    (event,), thing = rng.choices([*_WEIGHTS], [*_WEIGHTS.values()]), rng.choice(movable)
    if event == "errand":
        errand(house, thing)
    elif event == "drive":
        house.go(rng.choice([room for room in house.site.rooms if room != house.room]))
    elif event == "someone moves":
        house.someone_moves(thing, house.place_for([thing], house.open_pieces))
    else:
        it = words.things(rng.choice(named).name)
        house.say(words.sentence(event, it=it), by=rng.choice(ROLES))


def errand(house: Household, thing: Thing) -> int:
    """Someone has the robot move it. A first try may fail. Returns the step that works."""
    rng, words, to = house.rng, house.words, house.place_for([thing], house.open_pieces)
    text = words.sentence("errand", it=words.things(thing.name), there=words.place(to))
    house.say(text, {"act": "put", "what": thing.name, "to": to.name}, by=rng.choice(ROLES))
    if rng.random() < _MISHAPS:
        house.move(thing, to, rng.choice((DROPPED, GRASP_FAILED)))
    return house.move(thing, to)
