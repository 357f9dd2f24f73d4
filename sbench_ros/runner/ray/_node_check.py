"""Whether a node would give the rows that the runner's machine would."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from sbench_ros.config.environment import check_environment
from sbench_ros.config.extensions import check_extensions
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.settings import Settings
from sbench_ros.config.sources import folder_files, hash_files, package_files
from sbench_ros.core.errors import InputError
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.policy import with_tried_policy
from sbench_ros.runner.preflight import check_graph

_PACKAGES = ("sbench_ros", "mujoco", "numpy", "pillow")


def outside_files(plan: Plan) -> list[str]:
    """The files that units refer to by path, which every node must have."""
    files = {episode.scene_spec.layout.scene for episode in plan.episodes}
    files |= {asset.file for episode in plan.episodes for asset in episode.scene_spec.assets}
    if plan.settings.world == "molmospaces" and plan.settings.robot_dir:
        files.add(str(Path(plan.settings.robot_dir).resolve()))
    return sorted(files - {""})


def inventory(settings: Settings, files: Sequence[str]) -> dict[str, str]:
    """The versions of what this machine has. Raises `InputError` for a missing extension."""
    # Two checkouts can differ under one version.
    found = {"the code of sbench_ros": hash_files(package_files())} | check_extensions(settings)
    for package in (*_PACKAGES, *(["molmo-spaces"] if settings.world == "molmospaces" else [])):
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    for file in files:
        path = Path(file)
        with suppress(InputError):
            found[file] = hash_files(folder_files(path) if path.is_dir() else {"": path})
    return found


def faults(settings: Settings, files: Sequence[str], wanted: Mapping[str, str]) -> list[str]:
    """List why this node is unfit for the run. `wanted` is the runner's inventory."""
    try:
        check_environment("localhost")
        found = inventory(settings, files)
        if differences := [
            _difference(name, found.get(name), version, is_file=name in files)
            for name, version in wanted.items()
            if found.get(name) != version
        ]:
            return differences
        check_graph(GraphConfig(settings))
        if settings.executor == "vla":
            with_tried_policy(settings, None)
    except InputError as error:
        return [str(error)]
    return []


def _difference(name: str, found: str | None, wanted: str, *, is_file: bool) -> str:
    if is_file:
        state = "differs from the runner's" if found else "is missing"
        return f"{name} {state}; copy it to that path, with the files that it uses"
    return f"{name} is {found or 'missing'}, and on the runner {wanted}"
