"""What a release has stored must open in every later one. Never regenerate these samples."""

import json
import shutil
from pathlib import Path

import pytest
from rclpy.serialization import deserialize_message

from sbench_ros.agent.llm.cache import ReplyKey, ReplyStore, load_reply
from sbench_ros.agent.llm.schema_filler import SchemaFiller
from sbench_ros.agent.llm.tool_caller import ToolCaller
from sbench_ros.agent.runtime.memory_manager import MemoryManager
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.core.dialogue import MemoryFile
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import stamps_in
from sbench_ros.core.plugins import load_plugin
from sbench_ros.episodes.suite import load_suite
from sbench_ros.episodes.unit import Unit
from sbench_ros.memory import Cue
from sbench_ros.memory.kit import ArmKit
from sbench_ros.nodes.common.interfaces import RECORDED
from sbench_ros.runner.planning import make_plan
from sbench_ros.storage.bag import in_todays_types, load_bag
from sbench_ros.storage.cached_contexts import CachedContexts
from sbench_ros.storage.message_log import read_log
from sbench_ros.storage.shared_cache import KINDS
from sbench_ros.storage.stored_run import open_run
from sbench_ros.storage.unit_folder import UnitFolder
from support.chat_server import ChatServer
from support.replaying import EGG, fingerprint, replay
from support.rules_server import by_rules
from support.runs import calls_of, rows_of, sbench

SAMPLE = Path(__file__).parent / "samples" / "format-1"


@pytest.fixture
def sample(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "sample")


def run(sample, *flags):
    return sbench("run", "--config", sample / "settings.yaml", "--out", sample / "run", *flags)


