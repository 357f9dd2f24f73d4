"""Which arms, repeats and episodes may be added to a run that a folder already holds."""

from collections.abc import Iterator

from sbench_ros.config.settings import Settings
from sbench_ros.storage.manifest import Manifest

GRID = ("arms", "repeats", "episodes", "limit")  # The settings that say which rows there are.

_MOST_NAMED = 3


def has_grown(earlier: Manifest, today: Manifest) -> bool:
    """Whether a plan that has all of a run's rows has more."""
    return _size(today) != _size(earlier)


def with_earlier_arms(settings: Settings, earlier: Manifest) -> Settings:
    """The settings with the run's own arms first, so that one need only name those to add."""
    given = {spec.name: spec for spec in settings.arms}
    arms = {spec.name: spec for spec in earlier.settings.arms} | given
    return settings.model_copy(update={"arms": list(arms.values())})


def lost_rows(earlier: Manifest, today: Manifest) -> Iterator[str]:
    """A sentence for each part of the run that today's plan lacks, or has in another form."""
    was, now = earlier.settings, today.settings
    if changed := [
        n for n, hash in earlier.episodes.items() if today.episodes.get(n, hash) != hash
    ]:
        yield f"the episodes are not the same: {_listed(changed)}"
    if absent := [name for name in earlier.episodes if name not in today.episodes]:
        yield f"the episodes are not the same: to add some, also name its own ({_listed(absent)})"
    if now.repeats < was.repeats:
        yield f"repeats was {was.repeats}, and is now {now.repeats}; it can only grow"
    given = {spec.name: spec for spec in now.arms}
    if absent := [name for name in was.arm_names if name not in given]:
        yield f"it has more arms: to add episodes or repeats, also name {', '.join(absent)}"
    for spec in (spec for spec in was.arms if given.get(spec.name, spec) != spec):
        old, new = (each.model_dump_json() for each in (spec, given[spec.name]))
        yield f"arms: {spec.name} was {old}, and is now {new}; a new name adds it beside that"


def _size(manifest: Manifest) -> tuple[int, int, int]:
    return len(manifest.episodes), len(manifest.settings.arms), manifest.settings.repeats


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
