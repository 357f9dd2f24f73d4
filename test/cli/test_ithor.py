"""An excerpt of a real iTHOR kitchen, through the commands and the graph."""

import json
import re

import numpy as np

from sbench_ros.world.houses.scene_reader.reader import read_scene
from support.chat_server import ChatServer, images_of, text_of
from support.episodes import write
from support.runs import rows_of, sbench, served_by
from support.scripted import reply_for
from world.scenes import ITHOR, needs_ithor

pytestmark = needs_ithor
CABINETS = {"left": "cabinet 1 in kitchen", "right": "cabinet 2 in kitchen"}


def test_house_show_lists_its_cabinets_drawers_and_countertops(tmp_path):
    shown = sbench("house", "show", ITHOR, cwd=tmp_path).stdout
    kinds = re.findall(r"\d\. (\w+)(?: \d)? in kitchen", shown)
    assert kinds == ["drawer"] * 3 + ["countertop"] * 2 + ["cabinet"] * 2
    assert re.search(r"drawer 2 in kitchen: \w+, closed\n +scene spoon 1", shown)
    assert re.search(r"countertop in kitchen: \w+, 3 places to stand", shown)


def twin(name, other):
    return {
        "format": 1,
        "id": name,
        "twin": other,
        "family": "finding",
        "house": {"molmospaces": str(ITHOR)},
        "objects": {"mug": {"at": "countertop"}},
        "context": [{"move": "mug", "to": CABINETS[name]}, {"close": CABINETS[name]}],
        "queries": [{"id": "mug", "say": "Fetch the mug.", "expect": {"held": "mug"}}],
    }


def shows_red(body):
    pixels = (np.asarray(image, dtype=int) for image in images_of(body))
    return any((each[..., 0] - each[..., 1] > 80).any() for each in pixels)


def test_a_fetch_from_a_shut_cabinet_succeeds_only_at_the_right_one(tmp_path):
    """The agent always opens the first cabinet, and then the second if it must."""
    layout = read_scene(ITHOR, {})
    mug = layout.object_id("mug")
    doors = [layout.receptacle_id(n) for n in ("cabinet in kitchen", "cabinet 2 in kitchen")]
    turns = set()

    def respond(body):
        text = text_of(body)
        if "Gripper: closed on something" in text:
            return reply_for("Done")
        is_listed = f"{mug}: red mug" in text
        opened = max((n for n, door in enumerate(doors, 1) if text.count(door) > 1), default=0)
        turns.add((opened, is_listed, shows_red(body)))
        return reply_for(f"pick {mug}" if is_listed else f"open {doors[opened]}")

    suite = write(tmp_path / "suite", twin("left", "right"), twin("right", "left"))
    with ChatServer(respond) as server:
        flags = "--arms", "blind", "--jobs", 1, "--out", tmp_path / "out"
        sbench("run", suite, *served_by(server, tmp_path), *flags)

    # By the number of doors opened: whether the mug is listed, and whether a frame shows it.
    assert turns == {(0, False, False), (1, True, True), (1, False, False), (2, True, True)}
    rows = {row["episode"]: row for row in rows_of(tmp_path / "out")}
    assert (rows["left"]["success"], rows["right"]["success"]) == (True, False)
    assert "opened the cabinet in kitchen" in json.dumps(rows["right"])
