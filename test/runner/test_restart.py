from pathlib import Path

from sbench_ros.config.graph_config import Process
from sbench_ros.runner.restart import MOST_REVIVALS, ReasonerRestart


def started(folder, clock="realtime"):
    """With the snapshot of a query under way."""
    reasoner = Process("reasoner", {"clock": clock, "state": str(folder / ".state")})
    restart = ReasonerRestart([Process("world", {}), reasoner])
    state = Path(restart.processes[1].parameters["state"])
    state.mkdir(parents=True)
    (state / "reasoner.json").touch()
    return restart


def test_only_a_killed_reasoner_comes_back_and_only_so_often_in_a_unit(tmp_path):
    restart = started(tmp_path)
    assert not any([restart.grant("world", -9), *(restart.grant("reasoner", s) for s in (0, 1))])
    granted = [restart.grant("reasoner", -9) for _ in range(MOST_REVIVALS + 1)]
    assert granted == [restart.processes[1]] * MOST_REVIVALS + [None]
    restart.begin_unit()
    assert restart.grant("reasoner", -9)


def test_none_comes_back_in_lockstep_or_without_its_own_snapshot(tmp_path):
    assert not started(tmp_path, "lockstep").grant("reasoner", -9)
    other, restart = started(tmp_path), started(tmp_path)
    restart.clear()
    assert not restart.grant("reasoner", -9)
    assert other.grant("reasoner", -9)
