"""Opens a scene's file without the bodies that MolmoSpaces blacklists."""

import os
from collections.abc import Iterable
from pathlib import Path

import mujoco

from sbench_ros.core.errors import InputError
from sbench_ros.core.files import read_text

_MORE = "MLSPACES_ASSET_BLACKLIST_PATH"
# Ceiling tiles with too little mass to compile. MolmoSpaces 0.2.9 lists them in a file that its
# wheel lacks.
_BLACKLIST = (
    "a3d6f7df9ff94ed59f95d5086d5f3fdd",
    "87bb73dea4a341e5b5ead7543881f47d",
    "8bde878be8dd4fb7b6914db9c4dd31bb",
    "bf8ace08150545fb92f037f887658c37",
)


def blacklisted_bodies(spec: mujoco.MjSpec) -> tuple[str, ...]:
    """The outermost bodies with a blacklisted asset's id in their names. Raises `InputError`."""
    ids, found, due = [*_BLACKLIST, *_users_blacklist()], [], list(spec.worldbody.bodies)
    for body in due:
        if any(asset in body.name for asset in ids):
            found.append(body.name)
        else:
            due += body.bodies
    return tuple(found)


def delete_bodies(spec: mujoco.MjSpec, names: Iterable[str]) -> mujoco.MjSpec:
    for name in names:
        spec.delete(spec.body(name))
    return spec


def open_scene(scene: Path | str, deleted: Iterable[str]) -> mujoco.MjSpec:
    """The scene as it was surveyed, whatever the blacklist is now."""
    return delete_bodies(mujoco.MjSpec.from_file(str(scene)), deleted)


def _users_blacklist() -> list[str]:
    """The ids in the file that MolmoSpaces' variable names: one a line, with comments after #."""
    if not (file := os.environ.get(_MORE)):
        return []
    try:
        lines = read_text(Path(file)).splitlines()
    except InputError as error:
        raise InputError(f"{_MORE}: {error}") from None
    return [asset for line in lines if (asset := line.partition("#")[0].strip())]
