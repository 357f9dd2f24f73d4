"""Turns a stage into a running back end."""

import tempfile
from pathlib import Path

import mujoco

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.world.backends.base import HEIGHT, WIDTH, Rig
from sbench_ros.world.backends.builtin import BuiltinRig
from sbench_ros.world.backends.collision_geoms import add_handles
from sbench_ros.world.backends.molmospaces import open_rig
from sbench_ros.world.backends.robot_files import find_robot
from sbench_ros.world.houses.export import export_house
from sbench_ros.world.houses.mjcf import build_house
from sbench_ros.world.houses.models import add_object
from sbench_ros.world.houses.placeholders import add_block
from sbench_ros.world.layout import Box, Prop, Stage
from sbench_ros.world.settings import WorldSettings

UNSEEN_GROUP = 5
_PARKED_IN_A_ROW = 40
_PARKING_PITCH = 0.7


def open_stage(stage: Stage, settings: WorldSettings) -> Rig:
    scene = Path(stage.layout.scene) if stage.layout.scene else None
    if settings.world == "builtin":
        spec = mujoco.MjSpec.from_file(str(scene)) if scene else build_house(stage.layout)
        return BuiltinRig(_dressed(spec, stage))

    with tempfile.TemporaryDirectory() as folder:
        scene = scene or export_house(stage.layout, Path(folder) / "house.xml")
        spec = _dressed(mujoco.MjSpec.from_file(str(scene)), stage)
        return open_rig(spec, scene, find_robot(settings.robot_dir) if settings.robot_dir else None)


def bodies_of(stage: Stage) -> dict[Prop, str]:
    added = [*stage.props, *(asset.prop for asset in stage.assets)]
    natives = {native.prop: native.body for native in stage.layout.natives}
    return natives | {prop: f"prop_{index}" for index, prop in enumerate(added)}


def parking_of(stage: Stage) -> dict[Prop, tuple[float, float, float]]:
    """A place outside the house for each prop while it is absent."""
    house = Box.spanning([room.bounds for room in stage.layout.rooms])
    slots = (divmod(index, _PARKED_IN_A_ROW) for index in range(len(stage.shapes)))
    return {
        prop: (house.x_min + _PARKING_PITCH * column, house.y_min - 3 - _PARKING_PITCH * row, 1.0)
        for prop, (row, column) in zip(stage.shapes, slots, strict=True)
    }


def attach_asset(spec: mujoco.MjSpec, name: str, file: str) -> mujoco.MjsBody:
    """Add the first body of a file, loose and rigid."""
    source = mujoco.MjSpec.from_file(file)
    _strip(source)
    for joint in source.joints:
        source.delete(joint)
    # Without an `ipos`, a scene's `boundmass` would hang a weight far from the body.
    holder = spec.worldbody.add_body(name=name, ipos=(0.0, 0.0, 0.0))
    holder.add_freejoint()
    root = source.worldbody.first_body()
    root.pos = (0.0, 0.0, 0.0)
    holder.add_frame().attach_body(root, f"{name}/", "")
    return holder


def _dressed(spec: mujoco.MjSpec, stage: Stage) -> mujoco.MjSpec:
    _configure(spec)
    _fix_joints(spec, stage)
    for name in stage.layout.sealed:
        for geom in spec.body(name).find_all("geom"):
            geom.contype, geom.conaffinity, geom.group = 0, 0, UNSEEN_GROUP
    add_handles(spec)
    bodies, parking = bodies_of(stage), parking_of(stage)
    for prop in stage.props:
        if prop.kind in OBJECT_KINDS:
            add_object(spec, bodies[prop], prop.kind, prop.color).pos = parking[prop]
        else:
            add_block(spec, bodies[prop], prop).pos = parking[prop]
    for asset in stage.assets:
        attach_asset(spec, bodies[asset.prop], asset.file).pos = parking[asset.prop]
    return spec


def _fix_joints(spec: mujoco.MjSpec, stage: Stage) -> None:
    """Only objects and receptacles' doors move. A chair, a lid or a room's door stays as it is."""
    doors = {door for piece in stage.layout.receptacles for door in piece.doors}
    objects = {native.body for native in stage.layout.natives}
    _strip(spec)
    for joint in spec.joints:
        is_loose = joint.type == mujoco.mjtJoint.mjJNT_FREE and joint.parent.name in objects
        if not is_loose and joint.name not in doors:
            spec.delete(joint)


def _strip(spec: mujoco.MjSpec) -> None:
    """Remove all that may name a joint, or drive one."""
    for element in (*spec.keys, *spec.sensors, *spec.actuators, *spec.equalities, *spec.tendons):
        spec.delete(element)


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
