"""What reaches the model, byte for byte, and who may listen to the oracle."""

import copy
import functools
import json
import os
import re
import subprocess
import sys

import pytest

from support.chat_server import ChatServer, call, images_of, text_of
from support.episodes import example, query, small, write
from support.rules_server import by_rules
from support.runs import rows_of, sbench, served_by


def requests_of(folder, episodes, respond, *flags):
    suite = write(folder / "suite", *episodes)
    with ChatServer(respond) as server:
        sbench("run", suite, *served_by(server, folder), "--out", folder / "out", *flags)
    return server.bodies


@pytest.mark.parametrize(("name", "perception"), [("tidy-a", "camera"), ("tidy-b", "detector")])
def test_blind_is_first_asked_the_same_in_twins_that_start_cleared(tmp_path, name, perception):
    # Each twin has a run of its own, since the cache would answer for the second.
    first, second = (
        requests_of(
            tmp_path / twin,
            [example(twin)],
            lambda body: call("Done"),
            *("--arms", "blind", "--perception", perception),
        )
        for twin in (name, f"{name}-twin")
    )
    assert len(first) == 4
    assert {len(images_of(json.loads(body))) for body in first} == {2 + (perception == "camera")}
    assert first == second


def test_twins_first_prompts_differ_only_in_their_memory(tmp_path):
    def outside_memory(body):
        text = text_of(json.loads(body))
        return text.partition("## Memory")[0] + text.rpartition("## Request")[2]

    flags = ("--arms", "history,retrieval,files,scene-graph", "--perception", "detector")
    first, second = (
        requests_of(tmp_path / twin, [episode], lambda body: call("Done"), *flags)
        for twin in ("tidy-b", "tidy-b-twin")
        for episode in [example(twin) | {"queries": [example(twin)["queries"][0] | {"budget": 9}]}]
    )
    assert len(first) == 4
    assert first != second
    assert list(map(outside_memory, first)) == list(map(outside_memory, second))


def test_a_door_that_the_context_left_open_does_not_show_in_a_cleared_start(tmp_path):
    def twin(container):
        expect = {"placed": {"tomato": container}}
        house = {"rooms": {"kitchen": ["countertop", "fridge", "cabinet"]}}
        return small(
            house=house,
            objects={"apple": {"at": "countertop"}},
            context=[{"move": "apple", "to": container}],
            queries=[query(clear="apple", expect=expect)],
        )

    flags = ("--arms", "blind", "--perception", "detector")
    first, second = (
        requests_of(tmp_path / c, [twin(c)], lambda body: call("Done"), *flags)
        for c in ("fridge", "cabinet")
    )
    assert len(first) == 1
    assert first == second


def test_ids_rules_and_expectations_change_no_byte_of_any_request(tmp_path):
    episode = example("tidy-b")
    episode["queries"] = [{**each, "budget": 20} for each in episode["queries"][:1]]
    other = copy.deepcopy(episode) | {"id": "renamed", "twin": "absent", "rules": {"toys": "desk"}}
    for number, each in enumerate(other["queries"]):
        each |= {"id": f"q{number}", "variant": "online", "expect": {"placed": {"fork": "desk"}}}
    flags = (
        "--arms",
        "blind,notes,frames,full-oracle,history,retrieval,files,scene-graph",
        "--perception",
        "detector",
    )
    asked = requests_of(tmp_path / "a", [episode], by_rules, *flags)
    assert len(asked) > 40
    assert asked == requests_of(tmp_path / "b", [other], by_rules, *flags)
    verdicts = [[row["success"] for row in rows_of(tmp_path / n / "out")] for n in "ab"]
    assert verdicts[0] != verdicts[1]


def test_a_camera_agent_is_not_told_names_places_or_outcomes(tmp_path):
    episode = small(objects={"secret name": {"kind": "apple", "at": "countertop"}})
    episode["objects"] |= {"pen": {"at": "side table"}, "egg": {"at": "fridge"}}
    episode["context"] = [{"move": "secret name", "to": "desk", "outcome": "dropped"}]
    bodies = requests_of(
        tmp_path, [episode], by_rules, "--arms", "notes,history,retrieval,files,scene-graph"
    )
    text = "\n".join(text_of(json.loads(body)) for body in bodies)
    assert "green apple" in text
    assert "Room: hall" in text
    assert not re.search(
        r"secret|small|routine|\bpen\b|\begg\b|dropped|floor|, (on|in) the \w+ r\w{6}", text
    )


SNOOP = """
import rclpy
from sbench_ros.msg import WorldState
from sbench_ros.srv import CatchUp, Snapshot

rclpy.init()
node = rclpy.create_node("snoop")
{how}
# Once the harness replies to this later endpoint, it has discovered the one above.
harness = node.create_client(CatchUp, "/agent/catch_up/dialogue")
reply = None
while rclpy.ok() and not (reply and reply.done()):
    if harness.wait_for_service(0.5):
        reply = harness.call_async(CatchUp.Request())
        rclpy.spin_until_future_complete(node, reply, timeout_sec=2)
print("discovered", flush=True)
while rclpy.ok():  # Without a timeout, rclpy can sleep through SIGTERM.
    rclpy.spin_once(node, timeout_sec=0.5)
"""


@pytest.mark.parametrize(
    ("how", "what"),
    [
        ("node.create_subscription(WorldState, '/oracle/state', id, 1)", "/oracle/state"),
        ("node.create_client(Snapshot, '/oracle/snapshot')", "/oracle/snapshot"),
    ],
)
def test_an_agent_side_node_on_the_oracle_is_caught(tmp_path, cache, how, what):
    # Other runs take theirs from the top. If one took this, ours would start away from the snoop.
    domain = 10 + os.getpid() % 40
    environment = os.environ | {"ROS_DOMAIN_ID": str(domain)}
    command = [sys.executable, "-c", SNOOP.format(how=how)]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as snoop:
        # On a fast machine the whole run can be over before discovery is, so the model waits.
        discovered = functools.cache(snoop.stdout.readline)
        try:
            with ChatServer(lambda body: discovered() and by_rules(body)) as server:
                arguments = [write(tmp_path / "suite", small()), "--arms", "notes"]
                arguments += served_by(server, tmp_path, images=False)
                done = sbench("run", *arguments, "--out", tmp_path / "out", env=environment)
        finally:
            snoop.terminate()
    assert f"The graph is on ROS_DOMAIN_ID={domain}." in done.stdout
    (row,) = rows_of(tmp_path / "out")
    assert row["privileged"]
    assert not list(cache.glob("*/*.zip"))
    names = ("/snoop", "a node that DDS has not named")
    assert set(row["breaches"]) <= {f"{name} reads {what}" for name in names}
    assert f"Firewall breach: {row['breaches'][0]}" in done.stdout
