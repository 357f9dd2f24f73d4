"""The executor of the graph's processes, with the futures of each kind that rclpy has had."""

import threading

import pytest
import rclpy
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from sbench_ros.nodes.common.fast_executor import FastExecutor
from sbench_ros.runner.domain import claim_domain

pytestmark = pytest.mark.timeout(30, method="thread")


class Crash(Exception):
    pass


def polled(future):
    while not future.done():
        yield
    return future.result()


def resumed_once(future):
    """As from Jazzy's 7.1.9, which has no wheel."""
    if not future.done():
        yield future
    assert future.done(), "resumed before its future was done"
    return future.result()


@pytest.fixture(params=[polled, resumed_once])
def spinner(request, monkeypatch):
    monkeypatch.setattr(Future, "__await__", request.param)
    domain = claim_domain(fall_back=True)
    rclpy.init(args=[], domain_id=domain.id, signal_handler_options=SignalHandlerOptions.NO)
    yield FastExecutor()
    rclpy.try_shutdown()
    domain.claim.close()


def test_a_task_waits_for_others_and_what_it_then_raises_ends_the_spin(spinner):
    later = Future()

    async def inner(factor):
        return factor * await later

    async def outer():
        threading.Timer(0.05, spinner.create_task, [later.set_result, 21]).start()
        raise Crash(await spinner.create_task(inner, factor=2))

    spinner.create_task(outer)
    with pytest.raises(Crash, match=r"^42$"):
        spinner.spin()


def test_tasks_run_in_the_order_in_which_they_were_made(spinner):
    order = []

    async def make():
        for query in [spinner.create_task(order.append, number) for number in range(3)]:
            await query
        raise Crash

    spinner.create_task(make)
    with pytest.raises(Crash):
        spinner.spin()
    assert order == [0, 1, 2]


def test_a_shutdown_on_its_own_thread_ends_the_spin(spinner):
    """Jazzy's context has a lock that is not reentrant, and holds it while it wakes executors."""
    spinner.context._lock = threading.Lock()
    query = spinner.create_task(rclpy.try_shutdown)
    spinner.spin()
    assert query.done()


def test_a_signal_ends_the_spin_although_rclpy_wakes_it_before_the_shutdown(spinner):
    def as_rclpy_handles_it():
        spinner._sigint_gc.trigger()
        threading.Timer(0.1, spinner.context.handle.shutdown).start()

    spinner.create_task(as_rclpy_handles_it)
    spinner.spin()
    assert not spinner.context.ok()
