"""`--agent external`: the example node, and nodes that go wrong."""

import pytest

from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.templates import render
from sbench_ros.runner.plan import Plan
from support.episodes import write
from support.external import NODE, beside, run
from support.finding import lost_apple
from support.runs import rows_of, sbench, twin_pairs_won

# The example node, with one fault for each label.
FAULTY = """
import os, sys
sys.path.insert(0, {folder!r})
from external_node import *
from nav2_msgs.action import NavigateToPose
from sbench_ros.msg import Count, Heartbeat, LogEntry, ModelCall, TaskVerdict, Tick
from sbench_ros.srv import End

class Faulty(Fetcher):
    def __init__(self):
        super().__init__()
        self.create_subscription(LogEntry, "/oracle/log", lambda entry: None, DEPTH)
        self.calls = self.create_publisher(ModelCall, "/agent/model_call", DEPTH)
        self.verdicts = self.create_publisher(TaskVerdict, "/agent/verdict", DEPTH)
        self.ticks = self.create_publisher(Tick, "/agent/tick", DEPTH)
        self.create_subscription(Heartbeat, "/heartbeat", self.tick, DEPTH)
        self.create_service(End, "/agent/end", self.end)
        self.reported = 0

    def tick(self, beat):
        self.ticks.publish(Tick(epoch=beat.epoch, step=beat.step, trigger="heartbeat", reason="mine"))

    def end(self, request, response):
        response.published = [Count(topic=t, count=self.reported) for t in ("/agent/model_call", "/agent/verdict")]
        self.reported = 0
        return response

    def reset(self, request, response):
        response.error = "no such arm" if request.arm == "refuses" else ""
        return super().reset(request, response)

    async def hear(self, prompt):
        if self.arm == "twice":
            self.answers.publish(Answer(epoch=prompt.epoch, outcome="done"))
        if self.arm != "silent":
            await super().hear(prompt)

    async def fetch(self, text):
        if self.arm == "babbles":
            return "finished"
        if self.arm == "hasty":
            await self.skills.send_goal_async(ExecuteRskill.Goal(epoch=self.epoch, skill=Skill(name="navigate", target="study")))
            return Answer.ABORT
        if self.arm == "drives":
            self.driver = ActionClient(self, NavigateToPose, "/navigate_to_pose")
        if self.arm == "dies":
            self.destroy_node()
            rclpy.shutdown()
            os._exit(1)
        outcome = await super().fetch(text)
        if self.arm == "reports":
            self.calls.publish(ModelCall(epoch=self.epoch, role="planner", request_json="{{}}", reply_json="{{}}", prompt_tokens=1000, completion_tokens=10))
            skill = Skill(name="navigate", target="study")
            self.verdicts.publish(TaskVerdict(epoch=self.epoch, observation=self.now.index, skill=skill, complete=False))
            self.reported = 1
        return outcome

rclpy.init(args=["--ros-args", "-r", "__ns:=/lab"])
spin(Faulty())
"""


def test_the_example_node_wins_a_twin_pair_only_with_its_memory(tmp_path, capfd):
    with beside(NODE) as environment:
        done = run(tmp_path, lost_apple(), "rooms,blind", env=environment)
    rows = rows_of(tmp_path / "out")
    assert [(r["arm"], r["success"]) for r in rows] == [("rooms", True), ("blind", False)] * 2
    assert twin_pairs_won(rows) == 1
    assert not any(row["privileged"] for row in rows)
    assert "FASTDDS_DEFAULT_PROFILES_FILE=" in done.stdout
    assert f"ROS_DOMAIN_ID={environment['ROS_DOMAIN_ID']} " in done.stdout
    assert not (tmp_path / "out/logs/reasoner.log").exists()
    assert "study" in (tmp_path / "out/episodes/a/rooms/0/context/memory/rooms.json").read_text()
    assert capfd.readouterr().err.count(render("core/prompts/house_rules.j2")) == 1


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    arms = "refuses,twice,babbles,silent,hasty,reports,drives,dies,after"
    settings = (
        "external_wait_s: 10\nexternal_silence_s: 6\n"
        "model: {name: m}\nprices: {m: {prompt: 2, completion: 10}}"
    )
    with beside("-c", FAULTY.format(folder=str(NODE.parent))) as environment:
        run(folder, lost_apple()[:1], arms, settings, env=environment, expect=1)
    return {row["arm"]: row for row in rows_of(folder / "out")}


