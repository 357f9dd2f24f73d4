"""Finds the house that an episode names, and the models of the objects that it takes from files.

MuJoCo is imported only for those, so that a generated house loads quickly.
"""

import hashlib
import json
from dataclasses import replace
from functools import cache
from pathlib import Path

from sbench_ros.core.document import Place, Problem
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.episodes.schema import Episode, House, Object, Published
from sbench_ros.world.backends.molmospaces import install_asset, install_house
from sbench_ros.world.houses.floor_plan import plan_house
from sbench_ros.world.houses.home.plan import plan_home
from sbench_ros.world.houses.scene_reader.categories import categories_from
from sbench_ros.world.layout import HOME, NAMING, UNTURNED, Asset, Layout, ObjectSpec, SceneObject

_install_house = cache(install_house)
_install_asset = cache(install_asset)


def find_house(house: House, folder: Path, naming: int = NAMING) -> Layout:
    """Build or read a house's layout, with paths relative to `folder`. Raises `Problem`."""
    source = house.molmospaces
    if house.plan == HOME:
        try:
            return plan_home(house.seed, house.rooms)
        except ValueError as error:
            raise Problem(("house", "rooms"), f"{error}; try another seed") from None
    if source is None:
        return plan_house(house.seed, house.rooms)

    from sbench_ros.world.houses.scene_reader.reader import LabelError, read_scene

    categories = _categories_file(house, folder)
    try:
        categories_from(categories)
    except InputError as error:
        raise Problem(("house", "categories"), str(error)) from None
    try:
        if isinstance(source, Published):
            scene = _install_house(source.dataset, source.split, source.index)
        else:
            scene = folder / Path(source).expanduser()
        layout = read_scene(scene, house.labels, categories, naming)
    except InputError as error:
        key = "labels" if isinstance(error, LabelError) else "molmospaces"
        raise Problem(("house", key), str(error)) from None
    return replace(layout, seed=house.seed)


def house_name(house: House, layout: Layout) -> str:
    """A name that is equal for equal houses, wherever their files are."""
    if isinstance(source := house.molmospaces, Published):
        return f"{source.dataset}-{source.split}-{source.index}"
    if source:
        return f"scene-{layout.scene_hash[:8]}"
    digest = hashlib.sha256(json.dumps(house.rooms).encode()).hexdigest()
    return f"{HOME if house.plan == HOME else 'builtin'}-{house.seed}-{digest[:8]}"


def natives_by_reference(layout: Layout) -> dict[str, SceneObject]:
    """A scene's own objects by their bodies, and by their names without the word `scene`."""
    by_body = {fold(native.body): native for native in layout.natives}
    return by_body | {native.prop.name.removeprefix("scene "): native for native in layout.natives}


def adopt_natives(episode: Episode, layout: Layout) -> Layout:
    """Give the scene's own objects the names, kinds and colours that the episode has for them."""
    known = natives_by_reference(layout)
    adopted: dict[str, SceneObject] = {}
    for name, item in episode.objects.items():
        if item.scene is None:
            continue
        place = ("objects", name, "scene")
        native = known.get(item.scene.removeprefix("scene "))
        if native is None:
            names = [each.prop.name for each in layout.natives]
            raise Problem(place, unknown("object of the scene", item.scene, names))
        if native.body in adopted:
            raise Problem(place, f"that object is {adopted[native.body].prop.name!r} already")
        spec = ObjectSpec(name, item.kind or native.prop.kind, item.color or native.prop.color)
        adopted[native.body] = replace(native, prop=spec)
    natives = tuple(adopted.get(native.body, native) for native in layout.natives)
    return replace(layout, natives=natives)


def find_asset(name: str, item: Object, house: House, folder: Path, place: Place) -> Asset:
    """Load and measure `item.asset`: a MolmoSpaces id, or the path of an MJCF file with z up."""
    from sbench_ros.world.houses.scene_reader.natives import measure_asset

    source = item.asset or ""
    try:
        if source.lower().endswith(".xml"):
            file = (folder / Path(source).expanduser()).absolute()
            upright, category = UNTURNED, name
        else:
            file, upright, category = _install_asset(source)
        shape, color = measure_asset(file, upright)
        kind, _ = categories_from(_categories_file(house, folder)).look_up(category)
    except InputError as error:
        raise Problem((*place, "asset"), str(error)) from None
    return Asset(ObjectSpec(name, item.kind or kind, item.color or color), str(file), shape)


def _categories_file(house: House, folder: Path) -> Path | None:
    return (folder / Path(house.categories).expanduser()).resolve() if house.categories else None
