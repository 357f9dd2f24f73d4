"""`sbench replay --verify`."""

import json
import os
import shutil
import subprocess
import sys

import pytest
import yaml
from rclpy.serialization import deserialize_message, serialize_message

from sbench_ros.config.loading import load_settings
from sbench_ros.core.clock import HEARTBEAT_STEPS
from sbench_ros.msg import SkillRecord, Verdict
from sbench_ros.nodes.replay.recorded_decisions import DECIDED, decisions_of
from sbench_ros.runner.domain import claim_domain
from sbench_ros.runner.plan import Plan
from sbench_ros.storage.recording import read_recording
from support import missions, recording
from support.chat_server import ChatServer, call
from support.episodes import write
from support.policy_servers import needs_servers, openpi_server
from support.replaying import EGG, RUN, UNIT, copy_of, fingerprint, replay, rewrite_bag, write_rows
from support.runs import rows_of, sbench


@pytest.fixture
def run(tmp_path):
    return copy_of(RUN, tmp_path)


def rescore(run, expect=1):
    return replay(run, "--verify", "--no-simulation", expect=expect)


def test_a_stored_run_of_an_older_release_scores_the_same(run):
    assert "Scored again: 3" in rescore(run, expect=0)


def test_a_verdict_that_todays_rules_would_change_is_named_and_is_no_damage(run):
    """The sample's row is made a failure everywhere, as if the old rules had found a fault."""
    first, *others = rows_of(run)
    failed = {"success": False, "faults": ["over budget"]}

    def fail(topic, data):
        if topic != "/oracle/verdict":
            return data
        verdict = deserialize_message(data, Verdict)
        verdict.row_json = json.dumps(json.loads(verdict.row_json) | failed)
        return serialize_message(verdict)

    rewrite_bag(run / UNIT / "bag", fail)
    write_rows(run, [first | failed, *others])
    (run / UNIT / "verdict.json").write_text(json.dumps(first | failed))
    output = rescore(run, expect=0)
    assert f"{EGG}: today's rules would change success from false to true" in output
    assert "keep their verdicts: 3. Version 2 would change 1 of them" in output
    assert "Differences: 0." in output


def test_resuming_it_with_new_fields_and_prices_makes_no_difference(run):
    shutil.copy(RUN.parent / "episode.yaml", run.parent)
    prices = "\nprices: {test-model: {prompt: 3, completion: 9}}\n"
    config = run.parent / "settings.yaml"
    config.write_text((RUN.parent / config.name).read_text() + prices)
    sbench("run", "--config", config, "--out", run)
    assert rows_of(run)[0]["cost"]["planner"]["usd"] > 0
    assert {row["scoring"] for row in rows_of(run)} == {1}
    rescore(run, expect=0)


@pytest.mark.parametrize(
    "edit",
    [
        {"success": False},
        {"object_match": False},
        {"skills": 7},
        {"scoring": 2},
        {"chance": 0.5},
        {"cause": "write"},
        {"privileged": True},
        {"bag": None},
        {"usage": {}},
        {"family": "finding"},
    ],
    ids=str,
)
def test_an_edited_row_is_caught(run, edit):
    first, *others = rows_of(run)
    write_rows(run, [first | edit, *others])
    ((name, value),) = edit.items()
    assert f"{EGG}: {name} is {json.dumps(value)} in results.jsonl" in (output := rescore(run))
    assert "Differences: 1." in output


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (lambda rows: rows[1:], f"{EGG}: it was run, and results.jsonl has no row"),
        (lambda rows: [*rows, rows[0]], f"{EGG} is on line 1 already"),
        (
            lambda rows: [*rows, rows[0] | {"repeat": 1}],
            "sample/notes/1/egg: results.jsonl has a row",
        ),
        (
            lambda rows: [rows[0] | {"status": "error", "success": None}, *rows[1:]],
            'status is "error"',
        ),
    ],
)
def test_a_missing_doubled_added_or_hidden_row_is_caught(run, edit, said):
    write_rows(run, edit(rows_of(run)))
    assert said in rescore(run)


def test_a_verdict_file_that_was_edited_to_match_is_caught_too(run):
    first, *others = rows_of(run)
    write_rows(run, [first | {"success": False}, *others])
    (run / UNIT / "verdict.json").write_text(json.dumps(first | {"success": False}))
    assert "success is false in verdict.json, and the bag gives true" in rescore(run)


@pytest.mark.parametrize("unit", [UNIT, "episodes/sample/notes/0/context"])
def test_a_damaged_bag_is_named_and_the_others_are_checked(run, unit):
    os.truncate(run / unit / "bag/bag_0.mcap", 20_000)
    output = rescore(run)
    assert f"{run / unit / 'bag'} is cut short" in output
    assert "Differences: 1." in output


def test_simulation_repeats_the_sample_and_catches_a_decision_that_was_not_made(run):
    def only_pick(topic, data):
        if topic != "/oracle/skill":
            return data
        record = deserialize_message(data, SkillRecord)
        record.skill.name, record.skill.destination = "pick", ""
        return serialize_message(record)

    rewrite_bag(run / UNIT / "bag", only_pick)
    before = fingerprint(run)
    output = sbench("replay", run, "--verify", expect=1).stdout
    assert "Simulated again: 3" in output
    assert f"{EGG}: success is True in the bag, and False when simulated" in output
    assert f"{EGG}: state 2: " in output
    assert "/frames/" not in output
    assert "/textlog-oracle/" not in output
    assert fingerprint(run) == before


