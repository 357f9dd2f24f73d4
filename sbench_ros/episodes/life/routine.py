"""A life's Routine queries: rules that changed, and exceptions. They point at a new object."""

from collections.abc import Sequence
from typing import Any

from sbench_ros.episodes.life.finding import possessive
from sbench_ros.episodes.life.household import ROLES, USER, Household, Thing
from sbench_ros.episodes.life.rivals import Fact, Pace, Pause, Question, Request, RivalSet, Story
from sbench_ros.episodes.life.supply import Supply
from sbench_ros.episodes.life.twinned import Twinned
from sbench_ros.episodes.life.wording import Wording
from sbench_ros.episodes.resolved import HEARD, SEEN_AT_STOP
from sbench_ros.world.layout import Receptacle

_GROUPS = 3
_MEMBERS = 2  # Of each group in the context. Each is corrected once.


class _Rules(RivalSet):
    family = "routine"

    def __init__(self, house: Household, pace: Pace, labels: Sequence[str]) -> None:
        super().__init__(house, pace, labels)
        layout = house.site.layout
        # Any receptacle of the right kind counts, so none of that kind may be in the start room.
        near = {piece.kind for piece in layout.receptacles if piece.room == house.source.room}
        self._kinds = sorted({piece.kind for piece in house.open_pieces} - near)
        self.homes: dict[int, Receptacle] = {}

    def draw_home(self, slot: int, things: Sequence[Thing] = ()) -> Receptacle:
        """A place of a kind that no rule of the set has. Each kind is as likely."""
        house, taken = self.house, {home.kind for home in self.homes.values()}
        roomy = [p for p in house.open_pieces if p.kind not in taken and house.fits(things, p)]
        kinds = [kind for kind in self._kinds if any(piece.kind == kind for piece in roomy)]
        kind = house.rng.choice(kinds) if kinds else ""
        self.homes[slot] = house.place_for(things, (p for p in roomy if p.kind == kind))
        return self.homes[slot]

    def state(self, kind: str, group: Any, slot: int, owner: Any = None, **values: Any) -> int:
        house, home = self.house, self.homes[slot]
        text = house.words.sentence(kind, group=group, there=house.words.place(home), **values)
        means = {"act": "rule", "what": group, "to": home.name} | (
            {"owner": owner} if owner else {}
        )
        return self.note(house.say(text, means))

    def finish(self, slot: int, asked: Any, evidence: Sequence[int], *channels: str) -> None:
        kind = self.homes[slot].kind
        is_indirect = isinstance(self, ChangedRule) or not slot  # An exception names its owner.
        self.conclude(
            slot, Fact(kind, {"placed": {asked: kind}}, evidence, channels, (), is_indirect)
        )

    def tidy(self, text: Twinned, kind: str, **means: str) -> Request:
        chance = 1 / len(self._kinds)
        return Request(text, {"act": "tidy", **means}, chance, [Thing(kind)], {"present": kind})


class ChangedRule(_Rules):
    """A rule has three examples, and is then changed: in words, or only by two corrections."""

    ability = "changed rule"

    def __init__(self, house: Household, supply: Supply, pace: Pace) -> None:
        super().__init__(house, pace, groups := supply.names("groups", _GROUPS))
        kinds = {group: [supply.member(group) for _ in range(1 + _MEMBERS)] for group in groups}
        self._asked = {group: each.pop() for group, each in kinds.items()}
        self._members = [
            [
                house.add(Thing(Twinned.of(lambda g, n: kinds[g][n], label, n)))
                for n in range(_MEMBERS)
            ]
            for label in self.labels
        ]

    def story(self, slot: int) -> Story:
        house, words, group = self.house, self.house.words, self.labels[slot]
        members = self._members[slot]
        if slot not in self.homes:
            self.draw_home(slot)
            self.state("rule", group, slot)
        old = self.homes[slot]
        for thing in members[: 1 if self.pace is Pace.ONCE else None]:
            yield Pause.A_WHILE
            self.state("example", group, slot, it=words.things(thing.name))
        if self.pace is not Pace.ONCE and self._put_away(members[0], old):
            yield Pause.A_WHILE
            house.someone_moves(members[0], None)
        yield Pause.OVERNIGHT
        is_told = self.pace is Pace.ONCE or house.rng.random() < 1 / 2
        is_told = is_told or not house.fits(members, old)
        new, asked = self.draw_home(slot, members), Twinned.of(self._asked.get, group)
        if is_told or new.room == old.room:
            self.finish(slot, asked, [self.state("new rule", group, slot)], HEARD)
            return
        evidence = []
        for thing in members:
            self._put_away(thing, old, avoid=new)
            text = words.sentence("correct", it=words.things(thing.name))
            evidence.append(house.say(text, {"act": "correct", "what": thing.name}))
            house.someone_moves(thing, new)
            evidence.append(house.go(new.room))
        self.finish(slot, asked, [*map(self.note, evidence)], HEARD, SEEN_AT_STOP)
        yield Pause.A_WHILE
        for thing in members:  # So that the rule cannot be read off the furniture.
            if thing.piece is new:
                house.someone_moves(thing, None)

    def _put_away(self, thing: Thing, home: Receptacle, avoid: Receptacle | None = None) -> bool:
        """The user has the robot put it where it belongs. False if there is no space."""
        house = self.house
        if not house.fits([thing], home):
            return False
        others = (piece for piece in house.open_pieces if piece not in (home, avoid))
        house.someone_moves(thing, house.place_for([thing], others))
        house.say(house.words.sentence("tidy", it=house.words.things(thing.name)))
        self.note(house.move(thing, home))
        return True

    def request(self, question: Question, words: Wording) -> Request:
        return self.tidy(words.sentence("tidy", it="this"), self._asked[question.label])


class RuleWithExceptions(_Rules):
    """A group has a rule, which is the first slot's. Two people's things are exceptions."""

    ability = "exception"

    def __init__(self, house: Household, supply: Supply, pace: Pace) -> None:
        super().__init__(house, pace, house.rng.sample(ROLES, len(ROLES)))
        self._group = supply.group_for_owners()
        self._asked = supply.member(self._group)

    def story(self, slot: int) -> Story:
        if 0 not in self.homes:
            self.draw_home(0)
            self.finish(0, self._asked, [self.state("rule", self._group, 0)], HEARD)
        self.unfinished.discard(0)
        if slot:
            yield Pause.A_WHILE
            self.draw_home(slot)
            owner, kind = self.labels[slot], "new exception" if slot in self.facts else "exception"
            told = self.state(kind, self._group, slot, owner, whose=Twinned.of(possessive, owner))
            self.finish(slot, self._asked, [told], HEARD)

    def request(self, question: Question, words: Wording) -> Request:
        whose = "mine" if question.label == USER else possessive(question.label)
        text = words.sentence("this is", whose=whose)
        return self.tidy(text, self._asked, owner=question.label)
