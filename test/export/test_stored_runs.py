"""Exports of runs that releases have stored, whole or damaged, and bad input."""

import json
import sys

import pyarrow.parquet as pq
import pytest

from sbench_ros.core.errors import InputError
from sbench_ros.storage.new_folder import new_folder
from support.exports import TABLES, card, contents, table
from support.replaying import RUN, SAMPLES, copy_of, in_process, write_rows
from support.runs import rows_of

LIFE = SAMPLES / "format-3" / "run"


def export(*arguments, expect=0):
    return in_process("export", *arguments, expect=expect)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_run_of_format_1_is_exported_the_same_from_any_arm(tmp_path):
    export(RUN, "--out", "all")
    [request], [answer] = (table(tmp_path / "all", name) for name in ("requests", "answers"))
    assert request["house_rules"] is None  # Its agent was told none.
    seen = {item["id"]: item for item in request["observation"]["inventory"]}
    assert seen[request["indicated"]]["support_kind"] == "side table"
    [place] = answer["expect"]["placed"]
    assert (place["object"], seen[place["receptacles"][0]]["kind"]) == (request["indicated"], "box")
    run = copy_of(RUN, tmp_path)
    write_rows(run, [row for row in rows_of(run) if row["privileged"]])
    export(run, "--out", "oracle")
    assert contents(tmp_path / "oracle") == contents(tmp_path / "all")


def test_format_1_of_the_export_still_has_its_columns_and_values(tmp_path):
    """The sample is never made again. A column may be added; any other change is a new format."""
    export(LIFE)
    for name in TABLES:
        sample, today = (
            pq.read_table(folder / f"{name}.parquet")
            for folder in (SAMPLES / "export-1", tmp_path / "run-parquet")
        )
        assert json.loads(today.schema.metadata[b"sbench_ros"]) == {"format": 1}
        assert today.select(sample.column_names).schema.equals(sample.schema)
        # Keys and sentences follow today's prompts.
        worded = {"context", "request", "sentences", "observation_text", "house_rules"}
        stable = [column for column in sample.column_names if column not in worded]
        assert today.select(stable).equals(sample.select(stable))


def test_another_arm_stands_in_for_a_lost_bag_but_a_query_is_never_dropped(tmp_path):
    run = copy_of(RUN, tmp_path)
    *some, last = sorted(run.glob("episodes/*/*/*/queries/egg/bag/*.mcap"))
    for bag in some:
        bag.unlink()
    assert "Requests: 1." in export(run, "--out", "whole")
    last.write_bytes(last.read_bytes()[:-2000])
    assert "is cut short" in export(run, expect=2)
    last.unlink()
    assert "bag_0.mcap is missing" in export(run, expect=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run", "whole"]


def test_a_damaged_frame_is_refused(tmp_path):
    run = copy_of(LIFE, tmp_path)
    (frame := min(run.glob("frames/*.jpg"))).write_bytes(b"no picture")
    assert frame.name in export(run, expect=2)
    assert list(tmp_path.iterdir()) == [run]


def test_what_a_run_lacks_is_said_and_is_in_the_card(tmp_path):
    run = copy_of(LIFE, tmp_path)
    [row] = rows_of(run)
    error = row | {"query": "other", "status": "error", "success": None}
    write_rows(run, [row, error])
    (run / "closing.json").unlink()
    said = export(run, "--split", "train")
    assert "ended in error with every arm: 1." in said
    assert "The run has not finished" in said
    front, text = card(tmp_path / "run-parquet")
    assert "an incomplete run" in text
    assert front["configs"][0]["data_files"] == [{"split": "train", "path": "contexts.parquet"}]
    write_rows(run, [error])
    assert "no scored query" in export(run, "--out", "none", expect=2)


def test_tidybot_keeps_its_credit(tmp_path):
    run = copy_of(LIFE, tmp_path)
    write_rows(run, [row | {"variant": "tidybot"} for row in rows_of(run)])
    export(run)
    front, text = card(tmp_path / "run-parquet")
    assert front["license"] == ["apache-2.0", "mit"]
    assert "which its authors wrote and labelled" in text


def test_a_users_files_are_never_replaced(tmp_path):
    export(LIFE, "--out", ".")
    before = contents(tmp_path)
    assert sorted(before) == ["README.md", *sorted(f"{name}.parquet" for name in TABLES)]
    for out in (".", "README.md"):
        assert "is not an empty folder" in export(RUN, "--out", out, expect=2)
    assert "was not written" in export(RUN, "--out", "README.md/below", expect=2)
    assert contents(tmp_path) == before


def test_nor_is_a_file_that_appears_during_the_export(tmp_path):
    def write_both():
        with new_folder(tmp_path / "out") as draft:
            (draft / "README.md").write_text("ours")
            (tmp_path / "out").mkdir()
            (tmp_path / "out" / "README.md").write_text("theirs")

    with pytest.raises(InputError, match="has appeared meanwhile"):
        write_both()
    assert contents(tmp_path) == {"out/README.md": b"theirs"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([SAMPLES / "format-2" / "run"], "kept only those of failures"),
        ([RUN, "--format", "lerobot"], "`sbench export smoke --format lerobot`"),
        ([RUN, "--format", "csv"], "parquet"),
        ([RUN, "--perception", "camera"], "--perception is for a suite"),
        ([RUN, "--failed"], "needs --format lerobot"),
        ([RUN, "--split", "my split"], "--split"),
        ([RUN, "--split", "train", "--format", "lerobot"], "does not go with"),
        ([RUN, LIFE], "by itself"),
        (["nowhere"], "nowhere"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(arguments, cause, tmp_path):
    assert cause in export(*arguments, expect=2)
    assert not list(tmp_path.iterdir())


def test_a_missing_pyarrow_is_named_before_anything_runs(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install '.[export]'" in export("demo", expect=2)