def run_with(folder, episode, **settings):
    settings |= {"episodes": [str(write(folder / "suite", episode))]}
    (folder / "settings.yaml").write_text(yaml.safe_dump({"arms": ["full-oracle"]} | settings))
    return ["run", "--config", folder / "settings.yaml", "--out", folder / "out"]


def verified(out):
    assert "Simulated again: 1." in sbench("replay", out, "--verify").stdout
    (row,) = rows_of(out)
    return decisions_of(read_recording(out / row["bag"], DECIDED))


def cancels(decisions):
    return [c.cancel_at[1] for r in decisions.responses for c in r.commands if c.cancel_at]


@pytest.mark.soak
@pytest.mark.parametrize("executor", ["instant", "scripted"])
def test_a_cancel_lands_on_its_recorded_step(tmp_path, executor):
    episode = missions.Script()
    episode.play(missions.PLAN, missions.OPEN, missions.STOW, missions.DONE)

    def hasty(body):
        is_judge = body["tools"][0]["function"]["name"] == "ReportProgress"
        return call("ReportProgress", progress=1.0) if is_judge else episode(body)

    with ChatServer(hasty) as server:
        model = {"name": "test-model", "base_url": server.url, "images": False}
        settings = {"agent": "openai", "model": model, "planner": "ledger", "executor": executor}
        sbench(*run_with(tmp_path, missions.EPISODE, **settings))
    assert cancels(verified(tmp_path / "out"))[0] == HEARTBEAT_STEPS


CANCELER = """
import rclpy
from rclpy.action import ActionClient
from rclpy.callback_groups import ReentrantCallbackGroup
from sbench_ros import action, msg, srv

rclpy.init()
node = rclpy.create_node("canceler")
group = ReentrantCallbackGroup()
client = ActionClient(node, action.ExecuteRskill, "/execute_rskill", callback_group=group)
answers = node.create_publisher(msg.Answer, "/agent/answer", 10)
moves = []

async def on_prompt(prompt):
    if prompt.is_request:
        client.wait_for_server()
        skill = msg.Skill(name="pick", target="toy brick")
        for _ in range(2):
            moves.clear()
            handle = await client.send_goal_async(action.ExecuteRskill.Goal(epoch=prompt.epoch, skill=skill))
            moves.append(handle)
            await handle.get_result_async()
    answers.publish(msg.Answer(epoch=prompt.epoch, outcome="done" if prompt.is_request else "remembered"))

def on_chunk(chunk):
    if moves and chunk.number == 4:
        moves[0].cancel_goal_async()

node.create_subscription(msg.Prompt, "/prompt", on_prompt, 10, callback_group=group)
node.create_subscription(msg.ActionChunk, "/action_chunk", on_chunk, 10, callback_group=group)
node.create_subscription(msg.Observation, "/observation", lambda _: None, 10)
node.create_service(srv.ResetAgent, "/agent/reset", lambda _, reply: reply)
node.create_service(srv.SaveMemory, "/agent/save_memory", lambda _, reply: reply)
rclpy.spin(node)
"""


@pytest.mark.soak
def test_an_external_agent_that_cancels_between_heartbeats_is_repeated(tmp_path):

    domain = claim_domain(fall_back=True)
    environment = os.environ | domain.environment("localhost")
    domain.claim.close()
    settings = {
        "agent": "external",
        "arms": ["mine"],
        "executor": "scripted",
        "external_wait_s": 300,
    }
    with subprocess.Popen([sys.executable, "-P", "-c", CANCELER], env=environment) as node:
        try:
            sbench(*run_with(tmp_path, recording.EPISODE, **settings), env=environment)
        finally:
            node.terminate()
    assert any(step % HEARTBEAT_STEPS for step in cancels(verified(tmp_path / "out")))
    assert "cannot be forked" in replay(
        tmp_path / "out", "brick/mine/0/away", "--fork", 1, expect=2
    )


@pytest.mark.soak
@needs_servers
def test_a_policy_is_repeated_from_its_recorded_replies(tmp_path):
    policy = {"send_tail": True, "steps_per_turn": 64, "joints": "absolute"}
    command = run_with(
        tmp_path, recording.EPISODE, executor="vla", navigation="drive", policy=policy
    )
    plan = Plan(load_settings(tmp_path / "settings.yaml", {}), None)
    with openpi_server(recording.in_chunks(recording.record(plan), 10, 64)) as server:
        sbench(*command, "--policy-url", server.url)
    assert verified(tmp_path / "out").policy
    assert rows_of(tmp_path / "out")[0]["success"]

    # After the skill, a fork has no need of the server either.
    (row,) = rows_of(tmp_path / "out")
    last = len(read_recording(tmp_path / "out" / row["bag"], ["/agent/tick"]).of("/agent/tick"))
    done = sbench("replay", tmp_path / "out", row["bag"], "--fork", last)
    assert f"Fork from tick {last}: success" in done.stdout


@pytest.mark.soak
def test_instant_skills_in_real_time_are_repeated_but_for_their_steps(tmp_path):
    sbench(*run_with(tmp_path, recording.EPISODE, clock="realtime"))
    assert verified(tmp_path / "out").responses[0].commands


@pytest.mark.soak
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("executor", ["instant", "scripted"])
def test_every_verdict_of_a_smoke_run_is_reproduced(tmp_path, executor):
    sbench("run", "smoke", "--arms", "notes", "--executor", executor, "--out", tmp_path / "out")
    count = len(rows_of(tmp_path / "out"))
    assert f"Simulated again: {count}." in sbench("replay", tmp_path / "out", "--verify").stdout
