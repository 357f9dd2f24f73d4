"""Opens a scene, and sorts its top-level bodies into rooms, objects and fixtures."""

import hashlib
import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from pydantic import TypeAdapter, ValidationError

from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import Name
from sbench_ros.world.arrays import Vector
from sbench_ros.world.box import Box
from sbench_ros.world.geometry import geoms_of, hull_of
from sbench_ros.world.houses.scene_file import blacklisted_bodies, delete_bodies
from sbench_ros.world.houses.scene_reader.categories import Categories, Category
from sbench_ros.world.houses.scene_reader.former_kinds import FormerKinds
from sbench_ros.world.houses.scene_reader.kinds import Kinds
from sbench_ros.world.layout import FORMER_NAMING

_ROOM = re.compile(r"room_(\d+)")
_FORMAT = re.compile(r"(.+)_(\d+)_\d+_\d+")
_LABELS = TypeAdapter(dict[str, Name])
_FREE = mujoco.mjtJoint.mjJNT_FREE
_LARGEST_OBJECT = 0.7  # m
_LARGEST_HOUSE = 100  # m


@dataclass(frozen=True)
class SceneBody:
    """A top-level body. An object is loose and small; a fixture is all else."""

    id: int
    name: str
    kind: str
    category: Category
    is_object: bool
    is_loose: bool
    is_annotated: bool
    hull: Vector

    @property
    def is_furniture(self) -> bool:
        """Whether it is a fixture that may be a receptacle."""
        return bool(self.name) and not (self.is_object or self.category.ignore)

    @property
    def is_listed(self) -> bool:
        """Whether the categories say anything of it."""
        return self.category != Category()

    @property
    def order(self) -> tuple[str, int, tuple[float, float]]:
        """A sort key: the name without its spawn room, so that no numbering depends on that."""
        found = _FORMAT.fullmatch(self.name)
        stem, count = (found[1], int(found[2])) if found else (self.name, 0)
        return stem, count, self.footprint.centre

    @cached_property
    def footprint(self) -> Box:
        (x_min, y_min, _), (x_max, y_max, _) = np.round(self.bounds, 4).tolist()
        return Box(x_min, x_max, y_min, y_max)

    @cached_property
    def bounds(self) -> tuple[Vector, Vector]:
        return self.hull.min(axis=0), self.hull.max(axis=0)

    @property
    def top(self) -> float:
        return round(float(self.hull[:, 2].max()), 4)


class SceneBodies:
    """A compiled scene with its top-level bodies. Raises `InputError` if it cannot be read."""

    def __init__(self, path: Path, categories: Categories, naming: int) -> None:
        self.has_former_names = naming == FORMER_NAMING
        self.model, self.deleted = compile_file(path, use_blacklist=not self.has_former_names)
        self.data = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, self.data)
        self.metadata = _read_metadata(path)
        self.labels = _read_labels(path, self.metadata)
        roots = [self.model.body(i) for i in np.flatnonzero(self.model.body_parentid == 0)[1:]]
        roots = [root for root in roots if len(geoms_of(self.model, root.id))]
        rooms = [root.name for root in roots if _ROOM.fullmatch(root.name)]
        self.rooms = sorted(rooms, key=lambda name: int(name.removeprefix("room_")))
        kinds = FormerKinds(categories) if self.has_former_names else Kinds(path, categories)
        bodies = [self._classify(root, kinds) for root in roots if root.name not in rooms]
        # Annotated bodies come last, so that annotations do not renumber others of their kinds.
        self.bodies = sorted(bodies, key=lambda body: (body.is_annotated, body.order))
        # Annotations and the blacklist change a house as its own files do.
        outside = [*self.deleted, *(body.kind for body in self.bodies if body.is_annotated)]
        described = json.dumps(self.metadata, sort_keys=True) + ",".join(outside)
        self.hash = hashlib.sha256(path.read_bytes() + described.encode()).hexdigest()
        hulls = [hull_of(self.model, self.data, root.id) for root in roots] or [np.zeros((1, 3))]
        if (width := np.ptp(np.concatenate(hulls), axis=0).max()) > _LARGEST_HOUSE:
            raise InputError(
                f"{path}: it is {width:.0f} m across, and the limit is {_LARGEST_HOUSE} m. "
                "Are its lengths in metres?"
            )

    def _classify(self, root: Any, kinds: Kinds | FormerKinds) -> SceneBody:
        entry = self.metadata["objects"].get(root.name, {})
        named, asset = entry.get("category") or "", str(entry.get("asset_id") or "")
        is_loose = bool(root.jntnum[0] and self.model.jnt_type[root.jntadr[0]] == _FREE)
        found = kinds.identify(root.name, named, asset, is_loose=is_loose)
        category, hull = found.category, hull_of(self.model, self.data, root.id)
        is_small = category.group or np.ptp(hull, axis=0).max() <= _LARGEST_OBJECT
        is_fixture = category.relation or category.ignore
        is_object = bool(root.name and is_loose and is_small and not is_fixture)
        return SceneBody(
            root.id, root.name, found.kind, category, is_object, is_loose, found.is_annotated, hull
        )


def compile_file(path: Path, *, use_blacklist: bool = False) -> tuple[Any, tuple[str, ...]]:
    """A file's model, and the blacklisted bodies that were deleted from it."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        spec = mujoco.MjSpec.from_file(str(path))
        deleted = blacklisted_bodies(spec) if use_blacklist else ()
        return delete_bodies(spec, deleted).compile(), deleted
    except (ValueError, mujoco.FatalError) as error:
        cause = " ".join(str(error).split())
        hint = " Its assets may not be installed." if "open" in cause.lower() else ""
        raise InputError(f"{path}: MuJoCo cannot load it: {cause}{hint}") from None


def _read_metadata(scene: Path) -> dict[str, Any]:
    """Read a scene's metadata. Variants such as `val_7_ceiling.xml` use `val_7_metadata.json`."""
    parts = scene.stem.split("_")
    names = ["_".join([*parts[:count], "metadata.json"]) for count in range(len(parts), 0, -1)]
    path = next((path for path in map(scene.with_name, names) if path.is_file()), None)
    if path is None:
        raise InputError(f"{scene}: its metadata, {names[0]}, is not beside it")
    try:
        metadata = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    if not isinstance(metadata, dict) or not isinstance(metadata.get("objects"), dict):
        raise InputError(f'{path}: expected {{"objects": {{BODY: {{"category": ...}}}}}}')
    for body, entry in metadata["objects"].items():
        if not isinstance(entry, dict) or not isinstance(entry.get("category") or "", str):
            raise InputError(f'{path}: objects.{body}: expected {{"category": TEXT, ...}}')
    return metadata


def _read_labels(scene: Path, metadata: dict[str, Any]) -> dict[str, str]:
    """The room labels that `sbench house export` stores."""
    try:
        return _LABELS.validate_python(metadata.get("sbench_ros", {}).get("labels", {}))
    except (AttributeError, ValidationError):
        raise InputError(
            f"{scene}: in its metadata, sbench_ros.labels must map room bodies to names"
        ) from None
