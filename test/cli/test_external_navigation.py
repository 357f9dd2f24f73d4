"""Whole runs, with a navigation server in a process of its own that needs what Nav2 needs."""

from support import scanning_server
from support.episodes import query, small, write
from support.external import beside
from support.runs import rows_of, sbench

# From one piece of furniture in the kitchen to the hall, so the way is not straight.
EPISODE = small(
    house={"seed": 5, "rooms": {"kitchen": ["countertop", "fridge"], "hall": ["side table"]}},
    objects={"apple": {"at": "countertop"}},
    context=[{"say": "Put the food on the side table."}, {"move": "apple", "to": "side table"}],
    queries=[query(expect={"placed": {"tomato": "side table"}})],
)


def row_with_server(folder, *remappings, expect):
    flags = ["--arms", "notes", "--navigation", "external", "--clock", "realtime"]
    flags += ["--out", folder / "out"]
    with beside(scanning_server.__file__, *remappings) as environment:
        sbench("run", write(folder / "suite", EPISODE), *flags, env=environment, expect=expect)
    (row,) = rows_of(folder / "out")
    return row


def test_it_drives_a_query_by_scan_odometry_tf_and_map(tmp_path):
    row = row_with_server(tmp_path, expect=0)
    assert (row["status"], row["success"], row["privileged"]) == ("scored", True, False)


def test_without_a_scan_it_stops_and_the_row_is_an_error(tmp_path):
    row = row_with_server(tmp_path, "--ros-args", "-r", "scan:=nothing", expect=1)
    assert (row["status"], row["success"]) == ("error", None)
    assert "from a goal that can be reached (error_code 105)" in row["error"]
