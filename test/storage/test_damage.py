"""Units whose files are no longer those that were committed."""

import os
import shutil

import pytest

from sbench_ros.runner.sweep import Sweep
from sbench_ros.storage.checksums import forget_bag
from sbench_ros.storage.run_folder import RunFolder
from sbench_ros.storage.unit_folder import UnitFolder
from support.replaying import fingerprint
from support.units import CopyingGraph, fill, plan_in

CONTEXT, FIRST = "episodes/small/notes/0/context", "episodes/small/notes/0/queries/first"
ALL = ["context", "first", "second"]


@pytest.fixture
def plan(tmp_path):
    fill(plan := plan_in(tmp_path))
    return plan


def flip_a_bit(path):
    """And put its time back."""
    status, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("harm", [os.remove, lambda path: os.truncate(path, 0), flip_a_bit])
@pytest.mark.parametrize(
    ("unit", "name", "again"),
    [
        (CONTEXT, "memory/notes.txt", ALL),
        (CONTEXT, "snapshot.json", ALL),
        (CONTEXT, "checksums.json", ALL),
        (FIRST, "verdict.json", ["first"]),
        (FIRST, "bag/bag_0.mcap", ["first"]),
    ],
)
def test_a_damaged_unit_is_kept_and_done_again_with_what_depends_on_it(
    plan, harm, unit, name, again
):
    harm(plan.out / unit / name)
    held, before = sorted(fingerprint(plan.out / unit).values()), fingerprint(plan.out)
    assert Sweep(plan.jobs, RunFolder(plan)).missing == len(set(again) - {"context"})
    assert fingerprint(plan.out) == before
    resumed = fill(plan)
    assert (resumed.ran, len(resumed.rows)) == (again, 2)
    assert f"{unit}: " in resumed.notices
    assert sorted(fingerprint(plan.out / "damaged/1" / unit).values()) == held
    assert fill(plan).ran == []


def test_an_added_file_a_missing_context_and_another_units_files_are_damage(plan):
    (plan.out / CONTEXT / "memory/hints.txt").write_text("The tomato goes on the desk.")
    assert "memory/hints.txt was added" in fill(plan).notices
    shutil.rmtree(plan.out / CONTEXT)
    assert fill(plan).ran == ALL
    shutil.rmtree(first := plan.out / FIRST)
    shutil.copytree(first.with_name("second"), first)
    assert fill(plan).ran == ["first"]
    assert sorted(path.name for path in (plan.out / "damaged").iterdir()) == ["1", "2", "3"]


def test_stray_files_and_copying_are_no_damage_and_no_memory(plan, tmp_path):
    memory = UnitFolder(plan.out / CONTEXT).read_memory()
    for name in (".DS_Store", "memory/.DS_Store", "memory/notes.txt~", "memory/.cache/notes.txt"):
        (stray := plan.out / CONTEXT / name).parent.mkdir(exist_ok=True)
        stray.write_text("stray")
    shutil.rmtree(plan.out / FIRST)
    shutil.copytree(plan.out, tmp_path / "copy", copy_function=shutil.copy)
    resumed = fill(plan_in(tmp_path, "copy"))
    assert (resumed.ran, resumed.memories, resumed.notices) == (["first"], [memory], "")


def test_no_query_starts_from_a_context_that_is_damaged_during_the_run(tmp_path):
    def empty_it(unit, context):
        if unit.query:
            os.truncate(context / "memory/notes.txt", 0)

    run = fill(plan := plan_in(tmp_path), CopyingGraph(before=empty_it))
    assert run.ran == ["context", "first"]
    assert "memory/notes.txt is empty" in run.rows[1].error
    assert fill(plan).ran == ALL


@pytest.mark.parametrize("failing", [(), ("first",), ("second",)])
def test_a_context_keeps_its_bag_while_a_query_needs_it_and_thinning_is_no_damage(
    tmp_path, failing
):
    def has_its_bag(unit, context):
        assert not unit.query or (context / "bag").exists()

    rows = fill(plan := plan_in(tmp_path, bags="failed"), CopyingGraph(failing, has_its_bag)).rows
    assert tuple(row.query for row in rows if row.bag) == failing
    assert tuple(bag.parent.name for bag in plan.out.glob("**/queries/*/bag")) == failing
    assert (plan.out / CONTEXT / "bag").exists() == bool(failing)
    assert fill(plan_in(tmp_path)).ran == []
    assert plan_in(tmp_path, None, bags="failed").out == plan_in(tmp_path, None).out


def test_a_kill_while_a_bag_is_removed_leaves_no_damage(plan):
    forget_bag(plan.out / CONTEXT, ())
    (plan.out / CONTEXT / "bag/metadata.yaml").unlink()
    assert fill(plan).ran == []
