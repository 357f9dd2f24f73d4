"""`sbench import`: another benchmark's data as a suite."""

from pathlib import Path

from sbench_ros.episodes.suite_writer import require_empty, write_suite
from sbench_ros.episodes.tidybot import read_tidybot


def import_tidybot(file: Path, out: Path) -> int:
    """Write TidyBot's scenarios as a suite, or nothing if any of them is unsound."""
    require_empty(out)
    episodes = read_tidybot(file)
    write_suite(episodes, out)
    queries = sum(len(episode["queries"]) for episode in episodes)
    print(f"Wrote {out}. Episodes: {len(episodes)}. Queries: {queries}.")
    print("The suite is text-only: kinds without a model are plain shapes. It has no twins.")
    return 0
