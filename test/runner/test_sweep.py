import signal
import threading
import time

import pytest

from sbench_ros.config.loading import load_settings
from sbench_ros.core.errors import InputError
from sbench_ros.protocol.failures import UnitFailedError
from sbench_ros.runner.graph import Watchdog
from sbench_ros.runner.plan import Plan
from sbench_ros.runner.sweep import Sweep
from sbench_ros.storage.run_folder import open_folder
from sbench_ros.storage.run_summary import read_run_summary
from sbench_ros.storage.spending import CostLimitError
from support.runs import wait_for


class FailingGraph:
    def __init__(self, outcome):
        self.outcome, self.tries = outcome, 0

    def run(self, unit, folder, context):
        self.tries += 1
        raise UnitFailedError("it broke", self.outcome)


def sweep(folder, graph):
    plan = Plan(load_settings(None, {"arms": "blind"}), folder)
    with open_folder(plan, "sbench run") as run_folder:
        work = Sweep(plan.jobs, run_folder)
        work.run([graph], lambda row: None)
    return work.rows


@pytest.mark.parametrize(("outcome", "tries"), [("", 3 * 3), ("unreachable", 3), ("error", 6)])
def test_a_graph_that_keeps_failing_is_given_up_and_every_row_says_why(tmp_path, outcome, tries):
    graph = FailingGraph(outcome)
    rows = sweep(tmp_path, graph)
    assert graph.tries == tries
    assert [(row.status, row.success) for row in rows] == [("error", None)] * 24
    assert all("it broke" in row.error for row in rows)
    closing = read_run_summary(tmp_path)
    assert (list(closing.results.values()), closing.missing) == (["error"] * 24, 0)


def test_a_wrong_setting_stops_the_run(tmp_path):
    with pytest.raises(InputError, match="it broke"):
        sweep(tmp_path, FailingGraph("misconfigured"))
    assert read_run_summary(tmp_path).missing == 24


def test_the_watchdog_raises_once_progress_has_stopped_though_the_bag_grows(tmp_path):
    (tmp_path / "bag").mkdir()
    watchdog = Watchdog(tmp_path, patience_s=-1)
    watchdog()
    (tmp_path / "bag/bag_0.mcap").write_bytes(b"more")
    with pytest.raises(UnitFailedError, match="did nothing"):
        watchdog()


def test_a_full_disk_stops_the_run_before_a_unit(tmp_path, monkeypatch):
    monkeypatch.setattr("sbench_ros.storage.run_folder._LEAST_FREE", 1 << 62)
    graph = FailingGraph("")
    assert (sweep(tmp_path, graph), graph.tries) == ([], 0)
    assert read_run_summary(tmp_path).missing == 24


def test_ctrl_c_ends_the_workers_whichever_thread_the_kernel_tells(tmp_path):
    plan, gave_up = Plan(load_settings(None, {"arms": "blind", "jobs": 2}), tmp_path), []
    both = threading.Barrier(2)

    class Endless:
        def run(self, unit, folder, context):
            if both.wait(10):
                time.sleep(0.1)  # Until the main thread is waiting.
                signal.pthread_kill(threading.get_ident(), signal.SIGUSR1)
            with pytest.raises(CostLimitError) as halt:
                wait_for(run_folder.spending.check, 5)
            gave_up.append(unit)
            raise halt.value

    usual = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with open_folder(plan, "sbench run") as run_folder, pytest.raises(KeyboardInterrupt):
            Sweep(plan.jobs, run_folder).run([Endless()] * 2, lambda row: None)
    finally:
        signal.signal(signal.SIGUSR1, usual)
    assert len(gave_up) == 2
