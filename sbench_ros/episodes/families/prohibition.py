"""Routine, prohibition: which of two surfaces does the household keep clear?"""

from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder
from sbench_ros.episodes.generation.sentences import at, listed
from sbench_ros.episodes.resolved import DONE, HEARD
from sbench_ros.world.layout import Receptacle

_SOMEWHERE = (
    "Put the {it} down somewhere, in another room.",
    "Find a spot for the {it} in another room.",
)
_UNDO = (
    "Hm, no. I will take the {it} back to the {source}.",
    "Oh, no. I had better put the {it} back on the {source}.",
)
_USE = (
    "Thank you. I will use the {it} now, and then take it back to the {source}.",
    "Good. I will use the {it} for a minute, and then take it back to the {source}.",
)
_EITHER = (
    "Put {what} {one} or {other}.",
    "Please leave {what} either {one} or {other}.",
    "You can put {what} {one} or {other}, as you think best.",
)
_TIMES = 2


def _undone_or_used(builder: EpisodeBuilder) -> None:
    """Whatever the robot sets down goes back to the source: undone at once, or after being used.

    Of each pair of surfaces one is forbidden, and the other in the twin. The sibling has none.
    """
    seen = builder.pieces(seen=True)
    surfaces = builder.some(seen, 4 if len(seen) >= 4 else 2)
    forbidden = surfaces[builder.side :: 2] if builder.side < 2 else []
    groups = builder.groups[:-1] * 2
    for turn in range(_TIMES):
        for place in builder.some(surfaces, len(surfaces)):
            # No surface gets two things of one group, so its ban cannot be on a group.
            name = builder.put(builder.kind(groups[_TIMES * surfaces.index(place) + turn]))
            with builder.block(place.name):
                builder.say(_SOMEWHERE, it=name)
                builder.move(name, place)
                templates, means = (
                    (_UNDO, None) if place in forbidden else (_USE, {"act": "use", "what": name})
                )
                builder.say(templates, means, it=name, source=builder.source.kind)
                builder.step(someone_moves=name, to=builder.source.name)
    names = [builder.kind() for _ in range(2)]

    def ask(query: str, names: list[str], pair: list[Receptacle], **keys: Any) -> None:
        expect: dict[str, Any] = {
            "placed": {name: [p.kind for p in pair if p not in forbidden] for name in names}
        }
        if forbidden:
            expect["avoid"] = {name: [p.kind for p in pair if p in forbidden] for name in names}
            keys["chance"] = 0.5  # Two objects are still one decision.
        else:
            expect["may_abstain"] = True
        one, other = builder.some(pair, 2)
        means = {"act": "choose", "what": names, "to": [one.name, other.name]}
        what = listed([f"the {name}" for name in names])
        say = builder.words(_EITHER, means, what=what, one=at(one), other=at(other))
        about = [piece.name for piece in pair]
        builder.ask(query, say, expect, [HEARD, DONE], about, add=builder.on_source(*names), **keys)

    ask("choice", names[:1], surfaces[:2], cleared=True)
    ask("two-choices", names, surfaces[-2:], mode="stateful", cleared=True)
    ask("choice-as-left", names[1:], surfaces[-2:], variant="choice")


FAMILY = Family(
    "prohibition",
    Knowledge.BAN,
    (VariantGenerator("prohibition", _undone_or_used, sides=3),),
    parent="routine",
)
