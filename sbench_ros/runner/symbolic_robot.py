"""A house on paper: the state that edits lead to, without physics. It serves estimates alone."""

import io
from collections.abc import Iterable
from dataclasses import replace

from PIL import Image

from sbench_ros.core.dialogue import Skill
from sbench_ros.core.perception import EXO, FLOOR, WRIST, Frame, LogEntry, Observation
from sbench_ros.skills import skill_record as account
from sbench_ros.skills.executors.instant import motions
from sbench_ros.skills.navigation.route import plan_route
from sbench_ros.skills.targets import resolve
from sbench_ros.world.layout import Layout
from sbench_ros.world.log_sentences import sighting
from sbench_ros.world.observation_filter import in_the_open, inventory
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import (
    CLOSED,
    GRIPPER,
    OPEN,
    Edit,
    ObjectState,
    ReceptacleState,
    WorldState,
)


def _blank() -> bytes:
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "JPEG")
    return file.getvalue()


_BLANK = _blank()


class SymbolicRobot:
    """It is always seen as by a detector, and a whole room is seen in passing."""

    def __init__(self, layout: Layout, settings: WorldSettings) -> None:
        self._layout, self._settings = layout, settings
        self.room, self.pose = layout.rooms[0].name, layout.rooms[0].pose
        self.doors = {
            r.name: OPEN if r.starts_open else CLOSED for r in layout.receptacles if r.doors
        }
        self.objects = {
            n.prop.name: self._object(n.prop.name, n.prop.kind, n.prop.color, n.room, n.support)
            for n in layout.natives
        }
        self.seen: list[tuple[Observation, LogEntry]] = []
        self.step = self._looks = 0

    def apply(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            if edit.op == "drive":
                room = self._layout.room_at(edit.pose.x, edit.pose.y)
                self.room, self.pose = room.name if room else self.room, edit.pose
            elif edit.op in ("open", "close"):
                self.doors[edit.receptacle] = OPEN if edit.op == "open" else CLOSED
            elif edit.op == "remove":
                del self.objects[edit.item]
            elif edit.op == "slip":
                held = (o for o in self.objects.values() if o.support == GRIPPER)
                self.objects |= {o.name: replace(o, support=FLOOR) for o in held}
            elif edit.op == "hold":
                self.objects[edit.item] = replace(self.objects[edit.item], support=GRIPPER)
            else:
                was = edit if edit.op == "add" else self.objects[edit.item]
                piece = self._layout.receptacle_named[edit.receptacle]
                placed = self._object(edit.item, was.kind, was.color, piece.room, piece.name)
                self.objects[edit.item] = placed

    def run(self, skill: Skill, mishap: str = "") -> str:
        """Returns the refusal, if any."""
        layout, before = self._layout, self._state()
        targets = resolve(skill, before, layout)
        if targets.room:
            goal = layout.room_named[targets.room].pose
            legs = plan_route(layout, self.pose, goal, self._settings.passing_views) or []
            self.step += sum(leg.steps for leg in legs)
            for leg in legs[:-1]:
                self.apply([Edit("drive", pose=leg.pose)])
                self.look(passing=True)
            self.apply([Edit("drive", pose=goal)])
        elif not targets.refusal:
            for motion in motions(skill, targets, before, layout, mishap):
                self.step += motion.steps
                self.apply(motion.edits)
        status = account.REFUSED if targets.refusal else account.FINISHED
        self.look(account.events(skill, status, targets, before, self._state()))
        return targets.refusal

    def look(self, events: Iterable[str] = (), *, passing: bool = False) -> None:
        self._looks += 1
        state = self._state()
        things = in_the_open(state)
        cameras = (EXO, WRIST) if self._settings.wrist_camera and not passing else (EXO,)
        observation = Observation(
            step=self.step,
            index=self._looks,
            passing=passing,
            room=self.room,
            inventory=inventory(state, things, "detector", passing=passing),
            pose=self.pose,
            holding=state.held is not None,
            frames=tuple(Frame(camera, _BLANK) for camera in cameras),
        )
        sightings = tuple(sighting(state, thing) for thing in things if thing is not state.held)
        self.seen.append((observation, LogEntry(self._looks, tuple(events), sightings)))

    def _object(self, name: str, kind: str, color: str, room: str, support: str) -> ObjectState:
        piece = self._layout.receptacle_named.get(support)
        position = piece.position if piece else (0.0, 0.0, 0.0)
        return ObjectState(name, self._layout.object_id(name), kind, color, room, position, support)

    def _state(self) -> WorldState:
        layout = self._layout
        objects = tuple(
            replace(
                o,
                room=self.room if o.support == GRIPPER else o.room,
                hidden=self.doors.get(o.support) == CLOSED,
            )
            for o in self.objects.values()
        )
        receptacles = tuple(
            ReceptacleState(
                *(r.name, layout.receptacle_id(r.name), r.kind, r.color, r.room, r.position),
                relation=r.relation,
                door=self.doors.get(r.name, ""),
            )
            for r in layout.receptacles
        )
        return WorldState(0, self.room, self.pose, objects, receptacles)
