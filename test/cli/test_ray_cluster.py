"""--ray, on a real cluster of two nodes."""

import json
import signal
import tempfile
import threading
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest

from support.chat_server import KEY_VARIABLE, ChatServer
from support.episodes import query, small, write
from support.ordeals import RateLimit, litter, steady
from support.ray_cluster import LocalCluster
from support.rules_server import by_rules
from support.runs import is_alive, rows_of, sbench, served_by, start, wait_for

pytestmark = [
    pytest.mark.soak,
    pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra: make ray"),
]

KEY = "sk-only-on-the-nodes"


def files_of(out):
    return {
        path.relative_to(out) for top in ("episodes", "cache") for path in (out / top).rglob("*")
    }


@pytest.fixture(scope="module")
def running():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        cluster = LocalCluster(Path(folder))
        try:
            yield cluster
        finally:
            cluster.close()
        assert cluster.attempts.read_text() == ""


@pytest.fixture
def cluster(running):
    while sum(node.poll() is None for node in running.nodes) < 2:
        running.add_node(**{KEY_VARIABLE: KEY})
    return running


@pytest.fixture
def suite(tmp_path):
    return write(tmp_path / "suite", small(queries=[query(id=f"q{n}") for n in range(4)]))


def test_ctrl_c_ends_the_graphs_on_every_node(cluster, suite, tmp_path):
    out = tmp_path / "out"
    command = ["run", suite, "--repeats", 50, "--ray", cluster.address, "--out", out]
    with start(*command, env=cluster.environment) as process:
        wait_for(
            lambda: process.poll() is not None or (rows_of(out) and len(cluster.graphs()) == 6)
        )
        graphs, listeners = cluster.graphs(), cluster.listeners(process)
        process.send_signal(signal.SIGINT)
        output = process.communicate()[0]
    assert (process.returncode, "Traceback" in output) == (130, False), output
    assert "Ray nodes: 2. Workers: 2." in output
    assert listeners == {"127.0.0.1"}
    assert not any(map(is_alive, graphs))
    assert not [*out.glob(".p*"), *cluster.folder.glob("*/sbench-ray-*")]


def test_the_cost_limit_holds_across_nodes(cluster, suite, tmp_path):
    with ChatServer(by_rules) as server:
        flags = served_by(server, tmp_path, images=False)
        with flags[1].open("a") as config:
            config.write("prices: {test-model: {prompt: 1000, completion: 1000}}\n")
        command = ["run", suite, "--arms", "notes,blind", *flags, "--max-cost", 0.0001]
        out = tmp_path / "out"
        done = sbench(
            *command, "--ray", cluster.address, "--out", out, expect=1, env=cluster.environment
        )
    assert "Stopped by --max-cost" in done.stdout
    assert 1 <= len(list(out.glob("cache/*/*.json"))) <= 4  # Two for each worker.
    assert (out / "spending.jsonl").exists()


def test_one_nodes_429_makes_the_other_wait(cluster, suite, tmp_path):
    with ChatServer(limit := RateLimit()) as server:
        flags = served_by(server, tmp_path, images=False, retries=1)
        command = ["run", suite, "--arms", "notes", "--repeats", 2, *flags]
        sbench(
            *command, "--ray", cluster.address, "--out", tmp_path / "out", env=cluster.environment
        )
    assert limit.quiet_s >= limit.PAUSE_S - 0.1


def test_two_nodes_give_the_rows_of_one_worker_also_when_one_is_lost(cluster, suite, tmp_path):
    asked, flowing = Counter(), threading.Event()
    flowing.set()

    def answer(body):
        asked[json.dumps(body)] += 1
        flowing.wait()
        return by_rules(body)

    one, both, lossy = (tmp_path / name for name in ("one", "both", "lossy"))
    on_ray = ["--ray", cluster.address]
    with ChatServer(answer) as server:
        flags = served_by(server, tmp_path, images=False, api_key_env=KEY_VARIABLE)
        flags += ["--cache", "recordings"]  # So that each run writes its own memories.
        command = ["run", suite, "--arms", "notes,blind", *flags, "--out"]
        sbench(*command, one, "--jobs", 1)
        alone, _ = asked.total(), asked.clear()
        sbench(*command, both, *on_ray, env=cluster.environment)
        shared, _ = asked.total(), asked.clear()
        with start(*command, lossy, *on_ray, env=cluster.environment) as process:
            victim = cluster.nodes[-1]
            wait_for(lambda: process.poll() is not None or len(list(lossy.glob("cache/*/*"))) >= 4)
            flowing.clear()
            wait_for(lambda: len(cluster.graphs(victim)) == 3)
            assert len(rows_of(lossy)) < 8
            cluster.kill(victim)
            flowing.set()
            output = process.communicate()[0]
    assert process.returncode == 0, output
    assert len(steady(one)) == 8
    assert steady(both) == steady(one) == steady(lossy)
    assert files_of(both) == files_of(one) == files_of(lossy)
    assert not litter(both) | litter(lossy)
    assert shared <= alone + 1  # Each node tries the server once.
    assert asked.total() <= shared + 1  # The lost node may have had one in flight.
    written = (p for top in (tmp_path, cluster.folder) for p in top.rglob("*") if p.is_file())
    assert [path for path in written if KEY.encode() in path.read_bytes()] == []
