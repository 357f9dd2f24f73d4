"""The real reasoner on a real graph, with events from outside, on both clocks."""

import os
import shutil
import signal
import threading
from contextlib import contextmanager

import pytest
import rclpy
from rclpy.signals import SignalHandlerOptions

from sbench_ros import msg
from sbench_ros.config.graph_config import GraphConfig
from sbench_ros.config.loading import load_settings
from sbench_ros.nodes.common.interfaces import EVENT
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.replay.bag_recovery import recover
from sbench_ros.runner.domain import claim_domain
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.supervisor import Supervisor
from support.chat_server import DROP, HANG, ChatServer, call
from support.episodes import write
from support.missions import DONE, EPISODE, STOW, Script, goal_of, messages_of, snapshot_of
from support.runs import served_by, wait_for

WARNING = "A child is in the way."


class Graph:
    def __init__(self, plan, supervisor, episode, node):
        self.plan, self.supervisor, self.episode = plan, supervisor, episode
        self.events = node.create_publisher(EVENT.type, EVENT.name, 10)
        self.context = self.run(plan.jobs[0].context, "context")

    def run(self, unit, name):
        # Stored replies would take the place of the script.
        for folder in (name, "cache"):
            shutil.rmtree(self.plan.out / folder, ignore_errors=True)
        (self.plan.out / name).mkdir(parents=True)
        self.supervisor.run(unit, self.plan.out / name, self.plan.out / "context")
        return messages_of(self.plan.out / name / "bag")

    def ask(self, *steps):
        self.episode.play(*steps)
        return self.run(self.plan.jobs[0].queries[0], "query")

    def warn(self):
        wait_for(lambda: self.events.get_subscription_count() >= 2)
        self.events.publish(msg.Event(source=msg.Event.SAFETY, text=WARNING))
        self.events.wait_for_all_acked()


@contextmanager
def running(folder, **settings):
    episode, domain = Script(), claim_domain(fall_back=True)
    with ChatServer(episode) as server, domain.claim, pytest.MonkeyPatch.context() as patch:
        for name, value in domain.environment("localhost").items():
            patch.setitem(os.environ, name, value)
        config = served_by(server, folder, images=False)[1]
        suite = write(folder / "suite", EPISODE)
        settings |= {
            "episodes": [str(suite)],
            "arms": "notes",
            "planner": "ledger",
            "cache": "none",
        }
        patch.setattr(GraphConfig, "patience_s", 60)
        plan = Plan(load_settings(config, settings), folder / "out")
        supervisor = Supervisor(plan.graph, folder / "logs", domain.id)
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        node = rclpy.create_node("bumper", context=context)
        try:
            yield Graph(plan, supervisor, episode, node)
        finally:
            supervisor.stop()
            node.destroy_node()
            context.shutdown()


def ticks_of(messages):
    return [(tick.trigger, tick.tool or tick.reason) for tick in messages["/agent/tick"]]


@pytest.fixture(scope="module")
def lockstep(tmp_path_factory):
    with running(tmp_path_factory.mktemp("lockstep"), room_labels=False) as lockstep:
        yield lockstep


@pytest.fixture(scope="module")
def messages(lockstep):
    return lockstep.ask(call("EmitPrompt", text="Stowing it."), STOW, DONE)


def test_speech_and_verdicts_are_published(messages):
    assert [said.data for said in messages["/agent/say"]] == ["Stowing it."]
    assert [(v.task, v.complete) for v in messages["/agent/verdict"]] == [("t1", True)]
    assert ticks_of(messages) == [
        ("request", "EmitPrompt"),
        ("tool_result", "ExecuteRskill"),
        ("heartbeat", "skill_running"),
        ("skill_ended", "Done"),
    ]


def test_a_query_has_a_glimpse_with_each_heartbeat_that_is_no_observation(messages):
    (glimpse,) = messages["/glimpse"]
    assert (glimpse.step, glimpse.passing, len(glimpse.frames)) == (76, True, 1)
    assert [seen.index for seen in messages["/observation"]] == [1, 2]


def test_without_labels_no_room_is_named(lockstep, messages):
    views = [*lockstep.context["/observation"], *messages["/observation"], *messages["/glimpse"]]
    assert {view.room for view in views} == {r.data for r in messages["/room"]} == {"unknown"}
    assert messages["/oracle/state"][0].room == "kitchen"


def test_a_planners_cancel_lands_on_the_heartbeat(lockstep):
    def look_finished():
        lockstep.episode.has_written = True

    messages = lockstep.ask(look_finished, STOW, DONE)
    assert ticks_of(messages)[1] == ("heartbeat", "looks_finished")
    assert messages["/oracle/skill"][0].status == "canceled"
    assert messages["/observation"][-1].step == 76


def test_a_safety_event_preempts_the_call_in_flight(lockstep):
    def warn():
        lockstep.warn()
        threading.Event().wait(1.0)

    messages = lockstep.ask(warn, STOW, DONE)
    assert ticks_of(messages) == [("request", "preempted"), ("request", "Done")]
    assert [WARNING in text for text in lockstep.episode.asked] == [False, True]
    assert (len(messages["/agent/event"]), messages["/oracle/skill"]) == (1, [])


@pytest.fixture(scope="module")
def realtime(tmp_path_factory):
    with running(tmp_path_factory.mktemp("realtime"), clock="realtime") as realtime:
        yield realtime


def test_time_passes_in_thought_and_a_safety_event_stops_a_skill(realtime):
    def warn_in_the_skill():
        wait_for(lambda: goal_of(realtime.plan.out))
        realtime.warn()

    later = threading.Thread(target=warn_in_the_skill, daemon=True)
    messages = realtime.ask(lambda: threading.Event().wait(1.0), later.start, STOW, DONE)
    assert len(realtime.context["/clock"]) == 1
    before, after = messages["/observation"]
    assert after.step - before.step >= 15
    assert messages["/oracle/skill"][0].status == "canceled"
    assert WARNING in realtime.episode.asked[-1]
    assert not snapshot_of(realtime.plan.out)


def test_a_model_that_hangs_trips_the_watchdog_and_its_messages_are_recovered(
    realtime, monkeypatch, tmp_path
):
    monkeypatch.setattr(GraphConfig, "patience_s", 2)
    with pytest.raises(UnitFailedError, match="did nothing"):
        realtime.ask(HANG)
    (said,) = recover(realtime.plan.out / "query", whole := tmp_path / "whole")
    assert "did not end" in said
    messages = messages_of(whole / "bag")
    assert messages["/clock"][-1].clock.sec >= 2
    assert bytes(messages["/observation"][0].frames[0].data).startswith(b"\xff\xd8")
    assert not snapshot_of(realtime.plan.out)


@pytest.mark.soak
def test_a_damaged_snapshot_fails_the_unit(realtime):
    def damage_and_kill():
        snapshot = snapshot_of(realtime.plan.out)
        snapshot.write_text(snapshot.read_text()[:-50])
        realtime.supervisor._children["reasoner"].send_signal(signal.SIGKILL)
        return DROP

    with pytest.raises(UnitFailedError, match=r"reasoner\.json is damaged") as failure:
        realtime.ask(damage_and_kill)
    assert not failure.value.outcome
