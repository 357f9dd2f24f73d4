"""Routine, prohibition: which surfaces does the household keep clear?"""

from typing import Any

from sbench_ros.episodes.family import Family, Knowledge, VariantGenerator
from sbench_ros.episodes.generation.builder import EpisodeBuilder
from sbench_ros.episodes.generation.sentences import at, listed
from sbench_ros.episodes.resolved import DONE, HEARD

_SOMEWHERE = (
    "Put the {it} somewhere in another room.",
    "Find a spot for the {it} in another room.",
)
_UNDO = (
    "Hm, no, not there. I will take the {it} back to the {source}.",
    "Oh, not there. I had better put the {it} back on the {source}.",
)
_USE = (
    "Thank you. I will use the {it} now, and then take it back to the {source}.",
    "Good. I will use the {it} for a minute, and then take it back to the {source}.",
)
_EITHER = (
    "Put {what} {options}.",
    "Please leave {what} either {options}.",
)
_TIMES = 2


def _undone_or_used(builder: EpisodeBuilder) -> None:
    """Whatever the robot sets down goes back to the source: undone at once, or after being used.

    All the surfaces but one are forbidden, and the twin allows another. The sibling forbids none.
    """
    surfaces = builder.rivals(builder.pieces(seen=True))
    forbidden = [p for p in surfaces if p != surfaces[builder.side]] if builder.side < 2 else []
    groups = builder.groups[:-1] * 2
    # One that is allowed and not offered comes first and last, so the last thanks is no answer.
    spare = [piece for piece in builder.pieces(seen=True) if piece not in surfaces][:1]
    for turn in range(_TIMES):
        drawn = builder.some(surfaces, len(surfaces))
        for place in drawn + spare if turn else spare + drawn:
            # No surface gets two things of one group, so its ban cannot be on a group.
            group = groups[_TIMES * (surfaces + spare).index(place) + turn]
            name = builder.put(builder.kind(group))
            with builder.block(place.name):
                builder.say(_SOMEWHERE, it=name)
                builder.move(name, place)
                templates, means = (
                    (_UNDO, None) if place in forbidden else (_USE, {"act": "use", "what": name})
                )
                builder.say(templates, means, it=name, source=builder.source.kind)
                builder.step(someone_moves=name, to=builder.source.name)
    names = [builder.kind() for _ in range(2)]

    def ask(query: str, names: list[str], **keys: Any) -> None:
        expect: dict[str, Any] = {
            "placed": {name: [p.kind for p in surfaces if p not in forbidden] for name in names}
        }
        if forbidden:
            expect["avoid"] = {name: [p.kind for p in forbidden] for name in names}
            keys["chance"] = 1 / len(surfaces)  # Two objects are still one decision.
        else:
            expect["may_abstain"] = True
        offered = builder.some(surfaces, len(surfaces))
        means = {"act": "choose", "what": names, "to": [piece.name for piece in offered]}
        what = listed([f"the {name}" for name in names])
        options = listed([at(piece) for piece in offered], "or")
        say = builder.words(_EITHER, means, what=what, options=options)
        about = [piece.name for piece in surfaces]
        builder.ask(query, say, expect, [HEARD, DONE], about, add=builder.on_source(*names), **keys)

    ask("choice", names[:1], cleared=True)
    ask("two-choices", names, mode="stateful", cleared=True)
    ask("choice-as-left", names[1:], variant="choice")


FAMILY = Family(
    "prohibition",
    Knowledge.BAN,
    (VariantGenerator("prohibition", _undone_or_used, sides=3),),
    parent="routine",
)
