"""The quick validation: the ideal solver and its controls in the symbolic world, on every core."""

from collections.abc import Callable, Sequence

from sbench_ros.core.parallel import on_every_core
from sbench_ros.episodes.generator import Generated
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.episodes.suite import paired_episodes
from sbench_ros.validation.validator import Findings, check_symbolically, twin_groups

Checked = tuple[list[ResolvedEpisode], Findings]


def check_suite(episodes: Sequence[ResolvedEpisode]) -> Checked:
    found = Findings()
    for part in on_every_core(check_symbolically, twin_groups(episodes), "Validating"):
        found.add(part)
    return list(episodes), found


def check_generated(generate: Callable[[int], list[Generated]], houses: int) -> Checked:
    """Check what a generator makes in so many houses. Raises `InputError`."""

    def check(house: int) -> Checked:
        episodes, found = paired_episodes([made for _, made in generate(house)]), Findings()
        for twins in twin_groups(episodes):
            found.add(check_symbolically(twins))
        return episodes, found

    episodes, found = [], Findings()
    for made, part in on_every_core(check, range(houses), "Validating"):
        episodes += made
        found.add(part)
    return episodes, found
