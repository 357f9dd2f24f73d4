"""The clients of both protocols, against servers that use the protocols' own code."""

import json
import pickle
import socket
import threading
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import msgpack
import numpy as np
import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st
from websockets.server import ServerProtocol

from sbench_ros.core.errors import InputError
from sbench_ros.core.perception import EXO, WRIST, Pose
from sbench_ros.skills.chunk_stream import NO_ACTIONS
from sbench_ros.skills.policies import _socket, open_policy
from sbench_ros.skills.policies._molmospaces import MolmoSpacesProtocol
from sbench_ros.skills.policies._openpi import OpenPiProtocol
from sbench_ros.skills.policies._wire import unpack
from sbench_ros.skills.policy import PolicyError, PolicyInput
from sbench_ros.skills.policy_settings import PolicySettings
from sbench_ros.world.robot.action_chunk import ChunkError
from support.policy_servers import (
    HANG_UP,
    dead_port,
    molmospaces_server,
    needs_servers,
    openpi_server,
)

pytestmark = needs_servers

FRAMES = np.random.default_rng(0).integers(0, 256, (2, 368, 640, 3), np.uint8)
ARM = (0.1, -0.7, 0.2, -2.3, 0.3, 1.5, 0.4)
GIVEN = PolicyInput(
    "pick up the red mug", {EXO: FRAMES[0], WRIST: FRAMES[1]}, ARM, 0.25, Pose(1, 2, np.pi), NO_ACTIONS, 0, 0.066
)  # fmt: skip
ROWS = np.linspace(0, 0.9, 80, dtype=np.float32).reshape(10, 8)
ROWS[:, :7] += ARM


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(_socket, "_FIRST_PAUSE_S", 0.001)


def client(url, **settings):
    return closing(open_policy(PolicySettings(url=url, **{"joints": "absolute"} | settings)))


@contextmanager
def openpi(answer=lambda _: {"actions": ROWS}, **settings):
    with openpi_server(answer) as server, client(server.url, **settings) as policy:
        yield policy, server


@contextmanager
def native(answer, **settings):
    with (
        molmospaces_server(answer) as server,
        client(server.url, protocol="molmospaces", **settings) as policy,
    ):
        yield policy, server


def in_turn(*replies):
    left = iter(replies)
    return lambda _: next(left)


def test_openpi_is_sent_droids_keys_with_images_padded_as_its_own_client_does():
    from openpi_client.image_tools import resize_with_pad

    with openpi() as (policy, server):
        inference = policy.infer(GIVEN)
    expected = {
        "observation/exterior_image_1_left": resize_with_pad(FRAMES[0], 224, 224),
        "observation/wrist_image_left": resize_with_pad(FRAMES[1], 224, 224),
    }
    np.testing.assert_equal(dict(inference.images), expected)
    expected["observation/joint_position"] = np.array(ARM)
    expected["observation/gripper_position"] = np.array([0.25])
    np.testing.assert_equal(server.requests, [expected | {"prompt": GIVEN.sentence}])
    assert server.requests[0]["observation/gripper_position"].shape == (1,)
    assert (inference.arm, inference.gripper, inference.extras) == (ARM, 0.25, {})
    np.testing.assert_equal(inference.actions[:, :7], ROWS[:, :7])
    assert inference.actions[:, 7].tolist() == [0] * 5 + [1] * 5


def test_molmospaces_is_sent_its_sensors_and_answers_in_its_units():
    replies = [{"arm": ROWS[0, :7], "gripper": np.array([g])} for g in (255.0, 100.0)]
    replies += [{"arm": ROWS[:3, :7].tolist(), "gripper": [0, np.float32(51), 255]}]
    with native(in_turn(*replies), gripper="continuous") as (policy, server):
        inferences = [policy.infer(GIVEN) for _ in replies]
    sent, kept = server.requests[0], inferences[0]
    assert sent.keys() == {"exo_camera_1", "wrist_camera", "qpos", "robot_base_pose", "task"}
    np.testing.assert_equal([sent["exo_camera_1"], sent["wrist_camera"]], FRAMES)
    np.testing.assert_equal(dict(kept.images), {key: sent[key] for key in kept.images})
    assert sent["qpos"] == {"arm": list(kept.arm), "gripper": [kept.gripper] * 2}
    assert kept.gripper == pytest.approx(0.206, abs=1e-3)
    assert kept.extras == {"robot_base_pose": sent["robot_base_pose"].tolist()}
    np.testing.assert_allclose(sent["robot_base_pose"], [1, 2, 0, 0, 0, 0, 1], atol=1e-6)
    grips = [inference.actions[:, 7].tolist() for inference in inferences]
    assert grips == [[1], [100 / 255], [0, 0.2, 1]]


def test_a_stateful_server_forgets_at_a_reset_and_only_then():
    with native(lambda s: {"arm": np.full(7, len(s)), "gripper": 0}) as (policy, _):
        counts = []
        for is_new in (True, False, False, True, False):
            if is_new:
                policy.reset()
            counts.append(policy.infer(GIVEN).actions[0, 0])
    assert counts == [1, 2, 3, 1, 2]


