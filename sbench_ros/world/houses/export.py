"""Writes a generated house in MolmoSpaces' scene format."""

import json
from pathlib import Path

import mujoco
from PIL import Image

from sbench_ros.world.houses.mjcf import build_house
from sbench_ros.world.houses.scene_reader.categories import categories_from
from sbench_ros.world.layout import Layout


def export_house(layout: Layout, scene: Path) -> Path:
    """Write the scene, with its metadata beside it, and a home's textures in a folder there."""
    spec = build_house(layout)
    spec.modelname = scene.stem
    _save_textures(spec, scene)
    spec.compile()
    room_ids = {room.name: index for index, room in enumerate(layout.rooms)}
    objects = {}
    for piece in layout.receptacles:
        category, site = categories_from().category_of(piece.kind), f"{piece.body}_region"
        objects[piece.body] = {
            "asset_id": f"sbench_{category}",
            "object_id": piece.body,
            "category": category,
            "is_static": True,
            "room_id": room_ids[piece.room],
            "name_map": {
                "bodies": {name: name for name in (piece.body, *piece.doors)},
                "joints": {door: door for door in piece.doors},
                "sites": {site: site},
            },
        }
    # MolmoSpaces has no room labels, and ignores this key.
    labels = {room.body: room.name for room in layout.rooms}
    metadata = {"objects": objects, "sbench_ros": {"format": 1, "labels": labels}}
    scene.write_text(spec.to_xml(), "utf-8")
    text = json.dumps(metadata, indent=1)
    scene.with_name(f"{scene.stem}_metadata.json").write_text(text + "\n", "utf-8")
    return scene


def _save_textures(spec: mujoco.MjSpec, scene: Path) -> None:
    """MJCF cannot hold pixels, so each texture becomes a file."""
    spec.modelfiledir = str(scene.parent.absolute())
    for texture in spec.textures:
        file = Path(f"{scene.stem}_textures", f"{texture.name}.png")
        (scene.parent / file.parent).mkdir(exist_ok=True)
        image = Image.frombytes("RGB", (texture.width, texture.height), bytes(texture.data))
        image.save(scene.parent / file, compress_level=1)
        texture.data, texture.file = b"", file.as_posix()