@pytest.mark.soak
@pytest.mark.parametrize(
    ("arm", "error"),
    [
        ("refuses", "/agent/reset: no such arm"),
        ("twice", "answered one prompt twice"),
        ("babbles", "answered a request with 'finished'"),
        ("silent", "/lab/fetcher did not run a skill or answer"),
        ("dies", "/lab/fetcher died or left the graph"),
        ("after", "no node serves /agent/reset"),
    ],
)
def test_a_node_that_breaks_the_protocol_gets_an_error_row(faulty, arm, error):
    assert (faulty[arm]["status"], faulty[arm]["success"]) == ("error", None)
    assert error in faulty[arm]["error"]


@pytest.mark.soak
def test_a_skill_that_outlasts_the_answer_counts_and_stays_in_its_unit(faulty):
    assert (faulty["hasty"]["success"], faulty["hasty"]["skills"]) == (False, 1)
    assert (faulty["reports"]["success"], faulty["reports"]["skills"]) == (True, 2)


@pytest.mark.soak
def test_what_a_node_reports_is_priced_and_compared_with_physics(faulty):
    assert faulty["reports"]["cost"]["planner"]["usd"] == pytest.approx(0.0021)
    verdicts = {"true_accepts": 1, "false_accepts": 0, "true_rejects": 0, "false_rejects": 1}
    assert faulty["reports"]["verdicts"] == verdicts


@pytest.mark.soak
def test_reading_the_log_and_driving_past_the_budget_are_breaches(faulty):
    assert faulty["reports"]["privileged"]
    assert faulty["reports"]["breaches"] == ["/lab/fetcher reads /oracle/log"]
    assert "/lab/fetcher calls /navigate_to_pose" in faulty["drives"]["breaches"]


@pytest.mark.soak
def test_an_oracle_label_lets_the_node_read_the_log(tmp_path):
    with beside("-c", FAULTY.format(folder=str(NODE.parent))) as environment:
        run(tmp_path, lost_apple()[:1], "full-oracle", env=environment)
    (row,) = rows_of(tmp_path / "out")
    assert (row["success"], row["privileged"], row["breaches"]) == (True, True, [])


@pytest.mark.soak
def test_a_node_that_lacks_something_is_told_what(tmp_path):
    program = NODE.read_text().replace(
        "self.see, DEPTH", "self.see, rclpy.qos.qos_profile_sensor_data"
    )
    with beside("-c", program) as environment:
        done = run(tmp_path, lost_apple(), "mine", "external_wait_s: 8", env=environment, expect=2)
    assert "/fetcher has no reliable, volatile Observation subscription" in done.stderr


@pytest.mark.soak
def test_a_node_that_was_left_running_cannot_join_another_agents_run(tmp_path):
    with beside(NODE) as environment:
        suite = write(tmp_path / "suite", *lost_apple())
        done = sbench("run", suite, "--out", tmp_path / "out", env=environment, expect=2)
    assert "a stray node /fetcher also " in done.stderr


def test_arms_are_labels_and_oracles_stay_privileged():
    def arms(**flags):
        plan = Plan(load_settings(None, {"agent": "external", "limit": 1, **flags}), None)
        assert [p.executable for p in plan.graph.processes(privileged=False)] == [
            "world",
            "harness",
        ]
        return [(job.context.arm, job.context.privileged) for job in plan.jobs]

    assert arms() == [("external", False)]
    assert arms(arms="Full_Oracle, graph-v2") == [("graph-v2", False), ("full-oracle", True)]
    assert arms(done_mode="oracle") == [("external", True)]
    with pytest.raises(InputError, match="cannot be an id"):
        arms(arms="../up")
