"""What the benchmark measures and prints. How fast anything is, is not tested."""

import json

import pytest

from sbench_ros.agent.baselines.openral.package import why_absent
from sbench_ros.bench import Figure, MeasurementError
from sbench_ros.bench import figure as timing
from sbench_ros.bench._mock_server import instant_server
from sbench_ros.bench._reasoners import OURS, THEIRS, memory_of, reasoners
from sbench_ros.cli import _bench
from sbench_ros.core.errors import InputError
from sbench_ros.memory.arms.sectioned.store import MemoryStore
from support.openral import needs_openral


def test_every_measurement_has_the_peers_figure_exactly_when_it_is_installed(monkeypatch, capsys):
    monkeypatch.setattr(_bench, "_ROUNDS", 2)
    assert _bench.run_bench(as_json=True, only="tick,request, write") == 0
    figures = {figure["name"]: figure for figure in json.loads(capsys.readouterr().out)["figures"]}
    for figure in map(figures.get, ("tick", "request", "write")):
        assert figure["ours"] > 0
        assert figure["absent"] == why_absent()
        assert figure["ratio"] == (None if why_absent() else figure["ours"] / figure["theirs"])


@needs_openral
def test_both_sides_send_the_same_facts_and_ours_in_a_quarter_of_the_bytes():
    with instant_server() as server:
        for prepare in reasoners(server):
            prepare()()
        ours, theirs = server.last_request(OURS), server.last_request(THEIRS)
    facts = [entry.line for entry in MemoryStore.parse(memory_of(20)).entries]
    facts += [*(f"o{n:06x}" for n in range(12)), "r000003", "bathroom", "Put the red apple away."]
    for body in (ours, theirs):
        assert [fact for fact in facts if fact.encode() not in body] == []
    assert len(ours) <= len(theirs) / 4


def test_the_table_says_what_was_missed_and_what_was_not_compared(monkeypatch, capsys):
    figures = [
        Figure("slow", "ms", "Somehow.", 3.0, 4.0, peer="Peer", target=0.5),
        Figure("alone", "bytes", "Otherwise.", 1234, peer="Other", target=1, absent="Get [it]."),
        Figure("big", "MB", "Weighed.", 801, limit=800),
        Figure("soon", "s", "Waited.", 4.2, limit=5),
    ]
    monkeypatch.setattr(_bench, "measure_all", lambda *_: figures)
    assert _bench.run_bench(as_json=False) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "slow 3.0 ms 4.0 ms 0.75 0.50, missed Peer" in lines
    assert "alone 1,234 bytes not measured - 1.00 Other" in lines
    assert "big 801 MB - - 800 MB, missed" in lines
    assert "soon 4.2 s - - 5 s, met" in lines
    assert "Nothing was compared with Other. Get [it]." in lines


def test_only_the_named_measurements_run_and_each_once(monkeypatch, capsys):
    monkeypatch.setattr(_bench, "_ROUNDS", 1)
    assert _bench.run_bench(as_json=True, only="request,request") == 0
    assert [f["name"] for f in json.loads(capsys.readouterr().out)["figures"]] == ["request"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"only": "tick,pik"}, "unknown measurement 'pik'; the nearest is 'pick'"),
        ({"only": ""}, "unknown measurement ''"),
        ({"suite": "smok"}, "unknown suite 'smok'; the nearest is 'smoke'"),
        ({"robot_dir": "nowhere"}, "nowhere has no model.xml"),
    ],
)
def test_bad_flags_are_refused_before_anything_is_measured(monkeypatch, flags, cause):
    monkeypatch.setattr("sbench_ros.bench.import_module", pytest.fail)
    with pytest.raises(InputError, match=cause):
        _bench.run_bench(as_json=False, **flags)


def test_work_that_failed_has_no_figure_and_the_earlier_ones_are_kept(monkeypatch, capsys):
    def measure_all(*_):
        yield Figure("first", "ms", "Somehow.", 3.0)
        raise MeasurementError("It fell.")

    monkeypatch.setattr(_bench, "measure_all", measure_all)
    assert _bench.run_bench(as_json=True) == 1
    out, err = capsys.readouterr()
    assert [figure["name"] for figure in json.loads(out)["figures"]] == ["first"]
    assert "It fell." in err


def test_sides_take_turns_and_neither_preparing_nor_warming_up_is_timed(monkeypatch):
    clock, order = [0.0], []
    monkeypatch.setattr(timing.time, "perf_counter", lambda: clock[0])

    def side(name, costs):
        def work():
            order.append(name)
            clock[0] += costs.pop(0)

        def prepare():
            clock[0] += 100
            return work

        return prepare

    times = timing.median_ms([side("a", [9, 1, 2, 7]), side("b", [9, 4, 4, 4])], 3, warm_up=1)
    assert times == pytest.approx([2000, 4000])
    assert "".join(order) == "abbaabba"
