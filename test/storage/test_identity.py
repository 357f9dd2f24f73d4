"""What a folder may be resumed with, and which folder a command gets by default."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from sbench_ros.config import sources
from sbench_ros.config.loading import load_settings
from sbench_ros.config.servers import address_of, servers_of
from sbench_ros.core.errors import InputError
from sbench_ros.core.plugins import is_foreign, plugin_entry, plugin_names
from sbench_ros.storage.manifest import installed_versions, read_manifest
from support.replaying import RUN
from support.units import fill, plan_in

A, B, C = (f"http://127.0.0.1:{port}/v1" for port in (1, 2, 3))
SERVED = {"agent": "openai", "model": "m"}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def edit(tmp_path, monkeypatch):
    """Changes one of our source files, for the hashes alone."""
    files = sources.package_files()
    monkeypatch.setattr(sources, "package_files", lambda: files)

    def edit(name):
        (copy := tmp_path / Path(name).name).write_text(files[name].read_text() + "\nLIMIT = 3\n")
        files[name] = copy

    return edit


@pytest.mark.parametrize(
    ("file", "part"),
    [
        ("memory/arms/notes.py", "arms/notes"),
        ("memory/lines_arm.py", "memory"),
        ("agent/tools.py", "tools"),
        ("agent/baselines/reference/lexicon.yaml", "agent"),
        ("scoring/success.py", "scorer"),
        ("world/physics/predicates.py", "world"),
        ("skills/executors/instant.py", "skills"),
        ("nodes/harness/director.py", "harness"),
    ],
)
def test_changed_code_is_never_served_the_old_rows(tmp_path, edit, file, part):
    fill(first := plan_in(tmp_path, None))
    edit(file)
    assert plan_in(tmp_path, None).out != first.out
    with pytest.raises(InputError, match=f"folder.\n  our code has changed: {part}$"):
        plan_in(tmp_path, first.out, server_moved=True)


def test_code_that_cannot_change_a_row_does_not_count(tmp_path, edit):
    fill(first := plan_in(tmp_path, None))
    for file in (
        "report/closing_table.py",
        "bench/_tick.py",
        "cli/_run.py",
        "memory/arms/frames.py",
    ):
        edit(file)
    again = plan_in(tmp_path, None)
    assert again.out == first.out
    assert fill(again).ran == []


def test_each_of_our_arms_is_hashed_with_its_own_module(edit):
    for arm in plugin_names("arms"):
        if not is_foreign(entry := plugin_entry("arms", arm)):
            settings = load_settings(None, {"arms": arm})
            before = sources.source_hashes(settings, [])
            start = entry.module.removeprefix("sbench_ros.").replace(".", "/")
            # Not by prefix, since notes_rewrite.py starts as notes.py does.
            (own,) = {f"{start}.py", f"{start}/__init__.py"} & sources.package_files().keys()
            edit(own)
            after = sources.source_hashes(settings, [])
            assert [part for part in after if after[part] != before[part]] == [f"arms/{arm}"]


@pytest.mark.parametrize(
    ("name", "changed", "said"),
    [
        (
            "config.graph_config.prompts_hash",
            lambda *parts: "edited",
            "the prompts are not the same",
        ),
        (
            "storage.manifest.installed_versions",
            lambda: installed_versions() | {"mujoco": "9"},
            "mujoco was .* now 9",
        ),
    ],
)
def test_a_finished_run_refuses_other_prompts_or_physics(
    tmp_path, monkeypatch, name, changed, said
):
    fill(first := plan_in(tmp_path, None))
    monkeypatch.setattr(f"sbench_ros.{name}", changed)
    assert plan_in(tmp_path, None).out != first.out
    with pytest.raises(InputError, match=said):
        plan_in(tmp_path, first.out)


def test_a_robot_is_known_by_its_files_and_not_by_their_place(tmp_path, monkeypatch):
    monkeypatch.setattr("sbench_ros.runner.plan.check_install", lambda: None)
    (tmp_path / "one/meshes").mkdir(parents=True)
    for name in ("model.xml", "meshes/finger.stl"):
        (tmp_path / "one" / name).write_text(name)
    fill(plan_in(tmp_path, world="molmospaces", robot_dir="one"))
    (tmp_path / "one").rename(moved := tmp_path / "moved")
    (moved / ".DS_Store").touch()
    assert fill(plan_in(tmp_path, world="molmospaces", robot_dir="moved")).ran == []
    (moved / "meshes/finger.stl").write_text("longer")
    with pytest.raises(InputError, match="the files in robot_dir have changed"):
        plan_in(tmp_path, world="molmospaces", robot_dir="moved")


def test_another_server_is_refused_unless_it_has_only_moved(tmp_path):
    fill(plan_in(tmp_path, **SERVED, base_url=A))
    with pytest.raises(
        InputError, match=rf"(?s)model.base_url was {A}, and is now {B}.*--server-moved"
    ):
        plan_in(tmp_path, **SERVED, base_url=B)
    moved = fill(plan_in(tmp_path, **SERVED, base_url=B, server_moved=True))
    assert (moved.ran, "A server has moved" in moved.notices) == ([], True)
    assert read_manifest(tmp_path / "out").settings.writer.base_url == B
    assert fill(plan_in(tmp_path, **SERVED, base_url=B + "/")).notices == ""
    with pytest.raises(InputError, match=f"was {B}, and is now {A}"):
        plan_in(tmp_path, **SERVED, base_url=A)


def test_the_default_folder_follows_a_server_that_moved(tmp_path):
    def at(url, **flags):
        return plan_in(tmp_path, None, **SERVED, base_url=url, **flags)

    first = at(A, server_moved=True)
    assert "this one is new" in fill(first).notices
    assert at(B).out != first.out
    fill(moved := at(B, server_moved=True))
    assert moved.out == at(B).out == at(B, server_moved=True).out == first.out
    other = at(A)  # Whatever answers at the old address now.
    assert fill(other).ran
    assert at(A).out == other.out != first.out
    with pytest.raises(InputError, match=rf"(?s)several runs.*{first.out}: {B}"):
        at(C, server_moved=True)


def test_cached_replies_are_not_handed_to_another_server(tmp_path):
    def begin(**flags):
        plan = plan_in(tmp_path, **SERVED, **flags)
        plan.jobs = []
        fill(plan)

    begin(base_url=C)
    begin(base_url=A)  # Nothing has been stored yet.
    shutil.copytree(RUN / "cache", tmp_path / "out/cache")
    begin(base_url=A, arms="blind", seed=1)
    (config := tmp_path / "writer.yaml").write_text(yaml.safe_dump({"writer": {"base_url": B}}))
    for flags in ({"base_url": B}, {"base_url": A, "config": config}):
        with pytest.raises(InputError, match=f"writer.base_url was {A}, and is now {B}"):
            begin(**flags)
    begin(base_url=B, server_moved=True)
    assert len(list(tmp_path.glob("out/cache/*/*"))) == len(list(RUN.glob("cache/*/*")))


def test_how_a_server_is_reached_is_no_part_of_the_identity(tmp_path):
    reach = {"api_key_env": "OTHER_KEY", "timeout_s": 5, "retries": 9}
    (config := tmp_path / "reach.yaml").write_text(json.dumps({"model": reach}))
    assert plan_in(tmp_path, None, config, **SERVED).out == plan_in(tmp_path, None, **SERVED).out


@pytest.mark.parametrize(
    ("flags", "roles"),
    [
        ({}, []),
        ({"agent": "external"}, []),
        ({"executor": "vla"}, ["policy"]),
        ({"agent": "openai", "arms": "blind,frames"}, ["model"]),
        ({"agent": "openai", "arms": "notes"}, ["model", "writer"]),
        ({"agent": "openai", "arms": "blind", "planner": "ledger"}, ["model", "judge"]),
    ],
)
def test_only_servers_that_are_asked_count(flags, roles):
    assert [key.partition(".")[0] for key in servers_of(load_settings(None, flags))] == roles


def test_spellings_of_one_address_are_one_and_hold_no_secret():
    alike = ("https://host/v1", "HTTPS://Host:443/v1/", " https://me:secret@host/v1")
    assert set(map(address_of, alike)) == {"https://host/v1"}
    assert address_of("ws://h/?a=1&b=2") == address_of("ws://h:80?b=2&a=1")


def test_a_variable_in_the_path_counts_by_its_value_which_is_not_stored(monkeypatch):
    found = set()
    for name in ("gpt-a", "gpt-b"):
        monkeypatch.setenv("DEPLOYMENT", name)
        found.add(address_of("https://host/deployments/${DEPLOYMENT}"))
    assert len(found) == 2
    assert "gpt" not in str(found)
    unlike = ["https://host/v1", "http://host/v1", "https://host/V1", "https://host:1/v1"]
    unlike += ["https://host/v1?key=secret", "me:secret@host/v1", "http://[secret", "ws://h:secret"]
    found = set(map(address_of, unlike))
    assert len(found) == len(unlike)
    assert "secret" not in "".join(found)
