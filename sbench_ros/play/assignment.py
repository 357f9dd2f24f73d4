"""Shares a suite out between players, so that nobody gets both twins of a pair."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass

from sbench_ros.config.settings import MOST_REPEATS
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.resolved import EpisodeMeta, ResolvedEpisode


@dataclass(frozen=True)
class Assignment:
    """One player's episodes in the order of play, and the repeat that their rows count as."""

    episodes: Sequence[ResolvedEpisode]
    repeat: int


def assign(episodes: Sequence[ResolvedEpisode], player: int) -> Assignment:
    """Players 1 and 2 make the first repeat together, or each makes one if there are no twins."""
    sides = 2 if any(episode.meta.twin for episode in episodes) else 1
    repeat, side = divmod(player - 1, sides)
    if not 0 <= repeat < MOST_REPEATS:
        raise InputError(f"--player: expected a number from 1 to {sides * MOST_REPEATS}")
    own = [episode for episode in episodes if _side_of(episode.meta) == side]
    if not own:
        other = player - 1 if side else player + 1
        raise InputError(
            f"player {player} gets the twins of these episodes, and nobody may play both. "
            f"Name the twins too, or let someone else play with --player {other}"
        )
    random.Random(player).shuffle(own)
    return Assignment(own, repeat)


def _side_of(meta: EpisodeMeta) -> int:
    """It depends only on the pair's ids, and so is the same in every suite and folder."""
    if not meta.twin:
        return 0
    pair = sorted((meta.episode, meta.twin))
    return (hashlib.sha256("/".join(pair).encode()).digest()[0] + pair.index(meta.episode)) % 2
