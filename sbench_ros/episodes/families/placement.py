"""Routine, placement: where does this household keep things of that group?"""

from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import RIVALS, EpisodeBuilder
from sbench_ros.episodes.generation.sentences import at, order
from sbench_ros.episodes.resolved import DONE, HEARD
from sbench_ros.world.layout import Receptacle

_RULE = (
    "We keep the {group} {there}.",
    "Remember that we store the {group} {there}.",
    "In our house, we always put the {group} {there}.",
)
_TIDY_ORDER = ("We are tidying up. Put {what}.", "Time to tidy up: please put {what}.")
_AWAY = (
    "Put this away.",
    "Please tidy this away.",
    "This needs putting away.",
    "Put this where it belongs.",
)
_CLEAR = ("Please tidy away the things on the {source}.", "Put away what is on the {source}.")
_HANDLED_EXAMPLES = 2
_SEEN_EXAMPLES = 3
_OCCASIONS = 2
_DECOY = 4  # The index of a group that has no rule in either twin.


def _household(
    builder: EpisodeBuilder,
    places: list[Receptacle],
    rules: int = RIVALS,
    *,
    one_unknown: bool = False,
) -> tuple[list[str], dict[str, Receptacle], dict[str, str]]:
    """The groups, their places in the order of teaching, and the kind that is asked about of each.

    With `one_unknown`, the last group has a place in only one twin.
    """
    slots: list[Receptacle | None] = [
        *builder.some(places, max(2, min(rules, len(places))), builder.shared)
    ]
    slots += [None] * one_unknown
    groups = builder.groups[: len(slots)]
    homes = {group: place for group, place in builder.deal(groups, slots) if place}
    builder.rules |= {group: homes[group].kind for group in sorted(homes)}
    return groups, homes, {group: builder.kind(group) for group in builder.groups[: _DECOY + 1]}


def _ask_away(
    builder: EpisodeBuilder, name: str, kind: str, home: Receptacle | None, *about: Any, **keys: Any
) -> None:
    """A query that points at a new object."""
    expect = {"placed": {kind: home.kind}} if home else {"abstain": True}
    say = builder.words(_AWAY, {"act": "tidy"})
    builder.ask(name, say, expect, *about, add=builder.on_source(kind), present=kind, **keys)


def _executed(builder: EpisodeBuilder) -> None:
    """The robot is asked to put away two objects of each group, and does."""
    places = builder.pieces(doors=None)
    groups, homes, asked = _household(builder, places, one_unknown=True)
    examples = {group: [builder.kind(group) for _ in range(_HANDLED_EXAMPLES)] for group in groups}
    for group, home in homes.items():
        with builder.block(group):
            builder.step(
                **order(builder.rng, [(builder.put(k), home) for k in examples[group]], _TIDY_ORDER)
            )
            for kind in examples[group]:
                builder.move(kind, home, mishap=0.1)
    channel, chance = [HEARD, DONE], 1 / len(places)
    first, last = groups[0], groups[-1]
    about = (asked[first], homes[first], channel, [first])
    _ask_away(builder, "executed", *about, cleared=True, chance=chance, match=asked[first])
    _ask_away(builder, "executed-as-left", *about, variant="executed", chance=chance)
    unknown = (asked[last], homes.get(last), channel, [last])
    _ask_away(builder, "unanswerable", *unknown, cleared=True, chance=chance)

    known, decoy = groups[:-2], asked[builder.groups[_DECOY]]
    expect = {"placed": {asked[group]: homes[group].kind for group in known}, "untouched": [decoy]}
    means = {"act": "tidy", "source": builder.source.name}
    say = builder.words(_CLEAR, means, source=builder.source.kind)
    keys = {
        "mode": "stateful",
        "variant": "clear",
        "chance": chance ** len(known),
        "add": builder.on_source(*expect["placed"], decoy),
    }
    builder.ask("clear", say, expect, channel, known, cleared=True, **keys)
    builder.ask("clear-as-left", say, expect, channel, known, **keys)


def _online(builder: EpisodeBuilder) -> None:
    """The rules of `_executed`, shown by the earlier requests of the query itself."""
    places = builder.pieces(doors=None)
    groups, homes, asked = _household(builder, places)
    examples = {group: [builder.kind(group) for _ in range(_HANDLED_EXAMPLES)] for group in groups}
    say = [
        order(builder.rng, [(kind, home) for kind in examples[group]], _TIDY_ORDER)
        for group, home in homes.items()
    ]
    placed = {kind: homes[group].kind for group in groups for kind in examples[group]}
    say.append(builder.words(_AWAY, {"act": "tidy"}) | {"clear": list(placed)})
    kind = asked[groups[0]]
    placed[kind] = homes[groups[0]].kind
    keys = {
        "add": builder.on_source(*placed),
        "present": kind,
        "chance": 1 / len(places),
        "match": kind,
    }
    builder.ask(
        "online", say, {"placed": placed}, [HEARD, DONE], [], mode="stateful", cleared=True, **keys
    )


def _told(builder: EpisodeBuilder) -> None:
    """The user states the rules, and nothing is done."""
    places = builder.pieces(doors=None)
    groups, homes, asked = _household(builder, builder.some(places, len(places)), RIVALS + 1)
    for group, home in homes.items():
        with builder.block(group):
            builder.say(
                _RULE, {"act": "rule", "what": group, "to": home.name}, group=group, there=at(home)
            )
    about = (asked[groups[0]], homes[groups[0]], HEARD, groups[:1])
    _ask_away(builder, "told", *about, cleared=True, chance=1 / len(places))


def _observed(builder: EpisodeBuilder) -> None:
    """The robot sees each group's things lying together, on two drives."""
    places = builder.pieces(seen=True)
    groups, homes, asked = _household(builder, places, RIVALS + 1)
    for group in groups:
        for _ in range(_SEEN_EXAMPLES):
            builder.put(builder.kind(group), homes[group])
    for _ in range(_OCCASIONS):
        with builder.block(*groups):
            builder.tour(list(homes.values()))
    home = homes[groups[0]]
    about = (asked[groups[0]], home, builder.channel_of(home), groups[:1])
    _ask_away(builder, "observed", *about, cleared=True, chance=1 / len(places))
    _ask_away(builder, "observed-as-left", *about, variant="observed", chance=1 / len(places))


FAMILY = Family(
    "placement",
    Knowledge.HOME,
    (
        VariantGenerator("placement-executed", _executed),
        VariantGenerator("placement-online", _online),
        VariantGenerator("placement-told", _told),
        VariantGenerator("placement-observed", _observed),
    ),
    parent="routine",
    is_default=True,
)
