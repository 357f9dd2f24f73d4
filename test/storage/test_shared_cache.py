"""The shared cache: what its keys cover, damage to its entries, and pruning."""

import os
import random
import shutil
import time

import pytest
import yaml
from typer.testing import CliRunner

from sbench_ros.agent.llm.cache import CachedModel, ReplyKey, ReplyStore
from sbench_ros.cli._app import app
from sbench_ros.config.model_files import hash_model_files
from sbench_ros.core.model import ModelReply, ModelRequest
from sbench_ros.runner.context_keys import ContextKeys
from sbench_ros.runner.planning import make_plan
from sbench_ros.storage.cached_contexts import CachedContexts
from sbench_ros.storage.message_log import MessageLog, keep_as_recording
from sbench_ros.storage.unit_folder import UnitFolder
from support.chat_server import ChatServer, agent_at
from support.episodes import small, write
from support.rules_server import by_rules

KEY = "a" * 64
MOVED = [{"move": "pen", "to": "desk"}]


@pytest.fixture(scope="module")
def url():
    with ChatServer(by_rules) as server:
        yield server.url


def keys_of(folder, url, episode=(), arm="notes", **changes):
    """The keys of the recording and of the memory."""
    shutil.rmtree(folder / "suite", ignore_errors=True)
    suite = write(folder / "suite", small() | dict(episode))
    settings = {"agent": "openai", "perception": "detector", "arms": [arm]}
    settings |= {"model": {"name": "m", "base_url": url}, "writer": {"name": "w"}}
    for name, value in changes.items():
        settings[name] = settings[name] | value if name in ("model", "writer") else value
    (folder / "settings.yaml").write_text(yaml.safe_dump(settings))
    plan = make_plan(folder / "settings.yaml", folder / "out", episodes=[str(suite)])
    keys, context = ContextKeys(plan), plan.jobs[-1].context
    return keys.recording(context), keys.memory(context)


@pytest.mark.parametrize(
    ("changes", "same"),
    [
        ({"model": {"name": "other"}}, (True, True)),
        ({"arm": {"name": "notes", "budget": 500}}, (True, True)),
        ({"planner": "ledger"}, (True, True)),
        ({"memory_budget": 500, "bags": "failed", "jobs": 2}, (True, True)),
        ({"prices": {"w": {"prompt": 1, "completion": 1}}}, (True, True)),
        ({"writer": {"name": "other"}}, (True, False)),
        ({"writer": {"temperature": 0.5}}, (True, False)),
        ({"seed": 1}, (True, False)),
        ({"repeats": 2}, (True, False)),
        ({"ids_in_notes": False}, (True, False)),
        ({"arm": {"name": "notes", "options": {"every": 2}}}, (True, False)),
        ({"perception": "camera"}, (False, False)),
        ({"wrist_camera": False}, (False, False)),
        ({"room_labels": False}, (False, False)),
        ({"passing_views": "furniture"}, (False, False)),
        ({"episode": {"context": [*small()["context"], *MOVED]}}, (False, False)),
    ],
    ids=str,
)
def test_a_key_changes_with_what_its_entry_depends_on(tmp_path, url, changes, same):
    pairs = zip(keys_of(tmp_path, url), keys_of(tmp_path, url, **changes), strict=True)
    assert tuple(usual == changed for usual, changed in pairs) == same


def test_other_words_share_a_recording_and_no_memory(tmp_path, url):
    one, other = (keys_of(tmp_path, url, {"context": [{"say": word}]}) for word in ("Hi.", "Ho."))
    assert (one[0] == other[0], one[1] == other[1]) == (True, False)


def test_a_users_arm_and_the_setting_keep_entries_out(tmp_path, url):
    (tmp_path / "mine.py").write_text(
        "from sbench_ros.memory.arms.blind import Blind\nclass Mine(Blind): pass"
    )
    own = keys_of(tmp_path, url, arm={"name": "mine", "use": "mine:Mine"})
    assert own == keys_of(tmp_path, url, cache="recordings") == (keys_of(tmp_path, url)[0], "")
    assert keys_of(tmp_path, url, cache="none") == ("", "")


def test_a_models_hash_covers_its_includes_and_their_meshes(tmp_path):
    (tmp_path / "parts").mkdir()
    (model := tmp_path / "a.xml").write_text('<compiler meshdir="parts"/><include file="b.xml"/>')
    (tmp_path / "b.xml").write_text("<mesh file='m.obj'/>")
    hashes = set()
    for vertex in ("v 0 0 0", "v 1 0 0", "v 0 0 0"):
        (tmp_path / "parts/m.obj").write_text(vertex)
        hashes.add(hash_model_files(model))
    assert len(hashes) == 2


