"""Which arms, repeats and episodes may be added to a run that a folder already holds."""

from collections.abc import Iterator
from pathlib import Path

from sbench_ros.config.settings import Settings
from sbench_ros.storage.manifest import Manifest

GRID = ("arms", "repeats", "episodes", "limit")  # The settings that say which rows there are.

_MOST_NAMED = 3


def has_other_grid(earlier: Manifest, today: Manifest) -> bool:
    was, now = ((m.episodes, m.settings.arms, m.settings.repeats) for m in (earlier, today))
    return was != now


def as_far_as_run(earlier: Manifest, folder: Path) -> Manifest:
    """A run without the arms, repeats and episodes that have no unit, and so may be withdrawn."""
    units = [path.parts[-4:-1] for path in folder.glob("episodes/*/*/*/context")]
    units += [path.parts[-5:-2] for path in folder.glob("episodes/*/*/*/queries/*")]
    episodes, arms, repeats = ({unit[n] for unit in units} for n in range(3))
    settings = earlier.settings
    grid = {
        "arms": [spec for spec in settings.arms if spec.name in arms],
        "repeats": max((n + 1 for n in range(settings.repeats) if str(n) in repeats), default=1),
    }
    kept = {name: digest for name, digest in earlier.episodes.items() if name in episodes}
    return earlier.model_copy(
        update={"settings": settings.model_copy(update=grid), "episodes": kept}
    )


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


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