def holds(new, old):
    """Whether `new` is `old`, perhaps with more keys at any depth."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return new == old


def test_a_stored_run_opens_with_its_settings_and_episode(sample):
    said = run(sample).stdout
    assert "3 rows are there already; 0 to go" in said
    assert "An earlier release made these rows" in said
    assert (sample / "run/run.json").read_bytes() == (SAMPLE / "run/run.json").read_bytes()
    stored = rows_of(SAMPLE / "run")
    assert len(stored) == 3
    assert all(holds(new, old) for old, new in zip(stored, rows_of(sample / "run"), strict=True))


def test_a_query_can_start_from_a_stored_snapshot_and_memory(sample):
    with ChatServer(by_rules) as server:
        flags = ["--fork", 1, "--base-url", server.url, "--out", sample / "fork"]
        sbench("replay", sample / "run", EGG, *flags)
    assert rows_of(sample / "fork")[0]["success"]
    assert "no checksums" not in replay(sample / "fork", "--verify", "--no-simulation")


def test_an_unfinished_run_of_format_1_is_not_added_to(sample):
    shutil.rmtree(sample / "run/episodes/sample/notes/0/queries")
    before = fingerprint(sample)
    with pytest.raises(InputError, match=r"unfinished run of an earlier release.*`sbench report`"):
        make_plan(sample / "settings.yaml", sample / "run")
    assert fingerprint(sample) == before


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ({"seed": 1}, "seed was 0, and is now 1"),
        ({"clock": "realtime"}, "clock was"),
        ({"base_url": "http://127.0.0.1:1/v1"}, "model.base_url was http://127.0.0.1:35621/v1"),
    ],
)
def test_a_finished_run_of_format_1_is_not_shown_for_another(sample, flags, said):
    with pytest.raises(InputError, match=said):
        make_plan(sample / "settings.yaml", sample / "run", **flags)


def test_a_run_of_format_2_opens_and_its_checksums_hold(tmp_path):
    stored = open_run(shutil.copytree(SAMPLE.with_name("format-2") / "run", tmp_path / "run"))
    manifest, (row,) = stored.manifest, stored.rows
    assert (manifest.format, str(manifest.subset)) == (2, "1 of 2 episodes")
    assert {"arms/notes", "scorer"} < manifest.sources.keys()
    assert manifest.servers.keys() == {"model.base_url", "writer.base_url"}
    context = stored.context_folder(row)
    assert [stored.damage(f, thorough=True) for f in (context, stored.query_folder(row))] == [
        "",
        "",
    ]
    (context / "memory/notes.txt").write_text("")
    assert "memory/notes.txt is empty" in stored.damage(context)


def test_a_run_of_format_3_verifies_and_gives_its_frames_calls_and_memory(tmp_path):
    out = shutil.copytree(SAMPLE.with_name("format-3") / "run", tmp_path / "run")
    stored = open_run(out)
    (row,) = stored.rows
    assert (stored.manifest.format, row.ability, row.evidence) == (3, "whose", (0,))
    assert "no checksums" not in replay(out, "--verify", "--no-simulation")
    query = UnitFolder(stored.query_folder(row))
    assert len(calls_of(query.path)) == 2
    assert sum(file.data.startswith(b"\xff\xd8") for file in query.read_memory()) >= 3
    (life,) = load_suite([SAMPLE.with_name("format-3") / "life.yaml"])
    assert life.context.steps[0].speaker == "child"


def test_stored_entries_of_the_shared_cache_load(tmp_path):
    cache = shutil.copytree(SAMPLE.with_name("format-3") / "cache", tmp_path / "cache")
    (recording,), (memory,) = ([p.stem for p in (cache / k).iterdir()] for k in KINDS[:2])
    (unit := tmp_path / "unit").mkdir()
    assert CachedContexts(cache).load_memory(memory, recording, unit)
    assert (unit / "memory/frames.json").exists()
    assert CachedContexts(cache).load_recording(recording, unit)
    assert [*read_log(UnitFolder(unit).recording)]
    keys = [ReplyKey("own", path.name[:64]) for path in (cache / "replies").iterdir()]
    replies = [ReplyStore(tmp_path / key.shared, cache / "replies").load(key) for key in keys]
    assert [bool(reply.message["tool_calls"]) for reply in replies] == [True, True]


def test_rows_of_another_scoring_version_are_not_added_to(tmp_path):
    out = shutil.copytree(SAMPLE.with_name("format-2") / "run", tmp_path / "run")
    with pytest.raises(InputError, match="the scoring version was 1, and is now 2"):
        make_plan(SAMPLE / "settings.yaml", out)


@pytest.mark.parametrize(
    ("arm", "shown"),
    [
        ("notes", "Put the food in the box."),
        ("frames", "kitchen"),
        ("textlog-oracle", "Put the food"),
    ],
)
def test_stored_memories_load(arm, shown):
    memory = load_plugin("arms", arm)(ArmKit(None, takes_images=True, frame_budget=4))
    folder = SAMPLE / f"run/episodes/sample/{arm}/0/context/memory"
    memory.load({path.name: path.read_bytes() for path in folder.iterdir()})
    assert shown in "".join(getattr(part, "caption", part) for part in memory.read())


def test_stored_replies_load():
    entries = list((SAMPLE / "run/cache").rglob("*.json"))
    assert entries
    assert all(load_reply(entry).message["tool_calls"] for entry in entries)


def test_every_message_of_a_stored_bag_decodes_with_todays_types():
    types = {topic.name: topic.type for topic in RECORDED}
    bag = in_todays_types(load_bag(SAMPLE / "run/episodes/sample/notes/0/queries/egg/bag"))
    messages = {topic: deserialize_message(data, types[topic]) for topic, _, data in bag}
    prompt = messages["/prompt"]
    assert (prompt.is_request, prompt.speaker, prompt.time) == (True, "", "")
    assert Unit.model_validate_json(messages["/oracle/brief"].unit_json).query.id == "egg"
    assert json.loads(messages["/oracle/verdict"].row_json)["success"]
    assert messages["/observation"].room == "kitchen"


@pytest.mark.parametrize("arm", ["history", "retrieval", "scene-graph", "notes"])
def test_a_stored_memory_with_a_record_vectors_or_pending_steps_recalls_as_it_did(arm):
    folder = SAMPLE.with_name("arms-1") / arm
    options = {"retrieval": {"method": "hybrid", "k": 1}, "notes": {"every": 5}}.get(arm, {})
    caller, settings = (
        ToolCaller(SchemaFiller(), lambda call: None),
        SessionSettings(arm_options=options),
    )
    memory = MemoryManager(
        load_plugin("arms", arm), caller, settings, lambda event: None, takes_images=False, rooms=()
    )
    memory.load([MemoryFile(path.name, path.read_bytes()) for path in folder.iterdir()])
    shown = memory.recall(Cue("Fetch the mug.", None, asked_at=3), ())
    assert stamps_in(shown) == {"history": (1, 2), "notes": (2,)}.get(arm, (1,))
    assert ("red mug" in " ".join(shown)) == (arm != "notes")