@pytest.mark.parametrize(
    ("settings", "moves"),
    [
        ({"joints": "relative"}, [0.5, 2.5, 1.5]),
        ({"joints": "velocity"}, [0.099, 0.297, 0.099]),
        ({"joints": "velocity", "full_speed": 1}, [0.033, 0.099, 0.033]),
    ],
)
def test_other_actions_add_up_from_the_joints_that_were_sent(settings, moves):
    rows = np.repeat([[0.5], [2.0], [-1.0]], 8, axis=1)
    with openpi(lambda _: {"actions": rows}, gripper_threshold=0.4, **settings) as (policy, _):
        actions = policy.infer(GIVEN).actions
    np.testing.assert_allclose(actions[:, :7], np.add.outer(moves, ARM))
    assert actions[:, 7].tolist() == [1, 1, 0]


@pytest.mark.parametrize("send_tail", [False, True])
def test_the_tail_is_offered_on_request_in_the_servers_own_units(send_tail):
    speeds = ROWS - np.float32([*ARM, 0])
    settings = {"joints": "velocity", "send_tail": send_tail}
    with openpi(lambda _: {"actions": speeds}, **settings) as (policy, server):
        played = policy.infer(GIVEN).actions
        inference = policy.infer(replace(GIVEN, tail=played[6:], delay=2))
    first, second = server.requests
    more = {key: second[key] for key in second.keys() - first.keys()}
    expected = {"prev_chunk_left_over": speeds[6:], "inference_delay": 2} if send_tail else {}
    np.testing.assert_equal(more, expected)
    np.testing.assert_equal(json.loads(json.dumps(inference.extras)), expected)


def test_unplayable_actions_are_an_error_that_names_the_server():
    spoiled = ROWS.copy()
    spoiled[9, 7] = np.nan
    bad = [spoiled, ROWS[:, :7], np.zeros((10, 11)), np.zeros((0, 8)), ROWS[None], None, "left"]
    bad += [[[1] * 8, [1]], np.full((2, 8), 1e308), np.array(["a"] * 8), {b"data": b"x"}]
    bad += [np.full((2, 8), -np.inf)]
    errors = []
    with openpi(in_turn(*({"actions": each} for each in bad)), joints="relative") as (policy, s):
        for _ in bad:
            with pytest.raises(PolicyError, match=f"{s.url} sent a chunk that cannot be") as error:
                policy.infer(GIVEN)
            errors.append(str(error.value))
    assert "NaN" in errors[0]
    assert "(10, 7)" in errors[1]


def test_nothing_that_a_server_sends_is_unpickled(monkeypatch):
    monkeypatch.setattr(pickle, "loads", lambda _: pytest.fail("unpickled"))
    replies = [{"arm": np.zeros(7, object), "gripper": 0}, {"arm": ROWS[:2, :7], "gripper": 0}]
    with native(in_turn(*replies)) as (policy, _):
        for words in ("not an array of numbers", "2 gripper values"):
            with pytest.raises(PolicyError, match=words):
                policy.infer(GIVEN)


_KEYS = [b"nd", b"data", b"type", b"dtype", b"shape", b"__ndarray__", b"__npgeneric__"]
_LEAVES = st.none() | st.floats() | st.integers(-9, 9) | st.binary(max_size=8)
_VALUES = st.recursive(
    _LEAVES | st.sampled_from(["<f4", "|O", "u1", "(,", True]),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.sampled_from(_KEYS), inner),
    max_leaves=12,
)


@for_all(_VALUES, st.binary(max_size=20))
def test_no_reply_raises_anything_unforeseen(value, noise):
    for wire in (OpenPiProtocol(), MolmoSpacesProtocol()):
        assert isinstance(unpack(wire, noise), dict)
        reply = unpack(wire, msgpack.packb({"actions": value, "arm": [0] * 7, "gripper": value}))
        try:
            rows = wire.rows(reply)
        except ChunkError:
            continue
        assert rows.shape[1] == 8
        assert np.isfinite(rows).all()


@pytest.mark.parametrize(
    ("reply", "words", "calls"),
    [
        ("Traceback:\n  File x\nKeyError: 'state'\n", "with an error: KeyError: 'state'", 3),
        (HANG_UP, "closed the connection", 3),
        ({"arm": [0] * 7}, r"sent no 'actions' \(keys: arm\); does it speak the openpi", 1),
        ({"error": "out of memory"}, "out of memory", 1),
        (b"\xc1", "no map", 1),
    ],
)
def test_a_server_that_gives_no_actions_is_an_error_that_names_it(reply, words, calls):
    with openpi(lambda _: reply) as (policy, server), pytest.raises(PolicyError, match=words) as e:
        policy.infer(GIVEN)
    assert server.url in str(e.value)
    assert len(server.requests) == calls


