"""The episode file: reading it, checking it, and working out what it asks for.

These names are the public API, which docs/episodes.md describes.
"""

from sbench_ros.core.errors import InputError
from sbench_ros.episodes._api import check_episode, episode_schema, read_episode, write_episode

__all__ = ["InputError", "check_episode", "episode_schema", "read_episode", "write_episode"]