def test_other_weights_another_window_or_another_address_share_no_reply():
    def name_at(server):
        return agent_at(server.url).identify("writer")

    listed = {"root": "/weights/step-1000"}
    with (
        ChatServer(by_rules, listed=listed) as one,
        ChatServer(by_rules, listed={**listed}) as other,
    ):
        first, elsewhere, again = name_at(one), name_at(other), name_at(one)
        listed["root"] = "/weights/step-2000"
        retrained = name_at(one)
        listed["max_model_len"] = 8192
        wider = name_at(one)
    assert first == again
    assert (elsewhere.own == first.own, elsewhere.shared == first.shared) == (True, False)
    assert len({first.own, retrained.own, wider.own}) == 3
    assert name_at(one).shared == ""  # It has stopped, so its list fails.


def damaged(data, rng):
    at = rng.randrange(len(data))
    return rng.choice([data[:at], data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]])


def test_a_damaged_recording_is_missing_or_whole(tmp_path):
    rng, entries, unit = random.Random(1), CachedContexts(tmp_path), UnitFolder(tmp_path / "unit")
    unit.path.mkdir()
    log = MessageLog(unit.path, "bridge")
    log.write("/observation", b"head\x08\0\0\0\xff\xd8\xffabc\xff\xd9")
    keep_as_recording(unit, "bridge")
    unit.write_snapshot("{}")
    entries.store_recording(KEY, unit)
    entry = tmp_path / f"recordings/{KEY}.zip"

    def loaded(data):
        entry.write_bytes(data)
        shutil.rmtree(unit.path)
        unit.path.mkdir()
        is_loaded = entries.load_recording(KEY, unit.path)
        return is_loaded, {p: p.read_bytes() for p in unit.path.rglob("*.*")}

    whole = loaded(data := entry.read_bytes())
    assert (whole[0], len(whole[1])) == (True, 3)
    results = [loaded(damaged(data, rng)) for _ in range(400)]
    assert all(result in (whole, (False, {})) for result in results)
    assert results.count(whole) < 200


def test_a_reply_is_shared_by_role_and_repeat_and_a_damaged_one_is_asked_again(tmp_path):
    asked, runs, rng = [], iter(range(1000)), random.Random(2)

    class Model:
        def complete(self, request):
            asked.append(request.role)
            return ModelReply({"content": "The mug is on the desk."})

    def run(planner, repeat=0):
        asked.clear()
        names = {"writer": ReplyKey("w", "server"), "planner": ReplyKey(planner, "server")}
        store = ReplyStore(tmp_path / str(next(runs)), tmp_path / "shared")
        model = CachedModel(Model(), store, names.get, repeat)
        replies = [model.complete(ModelRequest(role, "", (), ())) for role in names]
        assert all(reply.message["content"] == "The mug is on the desk." for reply in replies)
        assert len(list(store.own.glob("*/*.json"))) == 2
        return [*asked]

    assert [run("a"), run("a"), run("b")] == [["writer", "planner"], [], ["planner"]]
    assert run("a", repeat=1) == ["writer", "planner"]
    for _ in range(50):
        for entry in (tmp_path / "shared").iterdir():
            entry.write_bytes(damaged(entry.read_bytes() or b"x", rng))
        run("a")
        assert run("a") == []


def test_the_command_shows_and_prunes_only_entries(cache):
    def sbench(*words, expect=0):
        result = CliRunner().invoke(app, ["cache", *words], catch_exceptions=False)
        assert result.exit_code == expect
        return " ".join(result.output.split())

    def left():
        return {path.name[0] for path in cache.glob("*/*")}

    days = {"recordings/" + "1" * 64 + ".zip": 40, "recordings/" + "2" * 64 + ".zip": 2}
    days |= {"memories/" + "3" * 64 + ".zip": 1, "replies/" + "4" * 64 + ".json.gz": 9}
    days |= {"recordings/mine.zip": 99, "memories/.left.tmp": 1, "test/weights": 99}
    for name, age in days.items():
        (path := cache / name).parent.mkdir(exist_ok=True)
        path.write_bytes(random.Random(0).randbytes(1 << 20))
        os.utime(path, (0, time.time() - age * 86_400))
    assert "recordings 2 entries 2.1 MB" in sbench()
    assert "--days must be" in sbench("prune", "--days", "nan", expect=2)
    assert "dropped 2 entries" in sbench("prune")
    assert left() == set("234mw")
    sbench("prune", "--max-size", "0.0015")
    assert left() == set("4mw")
    sbench("prune", "--all")
    assert left() == set("mw")
