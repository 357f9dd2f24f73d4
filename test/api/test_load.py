"""`sbench_ros.load`, on the stored runs of every format."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sbench_ros
from sbench_ros import InputError
from sbench_ros.api.table import COLUMNS
from sbench_ros.config.loading import load_settings
from sbench_ros.replay.verify import Verifier
from sbench_ros.scoring.row import Row
from sbench_ros.storage.row_labels import row_labels
from sbench_ros.storage.stored_run import open_run
from support.runs import rows_of

SAMPLES = Path(__file__).parents[1] / "samples"
RELEASED, LIFE = SAMPLES / "format-1/run", SAMPLES / "format-3/run"


def with_rows(folder, rows):
    shutil.copy(RELEASED / "run.json", folder)
    (folder / "results.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return folder


def test_a_released_run_gets_its_model_planner_suite_and_length_of_context():
    rows = sbench_ros.load(RELEASED).rows
    said = rows[["agent", "model", "planner", "suite", "context_length"]].drop_duplicates()
    assert said.to_numpy().tolist() == [["openai", "test-model", "stepwise", "episode.yaml", 1]]
    notes = rows.set_index("arm").loc["notes"]
    assert (notes.planner_prompt_tokens, notes.writer_calls, notes.context_calls) == (1239, 1, 2)
    assert notes.usd is notes.context_usd is pd.NA  # That release stored no cost, which is not 0.


def test_runs_of_every_format_concatenate_and_keep_their_types():
    folders = [SAMPLES / f"format-{n}/run" for n in (1, 2, 3)]
    with pytest.warns(UserWarning, match="must not be pooled: scoring 1; scoring 2"):
        rows = sbench_ros.load(folders[0], map(str, folders)).rows
    assert rows.equals(pd.concat([sbench_ros.load(f).rows for f in folders], ignore_index=True))
    assert rows.dtypes.astype(str).to_dict() == COLUMNS
    assert rows.groupby(["suite", "model", "planner", "arm"]).size().sum() == len(rows) == 5


def test_each_plain_field_of_a_row_is_a_column():
    nested = {"usage", "context_usage", "cost", "context_cost", "verdicts", "diagnosis", "evidence"}
    assert Row.model_fields.keys() - COLUMNS.keys() == {"format", "bag", *nested}


@pytest.mark.filterwarnings("ignore:.*error rows")
@settings(max_examples=15)
@given(st.lists(st.tuples(*[st.sampled_from([True, False, None])] * 2), min_size=1, max_size=4))
def test_an_error_row_is_in_no_mean_and_no_pair(tmp_path_factory, pairs):
    first = rows_of(RELEASED)[0]
    stored = [
        first
        | {"episode": name, "twin": twin, "query": f"q{number}", "success": bool(success)}
        | ({"status": "error", "error": "no reply"} if success is None else {})
        for number, pair in enumerate(pairs)
        for name, twin, success in zip("ab", "ba", pair, strict=True)
    ]
    rows = sbench_ros.load(with_rows(tmp_path_factory.mktemp("run"), stored)).rows
    scored = [success for pair in pairs for success in pair if success is not None]
    assert (rows.success.sum(), rows.success.count()) == (sum(scored), len(scored))
    assert len(rows[~rows.success]) == scored.count(False)
    whole = [all(pair) for pair in pairs if None not in pair]
    assert (rows.pair_won.sum(), rows.pair_won.count()) == (2 * sum(whole), 2 * len(whole))


def test_damaged_error_and_missing_rows_and_forks_are_warned_of(tmp_path):
    first = rows_of(RELEASED)[0]
    with_rows(tmp_path, [first | {"status": "error", "error": "no reply"}, {"arm": 1}])
    (tmp_path / "closing.json").write_text(
        '{"format":1,"results":{},"missing":4,"context_steps":{}}'
    )
    (tmp_path / "fork.json").touch()
    with pytest.warns(UserWarning, match=tmp_path.name) as caught:
        results = sbench_ros.load(tmp_path)
    for said, warning in zip(
        (":2: skipped", "yet to run: 4", "1 error rows", "a fork"), caught, strict=True
    ):
        assert said in str(warning.message)
        assert warning.filename == __file__
    with pytest.raises(InputError, match="it ended in error: no reply"):
        _ = results.query(results.rows).prompts


@pytest.mark.filterwarnings("ignore:.*(error rows|may lack rows|unfinished)")
def test_a_cause_that_a_second_try_has_found_is_in_the_table():
    folder = SAMPLES / "diagnoses-1"
    assert not any(row["cause"] for row in rows_of(folder))
    assert {*sbench_ros.load(folder).rows.cause.dropna()} & {"write", "read", "stale"}


@pytest.mark.parametrize(
    ("folder", "name"), [(RELEASED, "sample/frames/0/egg"), (LIFE, "tiny/frames/0/whose")]
)
def test_a_query_gives_its_prompts_memory_and_frames(folder, name):
    query = sbench_ros.load(folder).query(name)
    first = query.prompts[0]
    assert (first.role, "household robot" in first.system) == ("planner", True)
    assert "## Request" in first.text
    assert first.reply["tool_calls"]
    shown = {part.jpeg for part in first.parts if not isinstance(part, str)}
    kept = {data for file, data in query.memory.items() if file.endswith(".jpg")}
    assert kept <= shown & {frame.jpeg for frame in query.context_frames}
    assert query.frames[0].jpeg in shown
    assert query.frames[0].image.size == (640, 368)
    assert kept <= {*query.final_memory.values()}
    assert query.row["arm"] == "frames"


def test_a_query_is_found_by_its_row_in_any_form_and_by_an_id_that_one_run_has(tmp_path):
    results = sbench_ros.load(RELEASED, shutil.copytree(RELEASED, tmp_path / "copy"))
    last = results.rows.tail(1)
    for row in (last, last.iloc[0], next(last.itertuples()), last.to_dict("records")[0]):
        assert repr(results.query(row)).endswith(
            f"textlog-oracle/0/egg of {tmp_path}/copy: success>"
        )
    with pytest.raises(InputError, match="2 runs have sample/notes/0/egg"):
        results.query("sample/notes/0/egg")
    with pytest.raises(InputError, match="the nearest is 'sample/notes/0/egg'"):
        results.query("sample/note/0/egg")


def test_the_context_and_the_query_have_their_own_prompts_and_memory():
    query = sbench_ros.load(RELEASED).query("sample/notes/0/egg")
    assert [prompt.role for prompt in query.context_prompts] == ["writer"] * 2
    assert sorted(prompt.role for prompt in query.prompts) == ["planner", "planner", "writer"]
    assert [b"egg" in memory["notes.txt"] for memory in (query.memory, query.final_memory)] == [
        False,
        True,
    ]


def test_a_damaged_memory_or_a_lost_frame_raises(tmp_path):
    run = shutil.copytree(LIFE, tmp_path / "run")
    shutil.rmtree(run / "frames")
    query = sbench_ros.load(run).query("tiny/frames/0/whose")
    for part in ("prompts", "frames"):
        with pytest.raises(InputError, match="jpg is missing or damaged"):
            getattr(query, part)
    (run / "episodes/tiny/frames/0/context/memory/frames.json").write_text("")
    with pytest.raises(InputError, match="context is damaged"):
        _ = query.memory


def test_a_folder_that_is_no_run_raises(tmp_path):
    with pytest.raises(InputError, match="is not a run"):
        sbench_ros.load(tmp_path)
    with pytest.raises(InputError, match="no folder"):
        sbench_ros.load(tmp_path.glob("*"))


def test_verifying_finds_a_row_that_names_another_model(tmp_path):
    folder = shutil.copytree(LIFE, tmp_path / "run")
    (folder / "results.jsonl").write_text(json.dumps(rows_of(folder)[0] | {"model": "better"}))
    run = open_run(folder)
    (difference,) = Verifier(run, None).check_row(run.rows[0])
    assert 'model is "better" in results.jsonl' in difference


def test_a_person_who_plays_with_a_models_settings_is_not_labelled_as_that_model():
    labels = row_labels(load_settings(None, {"agent": "human", "model": {"name": "big"}}))
    assert (labels["model"], labels["planner"]) == ("human", "human")


@pytest.mark.parametrize(
    ("paths", "suite"),
    [
        ([], "demo"),
        (["../b/", "a.yaml"], "a.yaml+b"),
        ([f"mine/{n}.yaml" for n in range(9)], "mine"),
    ],
)
def test_episodes_that_name_no_suite_are_named_by_their_paths(paths, suite):
    assert row_labels(load_settings(None, {"episodes": paths}))["suite"] == suite
