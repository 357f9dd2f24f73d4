import threading
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sbench_ros.config.loading import load_settings
from sbench_ros.core.model import ModelError, ModelReply, ModelRequest
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.work_queue import WorkItem, WorkQueue
from support.caching import cached
from support.runs import wait_for


@cache
def works():
    plan = Plan(load_settings(None, {"arms": "full-oracle,blind"}), Path("unused"))
    return [WorkItem(job, unit) for job in plan.jobs for unit in (job.context, *job.queries)]


def test_one_worker_keeps_to_the_plan():
    queue, taken = WorkQueue(works()), []
    while work := queue.take(0):
        taken.append(work)
        queue.finish(work)
    assert taken == works()


def test_workers_begin_in_different_houses():
    queue = WorkQueue(works())
    assert len({queue.take(worker).unit.meta.episode[:6] for worker in range(3)}) == 3


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.randoms(use_true_random=False), st.integers(2, 9))
def test_in_any_order_each_unit_is_run_once_and_after_its_context(random, count):
    queue, busy, done = WorkQueue(works()), {}, []
    while len(done) < len(works()):
        worker = random.randrange(count) if len(busy) > 1 else len(done) % count
        if work := busy.pop(worker, None):
            done.append(work.unit.path)
            queue.finish(work)
        elif queue._next_for(worker):
            busy[worker] = work = queue.take(worker)
            assert work.unit.query is None or work.unit.context_path in done
        else:
            work = busy.pop(next(iter(busy)))
            done.append(work.unit.path)
            queue.finish(work)
    assert sorted(done) == sorted(work.unit.path for work in works())


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_worker_waits_for_a_context_or_for_the_end(is_closed):
    context, query = works()[:2]
    queue, got = WorkQueue([context, query]), []
    queue.take(0)
    waiter = threading.Thread(target=lambda: got.append(queue.take(1)))
    waiter.start()
    waiter.join(0.05)
    assert got == []
    queue.close() if is_closed else queue.finish(context)
    waiter.join()
    assert got == [None if is_closed else query]


def test_a_request_that_two_workers_make_at_once_is_sent_once(tmp_path):
    asked, replies = [], []

    class Slow:
        def complete(self, request):
            asked.append(request)
            threading.Event().wait(0.1)
            return ModelReply({"content": str(len(asked))})

    def ask():
        model = cached(Slow(), tmp_path, "model", 0)
        replies.append(model.complete(ModelRequest("planner", "", ("Hello",), ())))

    workers = [threading.Thread(target=ask) for _ in range(4)]
    [worker.start() for worker in workers]
    [worker.join() for worker in workers]
    assert (len(asked), [reply.message["content"] for reply in replies]) == (1, ["1"] * 4)
    assert [path.suffix for path in tmp_path.glob("*/*")] == [".json"]


def test_a_worker_that_takes_over_a_failed_request_is_still_its_only_asker(tmp_path):
    asked, turns = [], threading.Semaphore(0)

    class Flaky:
        def complete(self, request):
            asked.append(request)
            number = len(asked)
            turns.acquire(timeout=10)
            if number == 1:
                raise ModelError("It broke.")
            return ModelReply({"content": str(number)})

    def ask():
        model = cached(Flaky(), tmp_path, "model", 0)
        return model.complete(ModelRequest("planner", "", ("Hello",), ())).message["content"]

    with ThreadPoolExecutor(3) as pool:
        failed = pool.submit(ask)
        wait_for(lambda: asked)
        heir = pool.submit(ask)
        assert not wait([heir], 0.1).done
        turns.release()
        wait_for(lambda: len(asked) == 2)
        newcomer = pool.submit(ask)
        assert not wait([newcomer], 0.1).done
        turns.release(2)
    assert isinstance(failed.exception(), ModelError)
    assert (heir.result(), newcomer.result(), len(asked)) == ("2", "2", 2)