def test_an_exception_in_molmospaces_server_is_quoted():
    with native(lambda _: 1 / 0, retries=0) as (policy, _), pytest.raises(PolicyError) as error:
        policy.infer(GIVEN)
    assert str(error.value).endswith("ZeroDivisionError: division by zero")


def test_a_late_reply_is_never_taken_for_the_next():
    released, replies = threading.Event(), iter([ROWS[:1], ROWS[:2]])

    def answer(_):
        if len(rows := next(replies)) == 1:
            released.wait(30)
        return {"actions": rows}

    with openpi(answer, timeout_s=1, retries=0) as (policy, _):
        with pytest.raises(PolicyError, match="no answer in 1 s"):
            policy.infer(GIVEN)
        released.set()
        assert len(policy.infer(GIVEN).actions) == 2


def test_a_server_that_stops_reading_times_out():
    def greet_and_freeze(listener):
        peers.append(listener.accept()[0])
        protocol = ServerProtocol()
        protocol.receive_data(peers[0].recv(4096))
        protocol.send_response(protocol.accept(protocol.events_received()[0]))
        protocol.send_binary(msgpack.packb({}))
        peers[0].sendall(b"".join(protocol.data_to_send()))

    peers, huge = [], np.zeros((2000, 2000, 3), np.uint8)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=greet_and_freeze, args=[listener]).start()
        url = f"ws://127.0.0.1:{listener.getsockname()[1]}"
        with client(url, protocol="molmospaces", timeout_s=1, retries=0) as policy:
            with pytest.raises(PolicyError, match="no answer"):
                policy.infer(replace(GIVEN, images={EXO: huge, WRIST: huge}))
            peers[0].close()


@pytest.mark.parametrize("part", ["handshake", "metadata", "reply"])
def test_a_server_that_drips_cannot_hold_a_call(part):
    def drip(listener):
        with listener.accept()[0] as peer, suppress(OSError):
            protocol = ServerProtocol()
            protocol.receive_data(peer.recv(4096))
            protocol.send_response(protocol.accept(protocol.events_received()[0]))
            handshake = b"".join(protocol.data_to_send())
            endless = b"\x82\x7e\xff\xff"  # The head of a message of 65,535 bytes.
            heads = {"metadata": endless, "reply": b"\x82\x01\x80" + endless}
            peer.sendall(handshake + heads[part] if part in heads else handshake[:-2] + b"X: ")
            while not ended.wait(0.02):
                peer.sendall(b"x")

    ended = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=[listener], daemon=True).start()
        url = f"ws://127.0.0.1:{listener.getsockname()[1]}"
        with (
            client(url, timeout_s=0.3, retries=0) as policy,
            pytest.raises(PolicyError, match="no answer"),
        ):
            policy.infer(GIVEN)
        ended.set()


def test_a_lost_connection_is_opened_again_even_without_retries():
    good = {"actions": ROWS}
    with openpi(in_turn(good, HANG_UP, good), retries=0) as (policy, server):
        assert [len(policy.infer(GIVEN).actions) for _ in range(2)] == [10, 10]
    assert list(map(len, server.sessions)) == [2, 1]


def test_a_dead_server_is_asked_again_after_growing_pauses_and_may_come_back(monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    with dead_port() as port:
        policy = open_policy(PolicySettings(url=f"ws://127.0.0.1:{port}", joints="absolute"))
        with pytest.raises(PolicyError, match=f"{port} is unreachable"):
            policy.infer(GIVEN)
    assert pauses == [0.001, 0.002]
    with openpi_server(lambda _: {"actions": ROWS}, port), closing(policy):
        assert len(policy.infer(GIVEN).actions) == 10


def test_the_key_comes_from_the_environment_and_is_never_repeated(monkeypatch, caplog):
    monkeypatch.setenv("ROBOT_KEY", "made-up-for-the-test")
    with openpi(lambda _: "Bad key made-up-for-the-test", api_key_env="ROBOT_KEY") as (policy, s):
        with pytest.raises(PolicyError, match=r"Bad key \[key\]$"):
            policy.infer(GIVEN)
        assert s.headers[0]["Authorization"] == "Api-Key made-up-for-the-test"
    assert "made-up" not in caplog.text
    monkeypatch.setenv("POLICY_API_KEY", "two\nlines")
    with pytest.raises(InputError, match="POLICY_API_KEY"):
        open_policy(PolicySettings())


def test_a_refused_key_names_its_variable():
    with (
        openpi_server(None, process_request=lambda c, _: c.respond(401, "")) as server,
        client(server.url) as policy,
        pytest.raises(PolicyError, match=r"\$POLICY_API_KEY"),
    ):
        policy.infer(GIVEN)


def test_loopback_takes_no_proxy(monkeypatch):
    with dead_port() as port, openpi() as (policy, _):
        for name in ("ws_proxy", "http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert len(policy.infer(GIVEN).actions) == 10
