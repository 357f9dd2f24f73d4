"""Whose endpoints are admitted, between real participants."""

from contextlib import ExitStack

import pytest

from sbench_ros.core.processes import RUN_ID_VARIABLE
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.node import QuietNode
from sbench_ros.nodes.common.rclpy_context import new_context
from sbench_ros.nodes.common.sender_check import AGENT_SIDE, GOALS, TOPICS, WORLD_SIDE, SenderCheck
from sbench_ros.runner.domain import claim_domain
from support.runs import wait_for

ANSWERS = TOPICS[names.ANSWER.name]


@pytest.fixture
def join(monkeypatch):
    """Makes a node with a participant of its own, in the run that is named."""
    with ExitStack() as stack:
        domain = claim_domain(fall_back=True)
        stack.enter_context(domain.claim)

        def join(run):
            monkeypatch.setenv(RUN_ID_VARIABLE, run)
            context = new_context(domain.id)
            stack.callback(context.shutdown)
            node = QuietNode("reasoner", context=context)
            stack.callback(node.destroy_node)
            node.senders = SenderCheck(node)
            return node

        yield join


def publish(node, topic, watcher):
    before = watcher.count_publishers(topic.name)
    publisher = node.create_publisher(topic.type, topic.name, 1)
    wait_for(lambda: watcher.count_publishers(topic.name) > before)
    return publisher


@pytest.mark.parametrize("knows_sender", [True, False])
def test_a_namesake_from_another_run_is_a_stray_even_after_it_has_gone(join, knows_sender):
    watcher, own, other = join("a"), join("a"), join("b")

    def hear_newest(known):
        infos = watcher.get_publishers_info_by_topic(names.ANSWER.name)
        (gid,) = {bytes(info.endpoint_gid) for info in infos} - known
        watcher.senders.check_message(
            ANSWERS, {"publisher_gid": {"data": gid}} if knows_sender else {}
        )
        return {gid}

    watcher.senders.reset(admits_external=False)
    publish(own, names.ANSWER, watcher)
    known = hear_newest(set())
    assert not watcher.senders.stray
    publisher = publish(other, names.ANSWER, watcher)
    hear_newest(known)
    other.destroy_publisher(publisher)
    wait_for(lambda: watcher.count_publishers(names.ANSWER.name) == 1)
    assert "also publishes /agent/answer" in watcher.senders.check(AGENT_SIDE)


def test_an_external_agent_may_write_the_agents_side_alone(join):
    watcher, agent, other = join("a"), join("b"), join("c")
    agent.create_service(names.RESET_AGENT.type, names.RESET_AGENT.name, id)
    publish(agent, names.ANSWER, watcher)
    publish(other, names.EVENT, watcher)
    assert not watcher.senders.check(AGENT_SIDE + WORLD_SIDE)

    goals = names.EXECUTE_RSKILL.type.Impl.SendGoalService
    other.create_client(goals, "/execute_rskill/_action/send_goal")
    assert "also calls /execute_rskill" in wait_for(lambda: watcher.senders.check([GOALS]))

    watcher.senders.reset()
    publish(agent, names.OBSERVATION, watcher)
    assert "also publishes /observation" in watcher.senders.check(WORLD_SIDE)
