"""`sbench cache`."""

import math

from sbench_ros.cli.terminal import printable
from sbench_ros.core.errors import InputError
from sbench_ros.storage.shared_cache import KINDS, CacheEntry, cache_entries, cache_folder, to_prune

_USUAL_DAYS = 30
_DAY_S = 86_400


def show_cache() -> int:
    entries = cache_entries(cache_folder())
    print(printable(f"The cache is in {cache_folder()}."))
    for kind in KINDS:
        print(_line(kind, [entry for entry in entries if entry.kind == kind]))
    print(_line("total", entries))
    return 0


def prune_cache(days: float | None, most_gb: float | None) -> int:
    for flag, value in (("--days", days), ("--max-size", most_gb)):
        if value is not None and not value >= 0:
            raise InputError(f"{flag} must be a number from 0 up, not {value:g}")
    if days is None:
        days = _USUAL_DAYS if most_gb is None else math.inf
    most_bytes = math.inf if most_gb is None else most_gb * 1e9
    doomed = to_prune(cache_entries(cache_folder()), days * _DAY_S, most_bytes)
    try:
        for entry in doomed:
            entry.path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None
    print(_line("dropped", doomed))
    return show_cache()


def _line(name: str, entries: list[CacheEntry]) -> str:
    megabytes = sum(entry.size for entry in entries) / 1e6
    return f"{name:12}{len(entries):>9,} entries{megabytes:>12,.1f} MB"
