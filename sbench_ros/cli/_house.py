"""`sbench house`."""

import os
from pathlib import Path

from sbench_ros.cli.terminal import printable
from sbench_ros.core.errors import InputError
from sbench_ros.episodes.house_lookup import look_up_house
from sbench_ros.world.layout import FORMER_NAMING, Layout, Receptacle
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.state import ObjectState


def show_house(words: str, out: Path | None, categories: str | None) -> int:
    """Print a house and draw its plan. Physics says where objects rest, as in a run."""
    os.environ["MUJOCO_GL"] = "disable"
    from sbench_ros.report.floor_plan import draw_floor_plan
    from sbench_ros.world.simulation import Simulation

    if out and out.suffix.lower() != ".png":
        raise InputError(f"--out: {out} must end in .png")
    scene_spec, edits = look_up_house(words, categories)
    simulation = Simulation(scene_spec, WorldSettings())
    simulation.apply(*edits)
    layout, state = scene_spec.layout, simulation.state(0)
    for room in layout.rooms:
        doors = [other for pair in layout.passages if room.name in pair for other in pair]
        beyond = ", ".join(other for other in doors if other != room.name) or "no other room"
        print(printable(f"{room.name} ({room.body}), opening to {beyond}"))
        for piece in (piece for piece in layout.receptacles if piece.room == room.name):
            print(f"  {_receptacle(piece, layout)}")
            _list([item for item in state.objects if item.support == piece.name], layout)
        in_room = (item for item in state.objects if item.room == room.name)
        if strays := [item for item in in_room if item.support not in layout.receptacle_named]:
            print("  on the floor, or on what is no receptacle")
            _list(strays, layout)
    _list_doubts(layout)
    if layout.naming == FORMER_NAMING:
        print("These are the former names, which the episode uses. `house.naming: 2` has today's.")
    name = Path(words).resolve().stem if Path(words).exists() else words.replace("/", "-")
    out = out or Path(f"{name}.png")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        draw_floor_plan(layout, state).save(out, "PNG")
    except OSError as error:
        raise InputError(f"--out: cannot write {out}: {error.strerror}") from None
    print(f"Floor plan: {out}")
    return 0


def export_scene(episode: str, out: Path) -> int:
    os.environ["MUJOCO_GL"] = "disable"
    from sbench_ros.world.houses.export import export_house

    layout = look_up_house(episode)[0].layout
    if layout.scene:
        raise InputError(f"{episode}: its house is a scene already")
    if out.suffix != ".xml" or out.exists():
        raise InputError(f"--out: {out} must be a new file that ends in .xml")
    if (metadata := out.with_name(f"{out.stem}_metadata.json")).exists():
        raise InputError(f"--out: {metadata} exists already")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        export_house(layout, out)
    except OSError as error:
        raise InputError(f"--out: cannot write {out}: {error.strerror}") from None
    print(f"Scene: {out}")
    return 0


def _receptacle(piece: Receptacle, layout: Layout) -> str:
    door = ", open" if piece.starts_open else ", closed" if piece.doors else ""
    stands = f", {len(piece.stands)} places to stand" if piece.stands else ""
    return f"{layout.receptacles.index(piece) + 1}. {piece.name}: {piece.color}{door}{stands}"


def _list_doubts(layout: Layout) -> None:
    if layout.doubts:
        print("Not understood:")
    for doubt in layout.doubts:
        print(f"  {doubt.cause} ({len(doubt.bodies)}):")
        for body in doubt.bodies:
            print(printable(f"       {body}"))


def _list(objects: list[ObjectState], layout: Layout) -> None:
    natives = {native.prop.name: native for native in layout.natives}
    for item in objects:
        native = natives.get(item.name)
        about = f" ({', '.join(filter(None, (native.group, native.body)))})" if native else ""
        print(printable(f"       {item.name}: {item.color} {item.kind}{about}"))
