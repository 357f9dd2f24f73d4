"""Finds the units of a run that must be done again, and moves them out of its way."""

import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path

from sbench_ros.storage.checksums import find_damage
from sbench_ros.storage.planned_run import Job

_KEPT = "damaged"
_MOST_NAMED = 10


def damaged_units(run: Path, jobs: Iterable[Job]) -> dict[str, str]:
    """Say what is wrong with each damaged unit, by its path.

    A context that is played again may leave another memory, so its queries are done again too.
    """
    found = {}
    for job in jobs:
        if (context := run / job.context.path).exists():
            if damage := find_damage(context):
                found[job.context.path] = damage
            inherited = damage and "its context is damaged"
        else:
            inherited = "its context is missing"
        for query in job.queries:
            folder = run / query.path
            if folder.exists() and (damage := inherited or find_damage(folder)):
                found[query.path] = damage
    return found


def set_aside(run: Path, damaged: Mapping[str, str]) -> str:
    """Move the units to a new folder under damaged/. Returns what to tell the user."""
    places = (run / _KEPT / str(number) for number in itertools.count(1))
    place = next(path for path in places if not path.exists())
    for unit in damaged:
        (place / unit).parent.mkdir(parents=True, exist_ok=True)
        (run / unit).rename(place / unit)
    lines = [f"  {unit}: {damage}" for unit, damage in damaged.items()]
    if len(lines) > _MOST_NAMED:
        lines[_MOST_NAMED:] = [f"  and {len(lines) - _MOST_NAMED} more"]
    return "\n".join([f"Damaged units are done again, and are kept in {place}:", *lines])
