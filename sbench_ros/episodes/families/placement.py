"""Routine, placement: where does this household keep things of that group?"""

from dataclasses import dataclass
from typing import Any

from sbench_ros.episodes.generation.builder import Design, Plot, at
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


def _household(plot: Plot) -> tuple[list[_Rule], list[Receptacle]]:
    """Two rules that can be told, and one that can only be seen; then both twins' unnamed places.

    The values are drawn independently, and each differs between the twins.
    """
    unnamed = plot.some(plot.pieces(away=True, seen=True), 2, plot.shared)
    named = [piece for piece in plot.pieces(doors=None) if piece not in unnamed]
    values = [plot.some(named, 2, plot.shared), plot.some(named, 2, plot.shared), unnamed]
    pairs = zip(plot.groups, values, strict=False)
    return [_Rule(group, plot.mine(pair), plot.kind(group)) for group, pair in pairs], unnamed


def _teach(plot: Plot, group: str, place: Receptacle, names: list[str]) -> None:
    plot.rules[group] = place.kind
    plot.say(_RULE, group=group, there=at(place), source=plot.source.kind)
    for name in names:
        plot.move(name, place, mishap=0.15)


def _one_object(plot: Plot, kind: str) -> dict[str, Any]:
    return {"add": {kind: {"at": plot.source.name}}, "present": kind}


def _told_and_seen(plot: Plot) -> None:
    (told, other, seen), unnamed = _household(plot)
    for rule, count in plot.dice.sample([(told, 2), (other, 1)], 2):
        names = [plot.thing(plot.source, rule.group) for _ in range(count)]
        _teach(plot, rule.group, rule.place, names)
    plot.rules[seen.group] = seen.place.kind
    for _ in range(2):
        plot.thing(seen.place, seen.group)
    plot.tour(unnamed)
    decoy = plot.kind(plot.groups[3])
    plot.distract()
    evidence = list(plot.objects)
    kinds = len(plot.site.layout.receptacle_kinds)
    surfaces = len(plot.pieces(away=True, seen=True))

    starts: dict[str, dict[str, Any]] = {"": {"clear": evidence}, "-as-left": {}}
    for suffix, start in starts.items():
        for variant, rule in (("executed", told), ("observed", seen)):
            keys = start | _one_object(plot, rule.held_out)
            if rule is seen:
                keys["chance"] = 1 / surfaces
            elif start:
                keys["match"] = told.held_out
            expect = {"placed": {rule.held_out: rule.place.kind}}
            plot.ask(variant + suffix, plot.words(_AWAY), expect, variant=variant, **keys)
    placed = {rule.held_out: rule.place.kind for rule in (other, seen)}
    add = {kind: {"at": plot.source.name} for kind in (*placed, decoy)}
    say = plot.words(_CLEAR, source=plot.source.kind)
    cleared = {"placed": placed, "untouched": [decoy]}
    keys = {"mode": "stateful", "variant": "clear", "add": add, "chance": kinds**-2 / surfaces}
    plot.ask("clear", say, cleared, clear=evidence, **keys)
    plot.ask("clear-as-left", say, cleared, **keys)


def _shown_or_untold(plot: Plot) -> None:
    """One rule is shown only inside a query. Of two more groups, each twin is told of one."""
    (shown, _, _), _ = _household(plot)
    groups = plot.groups[3:5]
    asked, place = plot.kind(groups[0]), plot.some(plot.pieces(doors=None), 1)[0]
    example = plot.mine([plot.kind(group) for group in groups])
    plot.objects[example] = {"at": plot.source.name}
    _teach(plot, plot.mine(groups), place, [example])
    plot.rules[shown.group] = shown.place.kind
    plot.distract()
    evidence = list(plot.objects)

    expect = plot.mine(({"placed": {asked: place.kind}}, {"abstain": True}))
    plot.ask("unanswerable", plot.words(_AWAY), expect, clear=evidence, **_one_object(plot, asked))

    examples = [plot.kind(shown.group) for _ in range(2)]
    say: list[Any] = [plot.order((name, shown.place)) for name in examples]
    say.append({"say": plot.words(_REST), "clear": examples})
    placed = dict.fromkeys((*examples, shown.held_out), shown.place.kind)
    plot.ask(
        "online",
        say,
        {"placed": placed},
        mode="stateful",
        clear=evidence,
        add={name: {"at": plot.source.name} for name in placed},
        chance=1 / (len(plot.site.layout.receptacle_kinds) - 1),
        match=shown.held_out,
    )


DESIGNS = (
    Design("placement-taught", "routine", "placement", _told_and_seen),
    Design("placement-online", "routine", "placement", _shown_or_untold),
)
