"""Hashes of the code and the files that a run's rows depend on, by named part."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from sbench_ros.config.settings import Settings
from sbench_ros.core.files import is_stray, read_bytes
from sbench_ros.episodes.resolved import ResolvedEpisode
from sbench_ros.memory.spec import ArmSpec
from sbench_ros.world.backends.robot_files import find_robot

ROBOT, ASSETS = "robot", "assets"

_PACKAGE = Path(__file__).parents[1]
_SUFFIXES = (".py", ".j2", ".xml", ".yaml")
_GENERATED = ("msg/", "srv/", "action/")
# Code that cannot change a row, by the start of its path. What generators make is in the
# suite's hash.
_NO_PART = (
    *("bench/", "cli/", "replay/", "report/", "validation/", "memory/display.py"),
    *("export/", "gym/", "interactive/", "play/"),
    *("episodes/families/", "episodes/generation/", "episodes/generator.py", "episodes/tidybot.py"),
    *("episodes/life/", "runner/evidence_recall.py", "scoring/paired.py", "scoring/statistics.py"),
    *(
        "runner/estimate.py",
        "episodes/symbolic_robot.py",
        "runner/probes.py",
        "runner/perceived_contexts.py",
        "protocol/symbolic_unit.py",
    ),
)
# Each of our arms: the start of the path of the code that is its own, and whether it has a writer.
ARMS = {
    "blind": ("memory/arms/blind.py", False),
    "frames": ("memory/arms/frames.py", False),
    "history": ("memory/arms/history.py", False),
    "retrieval": ("memory/arms/retrieval.py", False),
    "files": ("memory/arms/files.py", False),
    "scene-graph": ("memory/arms/scene_graph.py", False),
    "mem0": ("memory/arms/mem0.py", True),
    "notes": ("memory/arms/notes.py", True),
    "notes-rewrite": ("memory/arms/notes_rewrite.py", True),
    "sectioned": ("memory/arms/sectioned/", True),
    "textlog-oracle": ("memory/arms/oracle.py", False),
    "full-oracle": ("memory/arms/oracle.py", False),
}
# Any other file is in the first part that has the start of its path.
_PARTS = {
    "memory": ("memory/",),
    "tools": (
        "agent/tools.py",
        "agent/planners/ledger/_tools.py",
        "core/tool.py",
        "core/skills.py",
    ),
    "agent": ("agent/",),
    "scorer": ("scoring/", "nodes/harness/scorer.py"),
    "world": ("world/", "core/catalogue.py"),
    "skills": ("skills/",),
    "episodes": ("episodes/",),
    "harness": ("",),
}


def source_hashes(settings: Settings, episodes: Iterable[ResolvedEpisode]) -> dict[str, str]:
    """Hash our code, the robot's folder and the objects' model files. Raises `InputError`.

    Templates are left to `prompts_hash`, and arms that the run does not use are left out.
    """
    parts: dict[str, dict[str, Path]] = defaultdict(dict)
    for name, path in package_files().items():
        if path.suffix != ".j2" and not name.startswith(_NO_PART):
            for part in _parts_of(name, settings.arms):
                parts[part][name] = path
    if settings.world == "molmospaces" and settings.robot_dir:
        parts[ROBOT] = folder_files(find_robot(settings.robot_dir))
    for episode in episodes:
        for asset in episode.scene_spec.assets:
            parts[ASSETS][f"{episode.meta.episode}/{asset.prop}"] = Path(asset.file)
    return {part: hash_files(files) for part, files in sorted(parts.items())}


def package_files() -> dict[str, Path]:
    """The source files of sbench_ros, by their paths in it."""
    return {
        name: path
        for name, path in folder_files(_PACKAGE).items()
        if path.suffix in _SUFFIXES and not name.startswith(_GENERATED)
    }


def folder_files(folder: Path) -> dict[str, Path]:
    """The files under a folder, by their paths in it, without stray files and run folders."""
    found: dict[str, Path] = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        if "run.json" in names:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not is_stray(name) and name != "__pycache__"]
        start = Path(parent).relative_to(folder)
        found |= {str(start / name): Path(parent, name) for name in names if not is_stray(name)}
    return {name: path for name, path in found.items() if path.is_file()}


def hash_files(files: Mapping[str, Path]) -> str:
    """One short hash of the names and the contents. Raises `InputError`."""
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        digest.update(name.encode(errors="replace") + b"\0" + read_bytes(path) + b"\0")
    return digest.hexdigest()[:16]


def _parts_of(name: str, arms: Sequence[ArmSpec]) -> list[str]:
    """The parts that a source file counts in, for a run of these arms."""
    if owners := [arm for arm, (start, _) in ARMS.items() if name.startswith(start)]:
        # Another package's arm may be built on any of ours.
        return [f"arms/{arm.name}" for arm in arms if arm.use in owners or arm.use not in ARMS]
    return [next(part for part, starts in _PARTS.items() if name.startswith(starts))]
