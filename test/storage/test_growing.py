"""Arms, repeats and episodes are added to a run, and only the new rows are run."""

import pytest

from sbench_ros.core.errors import InputError
from sbench_ros.storage.manifest import read_manifest
from sbench_ros.storage.run_folder import open_folder
from support.episodes import small, write
from support.units import fill, plan_in

JOB = ["context", "first", "second"]


@pytest.mark.parametrize(
    "flags", [{"arms": "notes,sectioned"}, {"arms": "sectioned"}, {"repeats": 2}], ids=str
)
def test_only_the_new_rows_are_run(tmp_path, flags):
    fill(plan_in(tmp_path))
    graph = fill(plan := plan_in(tmp_path, **flags))
    assert (graph.ran, len(graph.rows)) == (JOB, 4)
    stored = read_manifest(plan.out)
    assert stored.model_copy(update={"command": ""}).as_json() == plan.manifest.as_json()
    assert fill(plan_in(tmp_path, **flags)).ran == []


def test_episodes_are_added_beside_those_that_it_has(tmp_path):
    fill(plan_in(tmp_path, arms="notes,blind"))
    more, both = str(write(tmp_path / "more", small(id="other"))), {"arms": "blind,notes"}
    with pytest.raises(InputError, match=r"to add some, also name its own \(small\)"):
        plan_in(tmp_path, episodes=[more], **both)
    with pytest.raises(InputError, match="to add episodes or repeats, also name blind"):
        plan_in(tmp_path, episodes=[str(tmp_path / "suite"), more])
    graph = fill(plan := plan_in(tmp_path, episodes=[str(tmp_path / "suite"), more], **both))
    assert (graph.ran.count("context"), len(graph.rows)) == (2, 6)
    assert read_manifest(plan.out).suite_hash == plan.manifest.suite_hash


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ({"repeats": 1}, "repeats was 2, and is now 1"),
        ({"arms": [{"name": "notes", "options": {"every": 3}}]}, "a new name adds it"),
        ({"arms": "notes,blind", "seed": 1}, "seed was 0"),
    ],
)
def test_nothing_is_dropped_or_changed(tmp_path, flags, said):
    fill(plan_in(tmp_path, repeats=2))
    with pytest.raises(InputError, match=said):
        plan_in(tmp_path, **{"repeats": 2} | flags)


def test_what_was_added_and_never_run_can_be_left_out_again(tmp_path):
    fill(first := plan_in(tmp_path))
    with open_folder(plan_in(tmp_path, arms="notes,blind", repeats=30), "interrupted"):
        assert read_manifest(first.out).settings.repeats == 30
    graph = fill(plan_in(tmp_path))
    assert (graph.ran, len(graph.rows)) == ([], 2)
    assert read_manifest(first.out).settings.model_dump() == first.settings.model_dump()
