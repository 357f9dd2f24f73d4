"""What the robot's frames show in a scene, judged by rendering them as the validator does."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median

from sbench_ros.core.catalogue import OBJECT_KINDS
from sbench_ros.core.perception import RECOGNISABLE
from sbench_ros.episodes.resolved import SEEN_AT_STOP, ResolvedEpisode
from sbench_ros.episodes.symbolic_world import SymbolicWorld
from sbench_ros.world.editable_simulation import EditableSimulation
from sbench_ros.world.layout import Layout, ObjectSpec, Receptacle, SceneSpec
from sbench_ros.world.physics.placement import spot_on
from sbench_ros.world.robot.cameras import Cameras
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import Edit

_ENOUGH = 1.1 * RECOGNISABLE  # The validator turns objects a little otherwise.
_PROBES = tuple(ObjectSpec(f"probe {n}", "egg", OBJECT_KINDS["egg"].color) for n in range(3))


@dataclass(frozen=True)
class RoomViews:
    """What the rooms' poses show: the pixels of an egg on each surface, and by room, the others."""

    egg_pixels: dict[str, int]
    other_rooms: dict[str, frozenset[str]]


def render_views(layout: Layout) -> RoomViews:
    """Render each room from its pose, with three eggs on each surface in turn."""
    egg_pixels, other_rooms = {}, {}
    with _opened(SceneSpec(layout, _PROBES)) as (simulation, cameras):
        model = simulation.backend.model
        bodies = [(room.name, room.body) for room in layout.rooms]
        bodies += [(piece.room, piece.body) for piece in layout.receptacles]
        for room in layout.rooms:
            simulation.apply(Edit("drive", pose=room.pose))
            pixels = cameras.largest_views(simulation.state(0))
            shown = {name for name, body in bodies if pixels[model.body(body).id]}
            other_rooms[room.name] = frozenset(shown - {room.name})
            for piece in layout.receptacles:
                if piece.room == room.name and piece.relation == "on" and not piece.doors:
                    egg_pixels[piece.name] = _median_pixels(piece, simulation, cameras)
    return RoomViews(egg_pixels, other_rooms)


def unseen_evidence(episode: ResolvedEpisode) -> str:
    """What a query rests on having seen, though no frame of the context shows it. Empty if none.

    Objects may hide each other, or be too small for a surface on which most things show.
    """
    stops = list(_stops(episode))
    needed = {what for _, chances in stops for what in chances}
    if not needed:
        return ""
    with _opened(episode.scene_spec) as (simulation, cameras):
        simulation.restore(None, *episode.context.start)
        for edits, chances in stops:
            simulation.apply(*edits)
            if needed & chances.keys():
                pixels, props = cameras.largest_views(simulation.state(0)), simulation.scene.props
                shown = {p.name for p in simulation.present if pixels[props[p]] >= _ENOUGH}
                needed -= {what for what, names in chances.items() if names & shown}
            if not needed:
                return ""
    return min(needed)


def _stops(episode: ResolvedEpisode) -> Iterator[tuple[list[Edit], dict[str, set[str]]]]:
    """Each step's edits, and the evidence in the room then, with the objects that would show it.

    Evidence is a query's target where the robot did not put it, or for a query whose target is
    new, the examples at its destination.
    """
    world = SymbolicWorld(episode.scene_spec.layout)
    world.apply(episode.context.start)
    own = {edit.item for edit in episode.context.start if edit.op == "add"}
    targets = {name for query in episode.queries for name in query.expect.targets}
    homes = {
        place
        for query in episode.queries
        if query.evidence and query.evidence.channels == (SEEN_AT_STOP,)
        for name, places in query.expect.placed.items()
        if name not in own
        for place in places
    }
    # Twins look the same where their queries start, so no evidence is there.
    drives = {edit.pose for query in episode.queries for edit in query.start if edit.op == "drive"}
    starts = {room.name for room in world.layout.rooms if room.pose in drives}
    carried: set[str] = set()
    for step in episode.context.steps:
        edits = [step.edit] if step.edit else []
        world.apply(edits)
        carried -= {edit.item for edit in edits}
        if step.skill.name:
            edits = [e for motion in world.run(step.skill, step.mishap)[1] for e in motion.edits]
            carried |= {edit.item for edit in edits}
        chances: dict[str, set[str]] = {}
        for name in own - carried if step.skill.name and world.room not in starts else ():
            support = world.objects[name].support
            if world.in_view(name) and (name in targets or support in homes):
                what = f"the {name}" if name in targets else "what lies"
                chances.setdefault(f"{what} on the {support}", set()).add(name)
        yield edits, chances


def _median_pixels(piece: Receptacle, simulation: EditableSimulation, cameras: Cameras) -> int:
    scene, placed = simulation.scene, list[ObjectSpec]()
    for probe in _PROBES:
        if (pose := spot_on(scene, probe, piece, [*simulation.present, *placed])) is not None:
            scene.carry(probe, pose)
            placed.append(probe)
    scene.backend.refresh()
    pixels = cameras.largest_views(simulation.state(0))
    for probe in placed:
        scene.park(probe)
    return int(median(pixels[scene.props[probe]] for probe in _PROBES))


@contextmanager
def _opened(scene_spec: SceneSpec) -> Iterator[tuple[EditableSimulation, Cameras]]:
    simulation = EditableSimulation(scene_spec, WorldSettings())
    cameras = Cameras(simulation.scene, scene_spec.layout)
    try:
        yield simulation, cameras
    finally:
        cameras.close()
        simulation.backend.close()
