"""Divides a fixture into receptacles: its open surfaces, each drawer, and what is behind doors."""

from dataclasses import dataclass

import numpy as np

from sbench_ros.core.catalogue import RECEPTACLE_KINDS
from sbench_ros.world.geometry import point_of, travel_of
from sbench_ros.world.houses.scene_reader._colors import color_of
from sbench_ros.world.houses.scene_reader._floors import Floors
from sbench_ros.world.houses.scene_reader._rays import Rays
from sbench_ros.world.houses.scene_reader._surfaces import Surface, surfaces_of
from sbench_ros.world.houses.scene_reader.bodies import SceneBodies, SceneBody
from sbench_ros.world.layout import Receptacle
from sbench_ros.world.state import OPEN_SHARE

_STAND_OFF = 0.8
_DOOR_SWEEP = 0.3


@dataclass(frozen=True)
class Part:
    """A receptacle that has no name yet."""

    body: SceneBody
    kind: str
    relation: str
    surfaces: list[Surface]
    doors: tuple[str, ...] = ()

    def finish(self, name: str, room: str, scene: SceneBodies, floors: Floors) -> Receptacle:
        model, body, main = scene.model, self.body, self.surfaces[0]
        reach = min(main.region.area.x_max, main.region.area.y_max) + _STAND_OFF
        reach += _DOOR_SWEEP if self.doors else 0.0
        joints = map(model.joint, self.doors)
        travels = [(joint.qpos0[0], *travel_of(model, joint.id)) for joint in joints]
        shares = ((now - shut) / (wide - shut) for now, shut, wide in travels)
        return Receptacle(
            name=name,
            kind=self.kind,
            color=color_of(model, scene.data, body.id),
            room=room,
            body=body.name,
            relation=self.relation,
            position=point_of(main.origin),
            footprint=body.footprint,
            top=body.top,
            stand=floors.stand_at(floors.room_of(*body.footprint.centre), main.origin[:2], reach),
            regions=tuple(surface.region for surface in self.surfaces),
            doors=self.doors,
            starts_open=any(share >= OPEN_SHARE for share in shares),
        )


def parts_of(body: SceneBody, rays: Rays) -> list[Part]:
    """A fixture's receptacles. A closed space with no door that can be worked is not one."""
    if body.is_object or body.category.ignore or not body.name:
        return []
    found = surfaces_of(body, rays)
    ours = RECEPTACLE_KINDS.get(body.kind)
    relation = body.category.relation or (ours.relation if ours else "on")
    drawers = sorted({surface.drawer for surface in found} - {""})
    joints = (rays.model.joint(joint).name for joint in rays.doors_of(body))
    doors = tuple(name for name in joints if name not in drawers)
    behind_doors, in_the_open = [], []
    for surface in (surface for surface in found if not surface.drawer):
        if doors and (surface.is_enclosed or (relation == "in" and surface.is_roofed)):
            behind_doors.append(surface)
        elif not surface.is_sealed:
            in_the_open.append(surface)

    if relation == "in" and (behind_doors or len(drawers) == 1):
        # A fridge's own drawers open with it, and its top is not a place in it.
        inside = behind_doors + [surface for surface in found if surface.drawer]
        return [Part(body, body.kind, "in", inside, (*(doors if behind_doors else ()), *drawers))]
    parts = [
        Part(body, body.kind, "on" if drawers else relation, in_the_open),
        Part(body, "cabinet", "in", behind_doors, doors),
    ]
    in_drawers = [[surface for surface in found if surface.drawer == joint] for joint in drawers]
    in_drawers.sort(key=lambda each: (-np.round(each[0].origin[::-1], 2)).tolist())
    parts += [Part(body, "drawer", "in", each, (each[0].drawer,)) for each in in_drawers]
    return [part for part in parts if part.surfaces]
