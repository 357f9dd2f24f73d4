"""Loads a `SceneSpec` into a running back end."""

import tempfile
from pathlib import Path

import mujoco

from sbench_ros.world.backends.base import HEIGHT, WIDTH, SimBackend
from sbench_ros.world.backends.builtin import BuiltinBackend
from sbench_ros.world.backends.collision_geoms import add_handles
from sbench_ros.world.backends.molmospaces import open_backend
from sbench_ros.world.backends.robot_files import find_robot
from sbench_ros.world.box import Box
from sbench_ros.world.houses.assets import attach_asset, strip_actuation
from sbench_ros.world.houses.export import export_house
from sbench_ros.world.houses.mjcf import build_house
from sbench_ros.world.houses.models import add_object
from sbench_ros.world.houses.placeholders import add_block
from sbench_ros.world.houses.scene_file import open_scene
from sbench_ros.world.layout import ObjectSpec, SceneSpec
from sbench_ros.world.settings import WorldSettings

UNSEEN_GROUP = 5
_PARKED_IN_A_ROW = 40
_PARKING_PITCH = 0.7


def load_scene(scene_spec: SceneSpec, settings: WorldSettings) -> SimBackend:
    layout = scene_spec.layout
    scene = Path(layout.scene) if layout.scene else None
    if settings.world == "builtin":
        spec = open_scene(scene, layout.deleted) if scene else build_house(layout)
        return BuiltinBackend(_populate(spec, scene_spec))

    with tempfile.TemporaryDirectory() as folder:
        scene = scene or export_house(layout, Path(folder) / "house.xml")
        spec = _populate(open_scene(scene, layout.deleted), scene_spec)
        robot_dir = find_robot(settings.robot_dir) if settings.robot_dir else None
        return open_backend(spec, scene, robot_dir)


def bodies_of(scene_spec: SceneSpec) -> dict[ObjectSpec, str]:
    added = [*scene_spec.props, *(asset.prop for asset in scene_spec.assets)]
    natives = {native.prop: native.body for native in scene_spec.layout.natives}
    return natives | {prop: f"prop_{index}" for index, prop in enumerate(added)}


def parking_of(scene_spec: SceneSpec) -> dict[ObjectSpec, tuple[float, float, float]]:
    """A place outside the house for each prop while it is absent."""
    house = Box.spanning([room.bounds for room in scene_spec.layout.rooms])
    slots = (divmod(index, _PARKED_IN_A_ROW) for index in range(len(scene_spec.shapes)))
    return {
        prop: (house.x_min + _PARKING_PITCH * column, house.y_min - 3 - _PARKING_PITCH * row, 1.0)
        for prop, (row, column) in zip(scene_spec.shapes, slots, strict=True)
    }


def _populate(spec: mujoco.MjSpec, scene_spec: SceneSpec) -> mujoco.MjSpec:
    _configure(spec)
    _fix_joints(spec, scene_spec)
    for name in scene_spec.layout.sealed:
        for geom in spec.body(name).find_all("geom"):
            geom.contype, geom.conaffinity, geom.group = 0, 0, UNSEEN_GROUP
    add_handles(spec)
    bodies, parking = bodies_of(scene_spec), parking_of(scene_spec)
    for prop in scene_spec.props:
        if prop.kind in scene_spec.kinds:
            add_object(spec, bodies[prop], prop.kind, prop.color).pos = parking[prop]
        else:
            add_block(spec, bodies[prop], prop).pos = parking[prop]
    for asset in scene_spec.assets:
        attach_asset(spec, bodies[asset.prop], asset.file).pos = parking[asset.prop]
    return spec


def _fix_joints(spec: mujoco.MjSpec, scene_spec: SceneSpec) -> None:
    """Weld all but objects and receptacles' doors. A chair, a lid or a room's door cannot move."""
    doors = {door for piece in scene_spec.layout.receptacles for door in piece.doors}
    objects = {native.body for native in scene_spec.layout.natives}
    strip_actuation(spec)
    for joint in spec.joints:
        is_loose = joint.type == mujoco.mjtJoint.mjJNT_FREE and joint.parent.name in objects
        if not is_loose and joint.name not in doors:
            spec.delete(joint)


def _configure(spec: mujoco.MjSpec) -> None:
    spec.option.timestep = 0.002
    # Without multiple contacts, cylinders jitter and never sleep.
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_MULTICCD
    spec.option.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)
    # The clipping planes follow the extent, which must not depend on how many props are parked.
    spec.stat.extent = 4.0
    spec.visual.map.znear, spec.visual.map.zfar = 0.005, 10.0
    spec.visual.global_.offwidth, spec.visual.global_.offheight = WIDTH, HEIGHT
    quality = spec.visual.quality
    quality.offsamples, quality.shadowsize = 0, 0
    quality.numslices, quality.numstacks, quality.numquads = 12, 8, 1
    for light in spec.lights:
        light.castshadow = False
