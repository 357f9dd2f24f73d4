"""The trial call, the action space, and what a server buffers."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from sbench_ros.core.perception import EXO, WRIST, Pose
from sbench_ros.skills.chunk_stream import NO_ACTIONS
from sbench_ros.skills.policies import _socket, open_policy
from sbench_ros.skills.policies._action_space import ActionSpaceCheck
from sbench_ros.skills.policies._metadata import read_metadata
from sbench_ros.skills.policies.trial import try_policy
from sbench_ros.skills.policy import PolicyError, PolicyInput
from sbench_ros.skills.policy_settings import READY, PolicySettings
from sbench_ros.skills.settings import ChunkSettings
from support.policy_servers import Buffering, molmospaces_server, needs_servers, openpi_server

pytestmark = needs_servers

IMAGES = dict.fromkeys((EXO, WRIST), np.zeros((4, 4, 3), np.uint8))
GIVEN = PolicyInput("", IMAGES, READY, 0.0, Pose(), NO_ACTIONS, 0, 0.066)
LOW, HIGH = (-2.7, -1.8, -2.9, -3.0, -2.8, 0.5, -3.0), (2.7, 1.8, 2.9, -0.2, 2.8, 4.5, 3.0)
SENT = {
    "absolute": lambda random, n: READY + random.normal(0, 0.03, (n, 7)).cumsum(axis=0),
    "relative": lambda random, n: random.normal(0, 0.04, (n, 7)),
    "velocity": lambda random, n: random.normal(0, 0.45, (n, 7)),
    "degrees": lambda random, n: np.degrees(READY + random.normal(0, 0.03, (n, 7))),
    "any angles": lambda random, n: random.uniform(LOW, HIGH, (n, 7)),
    "beyond the limits": lambda random, n: random.uniform(-4, 4, (n, 7)),
    "full speed": lambda random, n: random.choice([-1.1, 1.1], (n, 7)),
    "zeros": lambda _, n: np.zeros((n, 7)),
}


def chunks(kind, count=8):
    random = np.random.default_rng(0)
    return lambda _: {"actions": np.column_stack([SENT[kind](random, count), np.zeros(count)])}


def tried(server, **settings):
    return try_policy(PolicySettings(url=server.url, **settings), ChunkSettings(), None).settings


@pytest.mark.parametrize(
    ("word", "joints"),
    [
        ("joint_position", "absolute"),
        ("low_level_joint_pos", "absolute"),
        ("JOINT_POS", "absolute"),
        ("joint_velocity", "velocity"),
        ("joint_pos_rel", "relative"),
        ("joint_rel_position", "relative"),
        ("delta joints", "relative"),
        ("cartesian_velocity", ""),
        ("ee_delta", ""),
        ("droid", None),
        (7, None),
    ],
)
def test_a_servers_word_for_its_action_space_is_understood(word, joints):
    assert read_metadata({"action_space": word}, str).joints == joints


def test_the_action_space_and_the_name_are_taken_from_the_server():
    said = {"action_space": "joint_velocity", "model_name": "pi\x1b", "local_path": "ckpts/7"}
    with openpi_server(chunks("velocity"), metadata=said) as server:
        found, named = tried(server), tried(server, name="mine", joints="velocity")
        with pytest.raises(PolicyError, match=r"'joint_velocity', but policy\.joints is relative"):
            tried(server, joints="relative")
    assert (found.name, found.joints, found.execute_horizon) == ("pi: ckpts/7", "velocity", None)
    assert (named.name, named.server_name) == ("mine", "pi: ckpts/7")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("said", "joints", "words"),
    [
        ({}, None, "Give --policy-joints"),
        ({}, "absolute", "sends velocities or changes"),
        ({"action_space": "joint_position"}, None, "sends velocities or changes"),
        ({"action_space": "cartesian_position"}, "velocity", "only joints can be commanded"),
    ],
)
@pytest.mark.parametrize("count", [1, 15])
def test_the_trial_refuses_an_unknown_or_wrong_action_space(said, joints, words, count):
    with (
        openpi_server(chunks("velocity", count), metadata=said) as server,
        pytest.raises(PolicyError, match=words),
    ):
        tried(server, joints=joints)


@pytest.mark.parametrize(
    ("joints", "refused", "scored"),
    [
        ("absolute", ["relative", "velocity", "zeros", "degrees"], ["any angles", "beyond the limits"]),
        ("relative", ["absolute", "velocity"], ["zeros"]),
        ("velocity", ["absolute"], ["zeros", "full speed", "beyond the limits"]),
    ],
)  # fmt: skip
@pytest.mark.parametrize("count", [1, 8, 50])
def test_another_action_space_is_refused_and_a_bad_policy_is_not(joints, refused, scored, count):
    for kind in (joints, *refused, *scored):
        check, answer = ActionSpaceCheck(joints, 1.0), chunks(kind, count)
        calls = 16 if kind in refused else 900 // min(count, 8)
        found = [check.contradiction(answer(None)["actions"], READY, 0.066) for _ in range(calls)]
        assert any(found) == (kind in refused), kind


def test_a_gripper_in_the_other_protocols_units_is_refused():
    rows = np.tile([*READY, 1.0], (8, 1))
    assert "from 0 to 1" in ActionSpaceCheck("absolute", 255.0).contradiction(rows, READY, 0.066)
    assert not ActionSpaceCheck("absolute", 1.0).contradiction(rows, READY, 0.066)


def test_a_server_that_changes_during_a_run_is_refused():
    said, kinds = {"model_name": "first"}, ["absolute"]

    def of_the_latest_kind(request):
        return chunks(kinds[-1])(request)

    with openpi_server(of_the_latest_kind, metadata=said) as server:
        policy = open_policy(tried(server, joints="absolute"))
        assert len(policy.infer(GIVEN).actions) == 8
        kinds.append("velocity")
        with pytest.raises(PolicyError, match="sends velocities"):
            policy.infer(GIVEN)
        policy.close()
        said["model_name"] = "second"
        with closing(policy), pytest.raises(PolicyError, match=r"gives 'second' .* gave 'first'"):
            policy.infer(GIVEN)


@pytest.mark.parametrize(
    ("horizon", "joints", "left_over"),
    [(8, "absolute", 0), (5, "absolute", 3), (15, "absolute", 14), (8, "relative", 0)],
)
def test_each_skill_starts_with_a_prediction_of_its_own(horizon, joints, left_over):
    served = Buffering(horizon, is_relative=joints == "relative")
    served.buffer = [("of a run that was killed", 0, np.array(READY))] * left_over
    with molmospaces_server(served, is_stateful=False) as server:
        told = {"protocol": "molmospaces", "joints": joints}
        if joints == "relative":
            with pytest.raises(PolicyError, match="execute_horizon"):
                tried(server, **told)
            served.buffer, told["execute_horizon"] = [], horizon
        settings = tried(server, **told)
        assert (settings.execute_horizon, served.buffer) == (horizon, [])
        with closing(open_policy(settings)) as policy:
            for steps in (3, 1, horizon, horizon + 1, 2):
                policy.reset()
                for step in range(steps):
                    policy.infer(replace(GIVEN, sentence=f"{steps} steps"))
                    assert served.origins[-1] == (f"{steps} steps", step % horizon)
    assert not served.buffer


def test_the_buffer_is_found_again_after_a_lost_reply(monkeypatch):
    monkeypatch.setattr(_socket, "_FIRST_PAUSE_S", 0.001)
    served = Buffering(8)

    def answer(session):
        reply = served(session)
        return 1 / 0 if len(session) == 3 else reply

    with molmospaces_server(answer, is_stateful=False) as server:
        settings = PolicySettings(url=server.url, protocol="molmospaces", joints="absolute")
        with closing(open_policy(settings)) as policy:
            for _ in range(4):
                policy.infer(GIVEN)
    assert not served.buffer


def test_a_horizon_that_the_user_gave_is_not_overruled():
    with (
        molmospaces_server(Buffering(4), is_stateful=False) as server,
        pytest.raises(PolicyError, match=r"buffers 4 actions, but policy\.execute_horizon is 6"),
    ):
        tried(server, protocol="molmospaces", joints="absolute", execute_horizon=6)
