"""Writes a life day by day. No day depends on how many follow, so a longer life begins alike."""

import heapq
from itertools import count

from sbench_ros.episodes.generation.builder import UnsuitableError
from sbench_ros.episodes.life.filler import Filler
from sbench_ros.episodes.life.finding import Latest, TwoFacts
from sbench_ros.episodes.life.household import Household, Thing
from sbench_ros.episodes.life.look_alikes import HowOften, OnlySeen, When, Whose
from sbench_ros.episodes.life.restoring import EarlierState
from sbench_ros.episodes.life.resuming import OnlyTried, OpenJob, StandingOrder
from sbench_ros.episodes.life.rivals import Pace, Pause, RivalSet, Story
from sbench_ros.episodes.life.routine import ChangedRule, RuleWithExceptions
from sbench_ros.episodes.life.supply import Supply
from sbench_ros.episodes.life.wording import phrasebook

_PROMPTS_A_DAY = 140
_SLOTS = {Pace.ONCE: 3, Pace.SELDOM: 4, Pace.DAILY: 3}  # Beside a blank one.
_SHARED = 4  # The objects that an ability's sets have in common.
_OTHER_OBJECTS = 24
_SLOWING = 6  # A seldom story comes again when the life is so many times as old.
_DAILY_CHANCE = 0.55
_LONGEST_PAUSE = 0.2  # Of a day.
# These have a story that is short enough to give the first week's first quarter some evidence.
_EARLY = (Whose, StandingOrder, OnlySeen, OpenJob, EarlierState, RuleWithExceptions)


class Days:
    """The sets of rivals, and the times at which their stories go on. Times count days from 0."""

    def __init__(self, house: Household) -> None:
        self.house, supply = house, Supply(house)
        self.sets = _rival_sets(house, supply)
        spare = _other_objects(house, supply)
        # An errand for a thing could count as choosing it. Some of what is outside is only seen.
        owned = [thing for each in self.sets if isinstance(each, Whose) for thing in each.things]
        chosen = [
            thing for each in self.sets if isinstance(each, HowOften) for thing in each.things
        ]
        named = [thing for thing in house.things if thing.room]
        self._filler = Filler(house, spare, owned, owned + chosen, named)
        self._queue: list[tuple[float, int, Story]] = []
        self._order = count()
        self._running: set[tuple[RivalSet, int]] = set()
        for rivals in self.sets:
            self._plan_first_stories(rivals)

    def write_day(self) -> None:
        house = self.house
        house.begin_day()
        dawn = house.day - 1
        for rivals in (rivals for rivals in self.sets if rivals.pace is Pace.DAILY):
            is_when = isinstance(rivals, When)
            if (is_when and not dawn) or (dawn and house.rng.random() < _DAILY_CHANCE):
                untold = [slot for slot in rivals.slots if slot not in rivals.facts]
                slot = house.rng.choice(
                    [s for s in untold if s not in rivals.unfinished] or rivals.slots
                )
                self._add(dawn + house.rng.random(), self._tell(rivals, slot))
        while self._queue and self._queue[0][0] < house.day:
            time, _, story = heapq.heappop(self._queue)
            self._fill(time - dawn)
            house.pass_time()
            if pause := next(story, None):
                self._add(self._after(time, pause), story)
        self._fill(1)

    def _plan_first_stories(self, rivals: RivalSet) -> None:
        rng = self.house.rng
        for index, slot in enumerate(rng.sample(rivals.slots, len(rivals.slots))):
            if rivals.pace is Pace.ONCE:
                self._add(rng.random() * (1 - _LONGEST_PAUSE), self._tell(rivals, slot))
            elif rivals.pace is Pace.SELDOM:
                is_early = not index and isinstance(rivals, _EARLY)
                share = (index + rng.random()) / len(rivals.slots)
                time = 1.2 + share * (_SLOWING - 1.2)
                self._add(rng.random() if is_early else time, self._tell(rivals, slot, time))

    def _tell(self, rivals: RivalSet, slot: int, time: float = 0) -> Story:
        """A slot's story. Given its `time`, the next is planned too."""
        if time:
            self._add(time * _SLOWING, self._tell(rivals, slot, time * _SLOWING))
        if (rivals, slot) in self._running:
            return
        self._running.add((rivals, slot))
        rivals.unfinished.add(slot)
        try:
            yield from rivals.story(slot)
        except UnsuitableError:
            # Something did not fit. The slot is not asked about until its next story.
            if self.house.day == 1:
                raise
        self._running.remove((rivals, slot))

    def _add(self, time: float, story: Story) -> None:
        heapq.heappush(self._queue, (time, next(self._order), story))

    def _after(self, time: float, pause: Pause) -> float:
        rng, dusk = self.house.rng, self.house.day
        if pause is Pause.OVERNIGHT and dusk > 1:
            return dusk + rng.random() * (1 - _LONGEST_PAUSE)
        return time + rng.random() * min(_LONGEST_PAUSE, (dusk - time) / 2)

    def _fill(self, share: float) -> None:
        """Add filler until the day is as far on as that share of it."""
        while self.house.prompts_today < share * _PROMPTS_A_DAY:
            self.house.pass_time()
            self._filler.write()


def _rival_sets(house: Household, supply: Supply) -> list[RivalSet]:
    """A set of each ability at each pace. Those that need particular kinds take them first."""
    sets: list[RivalSet] = [RuleWithExceptions(house, supply, pace) for pace in Pace]
    sets += [ChangedRule(house, supply, pace) for pace in Pace]
    seen = supply.look_alikes(_SHARED, outside=True)
    sets += [each(house, supply, pace) for each in (Whose, HowOften, TwoFacts) for pace in Pace]
    sets.append(When(house, supply))
    sets += [OnlySeen(house, supply, pace, slots, seen) for pace, slots in _SLOTS.items()]
    sets += [
        each(house, supply, *item) for each in (EarlierState, Latest) for item in _SLOTS.items()
    ]
    for jobs in (OnlyTried, OpenJob, StandingOrder):
        things = supply.things(_SHARED)
        sets += [jobs(house, supply, pace, slots, things) for pace, slots in _SLOTS.items()]
    return sets


def _other_objects(house: Household, supply: Supply) -> list[Thing]:
    """Objects that no query is about. Some are look-alikes too."""
    kinds, colors = supply.rest()[:_OTHER_OBJECTS], phrasebook()["colors"]
    doubled = kinds[: _OTHER_OBJECTS - len(kinds)]
    things = [Thing(kind) for kind in kinds if kind not in doubled]
    things += [Thing(kind, color) for kind in doubled for color in house.rng.sample(colors, 2)]
    return [house.add(thing, house.open_pieces) for thing in things]
