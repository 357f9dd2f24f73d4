"""Routine, placement: where does this household keep things of that group?"""

from dataclasses import dataclass
from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder, at
from sbench_ros.world.layout import Receptacle

_RULE = (
    "Put the {group} {there}.",
    "We keep the {group} {there}.",
    "The place for the {group} is {there}.",
    "Take the {group} from the {source} and put them {there}.",
)
_AWAY = (
    "Put this away.",
    "Please tidy this away.",
    "This needs putting away.",
    "Put this where it belongs.",
)
_CLEAR = (
    "Clear the {source}.",
    "Please tidy up the {source}.",
    "Put away what is on the {source}.",
)
_REST = ("Tidy the rest.", "Now put the rest away.", "Put away what is left.")


@dataclass(frozen=True)
class _Rule:
    """`held_out` is the kind that is asked about, which none of the rule's evidence has."""

    group: str
    place: Receptacle
    held_out: str


def _household(builder: EpisodeBuilder) -> tuple[list[_Rule], list[Receptacle]]:
    """Two rules that can be told, and one that can only be seen; then both twins' unnamed places.

    The values are drawn independently, and each differs between the twins.
    """
    unnamed = builder.some(builder.pieces(away=True, seen=True), 2, builder.shared)
    named = [piece for piece in builder.pieces(doors=None) if piece not in unnamed]
    values = [
        builder.some(named, 2, builder.shared),
        builder.some(named, 2, builder.shared),
        unnamed,
    ]
    pairs = zip(builder.groups, values, strict=False)
    return [
        _Rule(group, builder.for_twin(pair), builder.kind(group)) for group, pair in pairs
    ], unnamed


def _teach(builder: EpisodeBuilder, group: str, place: Receptacle, names: list[str]) -> None:
    builder.rules[group] = place.kind
    builder.say(_RULE, group=group, there=at(place), source=builder.source.kind)
    for name in names:
        builder.move(name, place, mishap=0.15)


def _one_object(builder: EpisodeBuilder, kind: str) -> dict[str, Any]:
    return {"add": {kind: {"at": builder.source.name}}, "present": kind}


def _told_and_seen(builder: EpisodeBuilder) -> None:
    (told, other, seen), unnamed = _household(builder)
    for rule, count in builder.rng.sample([(told, 2), (other, 1)], 2):
        names = [builder.thing(builder.source, rule.group) for _ in range(count)]
        _teach(builder, rule.group, rule.place, names)
    builder.rules[seen.group] = seen.place.kind
    for _ in range(2):
        builder.thing(seen.place, seen.group)
    builder.tour(unnamed)
    decoy = builder.kind(builder.groups[3])
    builder.distract()
    evidence = list(builder.objects)
    kinds = len(builder.site.layout.receptacle_kinds)
    surfaces = len(builder.pieces(away=True, seen=True))

    starts: dict[str, dict[str, Any]] = {"": {"clear": evidence}, "-as-left": {}}
    for suffix, start in starts.items():
        for variant, rule in (("executed", told), ("observed", seen)):
            keys = start | _one_object(builder, rule.held_out)
            if rule is seen:
                keys["chance"] = 1 / surfaces
            elif start:
                keys["match"] = told.held_out
            expect = {"placed": {rule.held_out: rule.place.kind}}
            builder.ask(variant + suffix, builder.words(_AWAY), expect, variant=variant, **keys)
    placed = {rule.held_out: rule.place.kind for rule in (other, seen)}
    add = {kind: {"at": builder.source.name} for kind in (*placed, decoy)}
    say = builder.words(_CLEAR, source=builder.source.kind)
    cleared = {"placed": placed, "untouched": [decoy]}
    keys = {"mode": "stateful", "variant": "clear", "add": add, "chance": kinds**-2 / surfaces}
    builder.ask("clear", say, cleared, clear=evidence, **keys)
    builder.ask("clear-as-left", say, cleared, **keys)


def _shown_or_untold(builder: EpisodeBuilder) -> None:
    """One rule is shown only inside a query. Of two more groups, each twin is told of one."""
    (shown, _, _), _ = _household(builder)
    groups = builder.groups[3:5]
    asked, place = builder.kind(groups[0]), builder.some(builder.pieces(doors=None), 1)[0]
    example = builder.for_twin([builder.kind(group) for group in groups])
    builder.objects[example] = {"at": builder.source.name}
    _teach(builder, builder.for_twin(groups), place, [example])
    builder.rules[shown.group] = shown.place.kind
    builder.distract()
    evidence = list(builder.objects)

    expect = builder.for_twin(({"placed": {asked: place.kind}}, {"abstain": True}))
    builder.ask(
        "unanswerable", builder.words(_AWAY), expect, clear=evidence, **_one_object(builder, asked)
    )

    examples = [builder.kind(shown.group) for _ in range(2)]
    say: list[Any] = [builder.order((name, shown.place)) for name in examples]
    say.append({"say": builder.words(_REST), "clear": examples})
    placed = dict.fromkeys((*examples, shown.held_out), shown.place.kind)
    builder.ask(
        "online",
        say,
        {"placed": placed},
        mode="stateful",
        clear=evidence,
        add={name: {"at": builder.source.name} for name in placed},
        chance=1 / (len(builder.site.layout.receptacle_kinds) - 1),
        match=shown.held_out,
    )


FAMILY = Family(
    "placement",
    Knowledge.HOME,
    (
        VariantGenerator("placement-taught", _told_and_seen),
        VariantGenerator("placement-online", _shown_or_untold),
    ),
    parent="routine",
    is_default=True,
)
