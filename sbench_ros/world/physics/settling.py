"""Runs physics for what an edit disturbed, and holds all else where it is.

Left alone, a round object rolls, a mesh jitters and a sprung door shuts. That would count as moved,
show in frames how long things took to settle, and make twins look different.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from sbench_ros.world.arrays import Vector
from sbench_ros.world.layout import ObjectSpec, Receptacle
from sbench_ros.world.physics.scene_editor import SceneEditor

_BATCH = 15  # Physics steps between looks at whether all is still.
_CALM_BATCHES = 2
_MOST_BATCHES = 100
_LAST_BATCHES = 30
_CREEP = 0.0005  # m, or a quaternion's component
_SAG = 0.003  # m in the first batches, in which a falling body drops 18 mm
_TOUCHING = 0.005  # m
_WOBBLE = 0.01  # m


@contextmanager
def settle(
    scene: SceneEditor, free: Sequence[ObjectSpec], held: Sequence[ObjectSpec]
) -> Iterator[None]:
    """Step until the free props are still. Contacts can be read inside; then drift is undone."""
    backend, model = scene.backend, scene.backend.model
    base, joints = backend.base, backend.joints
    addresses = scene.addresses(held)
    poses = backend.data.qpos[addresses]
    starts = {prop: scene.pose_of(prop).copy() for prop in free}
    doors, speeds = model.jnt_qposadr[scene.door_joints], model.jnt_dofadr[scene.door_joints]
    openings = backend.data.qpos[doors]

    def undo(beyond: float) -> None:
        drifts = np.abs(backend.data.qpos[addresses] - poses).max(axis=1, initial=0)
        for index in np.flatnonzero(drifts > beyond).tolist():
            scene.halt(held[index], poses[index])
        if np.abs(backend.data.qpos[doors] - openings).max(initial=0) > beyond:
            backend.data.qpos[doors], backend.data.qvel[speeds] = openings, 0.0

    calm = 0
    track: list[list[Vector]] = []
    while calm < _CALM_BATCHES and len(track) < _MOST_BATCHES:
        undo(_CREEP)
        backend.step(_BATCH)
        calm = calm + 1 if scene.are_still(free) else 0
        track.append([scene.pose_of(prop)[:3].copy() for prop in free])
    backend.refresh()
    yield
    if calm < _CALM_BATCHES:
        # What only rocks or jitters on the spot has come to rest.
        for prop, span in zip(free, np.ptp(track[-_LAST_BATCHES:], axis=0), strict=True):
            if span.max() < _WOBBLE:
                scene.halt(prop, scene.pose_of(prop))
    for prop, was in starts.items():
        if 0 < np.abs(scene.pose_of(prop) - was).max() < _CREEP:
            scene.halt(prop, was)
    undo(0.0)
    backend.set_base(base)
    backend.set_joints(joints)


def swing(
    scene: SceneEditor, piece: Receptacle, is_open: bool, contents: Sequence[ObjectSpec]
) -> None:
    """Open or close a receptacle, and move its contents, which a drawer would leave behind."""
    scene.backend.refresh()
    before = [scene.frame_of(region) for region in piece.regions]
    scene.set_opening(piece.name, float(is_open))
    scene.backend.refresh()
    for prop in contents:
        footing, axes = scene.footing_of(prop)
        local = [(footing - origin) @ turn for origin, turn in before]
        pairs = zip(piece.regions, local, strict=True)
        gaps = [region.area.distance(x, y) + abs(z) for region, (x, y, z) in pairs]
        index = gaps.index(min(gaps))
        origin, turn = scene.frame_of(piece.regions[index])
        moved = origin + turn @ local[index]
        if np.abs(moved - footing).max() > _CREEP:
            scene.release(prop, scene.upright(prop, moved, turn @ before[index][1].T @ axes))


def unsteady(scene: SceneEditor, props: Sequence[ObjectSpec]) -> list[ObjectSpec]:
    """The props that do not stay where a scene's file has them. Leaves every prop where it was."""
    poses = {prop: scene.pose_of(prop).copy() for prop in props}
    with settle(scene, [], []):
        moved = [p for p in props if np.abs(scene.pose_of(p) - poses[p])[:3].max() > _SAG]
    for prop, pose in poses.items():
        scene.halt(prop, pose)
    return moved


def borne_by(
    scene: SceneEditor, leaving: Sequence[ObjectSpec], others: Sequence[ObjectSpec]
) -> list[ObjectSpec]:
    """The others that may lie or lean on the leaving props, directly or through a stack."""
    chain = list(leaving)
    for below in chain:
        low, high = scene.bounds_of(below)
        reach = float(np.linalg.norm(high - low)) / 2 + 2 * _TOUCHING
        chain += [
            prop
            for prop in scene.near(others, (low + high) / 2, reach)
            for its_low, its_high in [scene.bounds_of(prop)]
            if (its_low < high + _TOUCHING).all()
            and (its_high > low - _TOUCHING).all()
            and its_low[2] + its_high[2] > 2 * low[2]
            and prop not in chain
        ]
    return chain[len(leaving) :]
