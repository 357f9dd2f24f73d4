from pathlib import Path

import pytest

from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.runner.plan import Plan


def load(folder, text, **flags):
    (folder / "settings.yaml").write_bytes(text.encode())
    return load_settings(folder / "settings.yaml", flags)


def test_flags_win_over_the_file_and_the_file_over_the_defaults(tmp_path):
    text = (
        "\ufeffSeed: 3\r\nrepeats: 2\r\nArms: [Full_Oracle]\r\nmodel: {Max-Images: 1, name: a}\r\n"
    )
    settings = load(tmp_path, text, seed=4, model={"name": "b"}, limit=None)
    assert (settings.seed, settings.repeats, settings.arm_names) == (4, 2, ["full-oracle"])
    assert (settings.model.name, settings.model.max_images, settings.model.retries) == ("b", 1, 8)


def test_the_writer_differs_from_the_model_only_where_it_says(tmp_path):
    text = "model: {name: a, temperature: null, extra_body: {k: 5, s: '5', b: False}}\nwriter: {name: b}"
    settings = load(tmp_path, text)
    assert settings.model.extra_body == {"k": 5, "s": "5", "b": False}
    assert settings.writer == settings.model.model_copy(update={"name": "b", "temperature": None})


def test_episodes_are_found_beside_the_settings_file(tmp_path):
    assert load(tmp_path, "episodes: suite").episodes == [str(tmp_path / "suite")]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("seed: 1\nrepeets: 2", {}, "settings.yaml:2: repeets: unknown key 'repeets'; the nearest is 'repeats'"),
        ("model:\n  api_key: x", {}, "settings.yaml:2: model.api_key: unknown key 'api_key'; the nearest is 'api_key_env'"),
        ("writer:\n  retries: 99", {}, "settings.yaml:2: writer.retries: should be less than or equal to 20"),
        ("repeats: 101", {}, "settings.yaml:1: repeats: should be less than or equal to 100"),
        ("format: 2", {}, "this release reads format 1"),
        ("model: gpt", {}, "model: expected keys with values"),
        ("- blind", {}, "expected keys with values"),
        ("seed: 1", {"arms": "blind,note"}, "--arms: unknown arm 'note'; the nearest is 'notes'"),
    ],
)  # fmt: skip
def test_wrong_settings_are_refused_once_with_their_place(tmp_path, text, flags, message):
    with pytest.raises(InputError) as refusal:
        load(tmp_path, text, **flags)
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_four_arms_compares_a_vision_model_on_two_houses_three_times(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = Plan(load_settings(Path("four_arms"), {}), None)
    units = [job.context for job in plan.jobs]
    assert {unit.arm for unit in units} == {"blind", "notes", "frames", "textlog-oracle"}
    assert len({unit.meta.house for unit in units}) == 2
    assert {(unit.repeat, unit.perception) for unit in units} == {(n, "camera") for n in range(3)}


def test_a_folder_with_a_presets_name_does_not_hide_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("openral").mkdir()
    assert list(load_settings(Path("openral"), {}).arm_names) == ["sectioned"]
