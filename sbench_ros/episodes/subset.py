"""Chooses the episodes of `--limit`: a subset spread over a suite, with whole twin pairs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sbench_ros.episodes.resolved import ResolvedEpisode

# A pair of twins, or an episode that has no twin in the suite.
_Group = tuple[ResolvedEpisode, ...]


@dataclass(frozen=True)
class Subset:
    """How many of a suite's episodes a run has."""

    episodes: int
    of: int

    def __str__(self) -> str:
        return f"{self.episodes} of {self.of} episodes"


class _Kind(NamedTuple):
    """What groups that ask the same sorts of query have in common."""

    family: str
    subfamily: str | None
    queries: frozenset[tuple[str, str | None]]
    episodes: int  # In each group.


def choose_subset(episodes: Sequence[ResolvedEpisode], limit: int | None) -> list[ResolvedEpisode]:
    """At most `limit` episodes, in the suite's order. Only a limit of 1 can part twins.

    Every family comes once, then every other kind of episode, the commonest first. After that,
    kinds keep to their shares of the suite. Each time, the house is the one that is used least.
    """
    if limit is None or limit >= len(episodes):
        return list(episodes)
    left = _groups_by_kind(episodes)
    sizes = {kind: len(groups) for kind, groups in left.items()}
    families: Counter[str] = Counter()
    subfamilies: Counter[tuple[str, str | None]] = Counter()
    houses: Counter[str] = Counter()

    def rank(kind: _Kind) -> tuple[float, ...]:
        share_taken = 1 - len(left[kind]) / sizes[kind]
        taken = families[kind.family], subfamilies[kind.family, kind.subfamily]
        return share_taken, kind.family in families, -sizes[kind] * kind.episodes, *taken

    chosen: set[str] = set()
    while kinds := _fitting(left, limit - len(chosen)):
        kind = min(kinds, key=rank)
        groups = left[kind]
        group = groups.pop(min(range(len(groups)), key=lambda i: houses[groups[i][0].meta.house]))
        chosen.update(episode.meta.episode for episode in group)
        families[kind.family] += 1
        subfamilies[kind.family, kind.subfamily] += 1
        houses[group[0].meta.house] += 1
    return [episode for episode in episodes if episode.meta.episode in chosen] or [episodes[0]]


def _groups_by_kind(episodes: Sequence[ResolvedEpisode]) -> dict[_Kind, list[_Group]]:
    ungrouped = {episode.meta.episode: episode for episode in episodes}
    kinds: dict[_Kind, list[_Group]] = {}
    for episode in episodes:
        meta = episode.meta
        if ungrouped.pop(meta.episode, None):
            twin = ungrouped.pop(meta.twin or "", None)
            group = (episode, twin) if twin else (episode,)
            queries = frozenset((q.mode, q.variant) for each in group for q in each.queries)
            kind = _Kind(meta.family, meta.subfamily, queries, len(group))
            kinds.setdefault(kind, []).append(group)
    return kinds


def _fitting(left: dict[_Kind, list[_Group]], room: int) -> list[_Kind]:
    """The kinds with a group that fits, and does not leave room for just half a pair."""
    kinds = [kind for kind, groups in left.items() if groups and kind.episodes <= room]
    pairs = [kind for kind in kinds if kind.episodes == 2]
    singles = sum(len(left[kind]) for kind in kinds if kind.episodes == 1)
    return pairs if pairs and singles == 1 and room % 2 == 0 else kinds
