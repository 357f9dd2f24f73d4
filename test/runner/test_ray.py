"""The parts of --ray that need no cluster."""

import json
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Listener
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.agent.llm.cache import ReplyStore, entry_of, reply_from_entry
from sbench_ros.agent.llm.cache_proxy import CacheProxy, ProxiedModel, SharedReplyCache
from sbench_ros.agent.llm.rate_limit import FOLDER_VARIABLE, RateLimitPause
from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelReply, ModelRequest
from sbench_ros.runner.ray import address as ray_address
from sbench_ros.runner.ray._file_chunks import FileChunks, unpack
from sbench_ros.runner.ray._node_check import faults, inventory
from sbench_ros.runner.ray._rate_limits import RateLimitRelay
from support.caching import cached

REQUEST = ModelRequest("planner", "system", ("Where?",), (), 3)
CLAIM = b'{"key": {"own": "abcd"}}'


class Counting:
    calls = 0

    def complete(self, request):
        self.calls += 1
        return ModelReply({"content": f"{self.calls} \ud83d"}, 5, 2, 0.5)


@pytest.fixture(scope="module")
def usual():
    return load_settings(None, {})


def test_a_relayed_reply_is_stored_before_use_under_the_key_of_a_local_run(tmp_path):
    model, proxy = Counting(), CacheProxy(SharedReplyCache(ReplyStore(tmp_path)))
    local = cached(model, tmp_path, "me", 1).complete(REQUEST)
    with Listener(family="AF_UNIX") as listener, ThreadPoolExecutor() as pool:
        relayed = cached(model, Path(listener.address), "me", 1, ProxiedModel)
        replies = []
        for turns in (1, 2):
            asked = pool.submit(relayed.complete, REQUEST)
            with listener.accept() as line:
                for _ in range(turns):
                    proxy.hear([(turns, line.recv_bytes())])
                    assert not asked.done()
                    line.send_bytes(proxy.answers()[0][1])
            replies.append(asked.result())
    assert [(r.message, r.cached) for r in replies] == [
        (local.message, True),
        ({"content": "2 \ud83d"}, False),
    ]
    again = cached(model, tmp_path, "me", 1)
    assert [again.complete(REQUEST).message for _ in replies] == [r.message for r in replies]
    assert model.calls == 2


def test_one_worker_at_a_time_may_ask_and_the_next_takes_over_from_a_lost_one(tmp_path):
    replies = SharedReplyCache(ReplyStore(tmp_path))
    desks = failed, lost, heir, last = [CacheProxy(replies) for _ in range(4)]
    for proxy in desks:
        proxy.hear([(0, CLAIM)])
    assert [proxy.answers() for proxy in desks] == [[(0, b"null")], [], [], []]
    failed.hear([(0, b"")])
    assert [proxy.answers() for proxy in desks] == [[], [(0, b"null")], [], []]
    lost.release()
    assert [proxy.answers() for proxy in desks] == [[], [], [(0, b"null")], []]
    reply = json.loads(json.dumps(entry_of(Counting().complete(REQUEST)), default=dict))
    heir.hear([(0, json.dumps({"key": {"own": "abcd"}, "reply": reply}).encode())])
    answer = json.loads(last.answers()[0][1])
    assert answer == reply
    assert reply_from_entry(answer).cached


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.sampled_from(["a", "bag/b", "bag/c"]), st.binary())), st.integers(1, 9)
)
def test_growing_files_arrive_whole_in_parcels_of_any_size(writes, room):
    def contents(top):
        return {p.relative_to(top): p.is_dir() or p.read_bytes() for p in top.rglob("*")}

    with tempfile.TemporaryDirectory() as folder:
        here, there = Path(folder, "here"), Path(folder, "there")
        (here / "memory").mkdir(parents=True)
        packer = FileChunks(here)
        for write in writes:
            unpack([write], here)
            unpack(packer.pack("a", room=room), there)
        while parcel := packer.pack("**/*", room=room):
            assert sum(len(data or b"") for _, data in parcel) <= room
            unpack(parcel, there)
        unpack(FileChunks(here).pack("**/*"), at_once := Path(folder, "at-once"))
        assert contents(there) == contents(here) == contents(at_once)


def test_a_pause_reaches_another_node_and_does_not_echo(tmp_path, monkeypatch):
    def pause_at(name):
        monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / name))
        return RateLimitPause("http://127.0.0.1/v1")

    one, other = RateLimitRelay(tmp_path / "one"), RateLimitRelay(tmp_path / "other")
    to_one, to_other = RateLimitRelay(tmp_path / "runner"), RateLimitRelay(tmp_path / "runner")
    pause_at("one").extend(3600)
    to_one.extend(one.news())
    other.extend(to_other.news())
    assert pause_at("other").left_s == pytest.approx(3600, abs=600)
    assert [end.news() for end in (one, other, to_one, to_other)] == [{}] * 4


def test_a_node_is_told_apart_by_its_versions_and_files(usual, tmp_path):
    files = [str(tmp_path / name) for name in ("house.xml", "mug.xml")]
    for file in files:
        Path(file).write_text("<mujoco/>")
    wanted = inventory(usual, files)
    assert faults(usual, files, wanted) == []
    Path(files[0]).unlink()
    Path(files[1]).write_text("<mujoco></mujoco>")
    version, house, mug, arm = faults(usual, files, wanted | {"mujoco": "0.1", "arms/mine": "2"})
    assert version == f"mujoco is {wanted['mujoco']}, and on the runner 0.1"
    assert house.startswith(f"{files[0]} is missing")
    assert mug.startswith(f"{files[1]} differs")
    assert arm == "arms/mine is missing, and on the runner 2"


def test_a_robot_is_told_apart_by_any_file_in_its_folder(usual, tmp_path):
    for name in ("model.xml", "finger.stl"):
        (tmp_path / name).write_text(name)
    wanted = inventory(usual, files := [str(tmp_path)])
    (tmp_path / "finger.stl").write_text("longer")
    (fault,) = faults(usual, files, wanted)
    assert fault.startswith(f"{tmp_path} differs")


@pytest.mark.parametrize(
    "address",
    ["", "auto", "local", "localhost", "ray://localhost:10001", "localhost:0", "localhost:70000"],
)
def test_only_a_host_and_port_is_an_address(usual, address):
    with pytest.raises(InputError, match="HOST:PORT"):
        ray_address.check_request(address, usual)


def test_an_external_agent_is_refused(usual):
    with pytest.raises(InputError, match="external agent"):
        ray_address.check_request("localhost:6379", usual.model_copy(update={"agent": "external"}))


@pytest.mark.parametrize(
    ("spec", "cause"), [(None, "needs the ray extra"), (True, "no cluster answers")]
)
def test_a_missing_extra_or_cluster_is_named(monkeypatch, spec, cause):
    monkeypatch.setattr(ray_address, "find_spec", lambda _: spec)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=cause):
            ray_address.check_reachable(f"127.0.0.1:{deaf.getsockname()[1]}")
