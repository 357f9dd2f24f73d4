"""Lists what the survey of a scene could not make sense of."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sbench_ros.world.houses.scene_reader._furniture import Part
from sbench_ros.world.houses.scene_reader._rays import Rays
from sbench_ros.world.houses.scene_reader._surfaces import Surface
from sbench_ros.world.houses.scene_reader.bodies import SceneBodies, SceneBody
from sbench_ros.world.layout import UNKNOWN_KIND, Doubt

_SEALED = "Objects that are shut in where no skill can open, and so left out"
_BLACKLISTED = "Bodies that are on MolmoSpaces' blacklist, and so deleted"
_UNKNOWN_OBJECT = "Objects of unknown kind, which no query may ask about"
_UNKNOWN_FURNITURE = "Receptacles of unknown kind, which no generator uses"
_UNKNOWN_FIXTURE = "Fixtures of unknown kind, which are only obstacles"
_TOO_LARGE = "Loose bodies that are too large to be objects, and so fixed"
_IDLE_DOOR = "Doors or drawers that close no marked space, and so are fixed"
_NO_SURFACE = "Furniture with no site over a level surface, which is only an obstacle"
_IDLE_SURFACE = "Furniture with marked spaces that are shut for good or under a worktop, and unused"


def find_doubts(
    scene: SceneBodies,
    surfaces: Mapping[int, list[Surface]],
    parts: Sequence[Part],
    sealed: Sequence[str],
    rays: Rays,
) -> tuple[Doubt, ...]:
    found = defaultdict(list, {_BLACKLISTED: [*scene.deleted], _SEALED: [*sealed]})
    for body in (body for body in scene.bodies if body.name and body.name not in sealed):
        for cause in _causes(body, surfaces.get(body.id, []), parts, rays):
            found[cause].append(body.name)
    return tuple(Doubt(cause, tuple(bodies)) for cause, bodies in sorted(found.items()) if bodies)


def _causes(
    body: SceneBody, surfaces: Sequence[Surface], parts: Sequence[Part], rays: Rays
) -> Iterator[str]:
    if not body.is_furniture:
        if body.is_object and body.kind == UNKNOWN_KIND:
            yield _UNKNOWN_OBJECT
        return
    worked = {door for part in parts for door in part.doors}
    doors = {rays.model.joint(joint).name for joint in rays.doors_of(body)}
    used = {surface.site for part in parts for surface in part.surfaces}
    if any(part.body is body and part.kind == UNKNOWN_KIND for part in parts):
        yield _UNKNOWN_FURNITURE
    if any(surface.site not in used for surface in surfaces):
        yield _IDLE_SURFACE
    if doors - worked:
        yield _IDLE_DOOR
    elif surfaces or doors:
        return
    elif body.category.relation:
        yield _NO_SURFACE
    elif body.is_loose:
        yield _TOO_LARGE
    elif body.kind == UNKNOWN_KIND:
        yield _UNKNOWN_FIXTURE
