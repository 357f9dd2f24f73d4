"""Distractors: unrelated subgoals, and where the evidence falls among them."""

import random
from collections.abc import Mapping, Sequence

from sbench_ros.episodes.generation.sentences import Said, order, sentence
from sbench_ros.world.layout import Receptacle

Block = list[Said]

_SMALL_TALK = (
    "It looks like rain.",
    "I will be home late tonight.",
    "The neighbours are away until Monday.",
    "What a long day it has been.",
    "I must remember to call my sister.",
)
_SHARE_OF_TALK = 0.4  # Of blocks. A round trip is two subgoals.


def distractor_blocks(
    count: int, homes: Mapping[str, Receptacle], pieces: Sequence[Receptacle], rng: random.Random
) -> list[Block]:
    """So many subgoals: small talk, and objects that are moved and then moved back.

    `pieces` are in the start room, since a drive would show the evidence again.
    """
    blocks: list[Block] = []
    while count > 0:
        if count == 1 or not homes or rng.random() < _SHARE_OF_TALK:
            blocks.append([sentence(rng, _SMALL_TALK)])
            count -= 1
            continue
        name = rng.choice(list(homes))
        away = rng.choice([piece for piece in pieces if piece != homes[name]])
        blocks.append([])
        for piece in (away, homes[name]):
            blocks[-1] += [order(rng, [(name, piece)]), {"move": name, "to": piece.name}]
        count -= 2
    return blocks


def interleave(
    evidence: Sequence[Block], distractors: Sequence[Block], side: int, rng: random.Random
) -> list[Said]:
    """The context's steps, with the evidence anywhere among the distractors.

    If they are the greater part, one twin has its evidence in the first half, and the other in the
    second. So a memory that keeps only the start, or only the end, loses one of the two.
    """
    start, span = 0.0, 1.0
    # A move of the evidence has drives between rooms, and one of a distractor has none.
    own, others = _length(evidence, 4), _length(distractors, 2)
    if others > own:
        span = (others - own) / others / 4  # Twice this share of them still fits into one half.
        start = rng.uniform(0, span) + (1 - 2 * span if side % 2 else 0.0)
    times = sorted(start + rng.uniform(0, span) for _ in evidence)
    timed = [
        *zip(times, evidence, strict=True),
        *(((index + 0.5) / len(distractors), block) for index, block in enumerate(distractors)),
    ]
    return [step for _, block in sorted(timed, key=lambda pair: pair[0]) for step in block]


def _length(blocks: Sequence[Block], of_a_move: int) -> int:
    """About how many steps the blocks will take, once each move is its skills."""
    return sum(of_a_move if "move" in step else 1 for block in blocks for step in block)
