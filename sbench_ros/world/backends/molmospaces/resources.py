"""Installs MolmoSpaces' houses, robot and objects. What is installed needs no network again.

Do not resolve the paths: they are links into a cache, and name their meshes relative to the link.
"""

import json
import math
import re
from functools import cache
from importlib import resources
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import unknown
from sbench_ros.world.backends.molmospaces._downloads import resource_manager
from sbench_ros.world.backends.molmospaces.install_check import check_install
from sbench_ros.world.houses.scene_reader.kinds import ANNOTATIONS, read_annotations
from sbench_ros.world.layout import Quaternion

_SPLITS = {
    "procthor-10k": ("train", "val", "test"),
    "ithor": ("train", "val", "test"),
    "procthor-objaverse": ("train", "val"),
    "holodeck-objaverse": ("train", "val"),
}
# Holodeck's own files do not say what its objects are, so it comes with their annotations.
_OBJECTS = {
    "procthor-objaverse": ("thor", "objaverse"),
    "holodeck-objaverse": ("thor", "objaverse", "objathor_metadata"),
}
_ROBOT = "franka_droid"
_OBJAVERSE_ID = re.compile("[0-9a-f]{32}")
# Its objects are modelled with y up.
_UPRIGHT = (math.sqrt(0.5), math.sqrt(0.5), 0.0, 0.0)


def install_house(dataset: str, split: str, index: int) -> Path:
    """The scene file of one of MolmoSpaces' houses, with its objects installed."""
    if dataset not in _SPLITS:
        raise InputError(unknown("dataset", dataset, _SPLITS))
    if split not in _SPLITS[dataset]:
        raise InputError(unknown(f"{dataset} split", split, _SPLITS[dataset]))
    sources = {
        "scenes": ("refs", dataset if dataset == "ithor" else f"{dataset}-{split}"),
        "objects": _OBJECTS.get(dataset, ("thor",)),
    }
    with resource_manager(f"house {index} of {dataset} {split}", sources):
        from molmo_spaces.molmo_spaces_constants import get_scenes
        from molmo_spaces.utils import lazy_loading_utils

        # iTHOR lists a path for each house, and the others a path for each variant. The one with
        # ceilings is MolmoSpaces' default.
        houses = {
            number: path
            for number, entry in get_scenes(dataset, split)[split].items()
            if (path := entry["ceiling"] or entry["base"] if isinstance(entry, dict) else entry)
        }
        if index not in houses:
            nearest = sorted(houses, key=lambda number: abs(number - index))[:1]
            raise InputError(unknown(f"{dataset} {split} house", str(index), map(str, nearest)))
        lazy_loading_utils.install_scene_with_objects_and_grasps_from_path(houses[index])
        return _present(Path(houses[index]))


def install_robot() -> Path:
    """The folder of MolmoSpaces' Franka with its DROID gripper."""
    with resource_manager("MolmoSpaces' robot", {"robots": (_ROBOT,)}) as manager:
        return _present(manager.symlink_path("robots", _ROBOT) / "model.xml").parent


def install_asset(asset_id: str) -> tuple[Path, Quaternion, str]:
    """An object's MJCF file, the rotation (w first) that stands it upright, and its category."""
    check_install()
    categories = _thor_categories()
    from_thor = asset_id in categories
    if not from_thor and not _OBJAVERSE_ID.fullmatch(asset_id):
        raise InputError(unknown("asset", asset_id, categories))
    sources = ("thor",) if from_thor else ("objaverse", "objathor_metadata")
    with resource_manager(f"asset {asset_id}", {"objects": sources}) as manager:
        from molmo_spaces.utils import lazy_loading_utils

        # Its listing may date from before the objects were installed.
        lazy_loading_utils.get_thor_uid_to_xmls.cache_clear()
        if not from_thor:
            folder = manager.cache_path("objects", "objathor_metadata")
            categories = read_annotations(folder / ANNOTATIONS.name)
        source, package, path = lazy_loading_utils.locate_uid_package(asset_id)
        if source is None or asset_id not in categories:
            # Comparing with every Objaverse id would take a minute.
            others = categories.keys() - {asset_id}
            alike = [other for other in others if other[:2] == asset_id[:2]]
            valid = lazy_loading_utils.get_thor_uid_to_xmls() if from_thor else alike or others
            raise InputError(unknown("asset", asset_id, sorted(valid)))
        if package:
            # Not `install_uid`, which also fetches grasps.
            manager.install_packages("objects", {source: [package]})
        return _present(path), _UPRIGHT, categories[asset_id]


@cache
def _thor_categories() -> dict[str, str]:
    listing = resources.files("molmo_spaces") / "resources" / "asset_id_to_object_type.json"
    return dict(json.loads(listing.read_text()))


def _present(path: Path) -> Path:
    if not path.is_file():
        raise InputError(
            f"{path} is missing although MolmoSpaces lists it as installed. "
            "Remove its assets and cache folders to download it again."
        )
    return path
