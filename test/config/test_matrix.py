"""The settings of a matrix, and the plans that follow from them."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.core.errors import InputError
from sbench_ros.runner.matrix import plan_matrix
from sbench_ros.runner.planning import make_plan, read_settings
from sbench_ros.storage.matrix_folder import cell_name, read_cells, write_cells
from sbench_ros.storage.stored_run import open_run, open_runs
from support.episodes import EXAMPLES

SAMPLES = Path(__file__).parents[1] / "samples"
HOSTED = "https://models.example/v1"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, **flags):
        Path("m.yaml").write_text(f"agent: openai\n{text}")
        return read_settings(Path("m.yaml"), episodes=[str(EXAMPLES / "teapot")], **flags)

    return load


def names(settings):
    return [(cell.model.name, cell.planner) for cell in settings.cells]


def test_a_cell_has_the_settings_of_a_run_with_that_model_and_planner(read):
    shared = "writer: {temperature: 0}\nmodel: {retries: 1"
    matrix = read(
        f"{shared}}}\nPlanners: Stepwise, ledger\nmodels: [a, {{Name: b, Max-Images: 2}}]"
    )
    assert names(matrix) == [("a", "stepwise"), ("a", "ledger"), ("b", "stepwise"), ("b", "ledger")]
    assert matrix.cells[3] == read(f"{shared}, name: b, max_images: 2}}\nplanner: ledger")


def test_flags_choose_among_the_models_and_planners(read):
    text = f"models: [a, {{name: b, base_url: '{HOSTED}'}}]\nplanners: [stepwise, ledger]"
    assert names(read(text, model="b", planner="Ledger")) == [("b", "ledger")]
    urls = [
        c.model.base_url for c in read(text, planner="ledger", base_url="http://[::1]/v1").cells
    ]
    assert urls == ["http://[::1]/v1", HOSTED]
    for flags, cause in (
        ({"model": "c"}, "--model: unknown model of the matrix 'c'"),
        ({"planner": "plan-first"}, "--planner: the matrix has stepwise, ledger"),
        ({"model": "b", "base_url": HOSTED}, "--base-url: each model has a base_url of its own"),
    ):
        with pytest.raises(InputError, match=cause):
            read(text, **flags)


@pytest.mark.parametrize("writer", ["{}", "{name: w}", "{api_key_env: SHARED}", "{temperature: 0}", "{base_url: 'http://127.0.0.1:7/v1', api_key_env: LOCAL}"])  # fmt: skip
def test_each_key_goes_only_to_its_own_server(read, writer):
    settings = read(
        f"model: {{base_url: '{HOSTED}', api_key_env: SHARED}}\nwriter: {writer}\nmodels:\n- a\n"
        "- {name: b, Base-URL: 'https://other.example/v1'}\n"
        "- {name: c, base_url: 'https://third.example/v1', api_key_env: THIRD}\n"
        "- {name: d, base_url: 'http://127.0.0.1:9/v1'}"
    )
    sent = {
        (e.base_url, e.api_key_env) for c in settings.cells for e in (c.model, c.writer, c.judge)
    }
    assert sent - {("http://127.0.0.1:7/v1", "LOCAL")} == {
        (HOSTED, "SHARED"),
        ("https://other.example/v1", ""),
        ("https://third.example/v1", "THIRD"),
        ("http://127.0.0.1:9/v1", "OPENAI_API_KEY"),
    }


def test_a_models_key_does_not_follow_a_flag_to_another_host(read):
    text = f"model: {{base_url: '{HOSTED}'}}\nmodels: [{{name: a, api_key_env: A}}]"
    flags = ({}, {"base_url": "https://other.example/v1"}, {"api_key_env": "B"})
    assert [read(text, **each).cells[0].model.api_key_env for each in flags] == ["A", "", "B"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("modles: [a]", "m.yaml:2: modles: unknown key 'modles'; the nearest is 'models'"),
        ("models:\n- a\n- {name: b, temprature: 1}", "m.yaml:4: models[1].temprature: unknown key"),
        ("models:\n- name: a\n  temperature: 9", "m.yaml:4: models[0].temperature: should be less"),
        ("models:\n- {images: false}", "m.yaml:3: models[0]: a model needs a name"),
        ("models:\n- a\n- a", "m.yaml:4: models[1]: 'a' is listed twice"),
        ("models: []", "m.yaml:2: models: needs at least one entry"),
        ("models:\n- {name: a, api_key_env: sk-abcdefgh1234}", "m.yaml:3: models[0].api_key_env: expected the name"),
        ("models:\n- {name: a, base_url: 'https://u:p@h/v1'}", "m.yaml:3: models[0].base_url: holds a user name"),
        ("models: [a]\nmodel: {name: b}", "m.yaml:3: model.name: beside `models`"),
        ("planners:\n- ledger\n- stepwize", "m.yaml:4: planners[1]: unknown planner 'stepwize'"),
        ("planner: ledger\nplanners: [ledger]", "m.yaml:3: planners: give `planner` or `planners`"),
        (f"models: {[*map(str, range(101))]}", "m.yaml:2: models: 101 entries; the limit is 100"),
        (f"repeats: 100\nmodels: {[*map(str, range(51))]}", "m.yaml:3: models: 51 cells, 2 arms and 100 repeats"),
    ],
    ids=range(13),
)  # fmt: skip
def test_a_mistake_is_refused_with_its_line(read, text, cause):
    with pytest.raises(InputError, match=re.escape(cause)) as raised:
        read(text)
    assert "sk-abc" not in str(raised.value)


def test_every_cell_is_checked_and_named_before_anything_is_written(read):
    prices = "max_cost: 1\nprices: {a: {prompt: 1, completion: 1}}"
    with pytest.raises(InputError, match=r"b with stepwise: --max-cost: 'b'.* has no price"):
        plan_matrix(read(f"models: [a, b]\n{prices}"), Path("out"))
    with pytest.raises(InputError, match="a with ledger: --arms frames"):
        plan_matrix(read("models: a\narms: frames\nplanners: [stepwise, ledger]"), Path("out"))
    with pytest.raises(InputError, match="the reference agent uses no model"):
        read("models: [a]", agent="reference")
    with pytest.raises(InputError, match="run a matrix with `sbench run`"):
        make_plan(Path("m.yaml"), None)
    assert not Path("out").exists()


def test_the_default_folder_stays_when_models_and_planners_are_added(read):
    texts = "models: a", "models: [b, a]\nplanners: [ledger, stepwise]", "models: a\nseed: 1"
    first, grown, other = (plan_matrix(read(text), None) for text in texts)
    assert first.out == grown.out != other.out
    assert first.cells[0].out == grown.cells[3].out == first.out / "a_stepwise"


def test_a_run_and_a_matrix_do_not_take_each_others_folders(read):
    with pytest.raises(InputError, match="neither a matrix nor an empty folder"):
        plan_matrix(read("models: a"), SAMPLES / "format-3/run")
    with pytest.raises(InputError, match="is a matrix, so it needs `models` or `planners`"):
        make_plan(None, SAMPLES / "matrix-1", episodes=[str(EXAMPLES / "teapot")])


@settings(max_examples=25)
@given(st.lists(st.text(min_size=1) | st.text("a/-.", min_size=1), unique=True, max_size=5))
def test_any_models_get_folders_of_their_own_that_can_be_listed(tmp_path_factory, models):
    folder = tmp_path_factory.getbasetemp()
    cells = {folder / cell_name(model, "ledger"): 1 for model in models}
    assert len(cells) == len(models)
    write_cells(folder, cells)
    assert read_cells(folder) == cells
    (folder / "matrix.json").unlink()


def test_a_stored_matrix_opens_and_other_commands_name_its_runs(tmp_path):
    folder = shutil.copytree(SAMPLES / "matrix-1", tmp_path / "m")
    (run,), (note,) = open_runs([folder])
    assert [(row.model, row.planner, row.arm) for row in run.rows] == [
        ("org/small", "stepwise", "history")
    ]
    assert note.endswith("big_stepwise has no rows. Queries that have yet to run: 1.")
    with pytest.raises(InputError, match=f"Give one of its sub-folders:\n  {run.path}$"):
        open_run(folder)
    (folder / "matrix.json").write_text('{"format": 1, "cells": {"../other": 1}}')
    with pytest.raises(InputError, match=r"matrix\.json: cells"):
        open_runs([folder])
