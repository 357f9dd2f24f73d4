"""Kills, hangs, a failing server and a full disk change no row, and leave nothing behind."""

import itertools
import json
import random
import signal
from collections import Counter
from contextlib import suppress

import pytest

from support.chat_server import HANG, ChatServer, Raw, is_padded, prompt_tokens, refusal
from support.episodes import query, small, write
from support.ordeals import MOMENTS, VICTIMS, RateLimit, Run, litter, own_tmpfs, replies, steady
from support.rules_server import by_rules
from support.runs import COMMAND, is_alive, lines_of, rows_of, sbench, served_by, wait_for

SOAK = [pytest.mark.soak, pytest.mark.timeout(1800)]
FAULTS = {
    "500": refusal(500, "It broke."),
    "hang": HANG,
    "cut": Raw(200, b'{"choices": [{"mess', {"Content-Length": "999"}),
}


def arguments_for(folder, repeats):
    """Each repeat has requests of its own. Within one, the queries ask the same."""
    suite = write(folder / "suite", small(queries=[query(id=f"q{n}") for n in range(2)]))
    return ["run", suite, "--arms", "notes", "--repeats", repeats]


def complete(arguments, out, jobs=1, command=COMMAND):
    with Run(arguments, out, jobs, command) as run:
        assert run.finish() == 0, run.said
    return run


def requests_to(server):
    return sum(not is_padded(json.loads(body)) for body in server.bodies)


def command_with(module, constant, value):
    """The constant is read first, so that one that was renamed is an error."""
    change = f"import sbench_ros.{module} as m; m.{constant}; m.{constant} = {value}"
    return [*COMMAND[:-1], f"{change}; {COMMAND[-1]}"]


def forty_kills(seed):
    """In a random order. Each victim meets every moment."""
    kills = list(itertools.product(VICTIMS, MOMENTS))
    rng = random.Random(seed)
    return rng.sample([*kills, *kills, *rng.sample(kills, 8)], 40)


FEW = [
    ("harness", "start-up"),
    ("world", "recording"),
    ("reasoner", "mid-unit"),
    ("runner", "commit"),
]


@pytest.mark.parametrize(
    ("seed", "kills", "houses"),
    [
        pytest.param(1, FEW, 2, id="few"),
        *(pytest.param(n, forty_kills(n), 12, id=f"{n}", marks=SOAK) for n in range(5)),
    ],
)
def test_kills_change_no_row_repeat_no_cached_request_and_leave_nothing(
    tmp_path, seed, kills, houses
):
    rng, left, runs = random.Random(seed), list(kills), []
    workers = itertools.cycle((1, 2) if seed % 2 else (2, 1))
    with ChatServer(by_rules) as server, own_tmpfs("/dev/shm", "512m") as memory:
        # Another test's run that took a killed one's domain would tidy the other /dev/shm.
        apart = command_with("runner.domain", "_DOMAINS", range(51, 60))
        command = [*(memory[0] if memory else ()), *apart]
        house = small()["house"]
        episodes = [small(id=f"e{n}", house=house | {"seed": n}) for n in range(houses)]
        arguments = ["run", write(tmp_path / "suite", *episodes), "--arms", "notes", "--repeats", 2]
        arguments += served_by(server, tmp_path, images=False)
        complete(arguments, calm := tmp_path / "calm", command=command)
        needed = requests_to(server)
        assert [row["success"] for row in rows_of(calm)] == [True] * 2 * houses

        while left:  # A run that ends too soon leaves its kills to one in a new folder.
            out, cached, in_flight = tmp_path / f"out-{len(runs)}", {}, 0
            server.bodies.clear()
            status = None
            while status != 0:
                with Run(arguments, out, jobs := next(workers), command) as run:
                    runs.append(run)
                    # A runner's start-up is over by the time that its nodes have been struck.
                    while left and run.strike(*left[0], rng):
                        cached = replies(out) | cached
                        in_flight += jobs if left.pop(0)[0] == "runner" else 1
                        if left[:1] == [("runner", "start-up")]:
                            run.process.kill()
                            in_flight += jobs
                            break
                    status = run.finish()
                # One unit may have been struck on each of its tries.
                errors = [row["error"] for row in rows_of(out) if row["error"]]
                assert status in (0, -9) or (errors and all("SIGKILL" in e for e in errors)), (
                    run.said
                )
            assert steady(out) == steady(calm)
            assert replies(out).keys() == replies(calm).keys()
            assert cached.items() <= replies(out).items()
            assert needed <= requests_to(server) <= needed + in_flight
            assert not litter(out)
            assert "Differences: 0" in sbench("replay", out, "--verify", "--no-simulation").stdout
            wait_for(lambda: not any(is_alive(pid) for run in runs for pid in run.seen), 20)
            assert not memory or not [path.name for path in memory[1].glob("*fast*")]
    struck = [kill for run in runs for kill in run.struck]
    assert struck == kills
    print(f"{len(runs)} runs; kills: {dict(Counter(victim for victim, _ in struck))}")


@pytest.mark.soak
def test_without_retries_resuming_mends_what_a_failing_server_has_left(tmp_path):
    rng, kinds, met = random.Random(5), itertools.cycle(FAULTS), Counter()
    failing, numbers = set(), itertools.count()

    def answer(body):
        if next(numbers) not in failing:
            return by_rules(body)
        met[kind := next(kinds)] += 1
        return FAULTS[kind]

    with ChatServer(answer) as server:
        arguments = [*arguments_for(tmp_path, 8), *served_by(server, tmp_path, images=False)]
        complete(arguments, calm := tmp_path / "calm")
        served_by(server, tmp_path, images=False, timeout_s=2)
        failing.update(five + rng.randrange(5) for five in range(len(server.bodies), 1000, 5))
        server.bodies.clear()
        out, statuses = tmp_path / "out", []
        while 0 not in statuses:
            with Run(arguments, out) as run:
                statuses.append(run.finish())
            assert statuses[-1] in (0, 1), run.said
            assert len(statuses) < 25
            assert all(row in steady(calm) for row in steady(out) if row["status"] != "error")
    print(f"{len(server.bodies)} requests; faults: {dict(met)}; statuses: {statuses}")
    assert statuses[0] == 1
    assert met.keys() == FAULTS.keys()
    assert steady(out) == steady(calm)
    assert not litter(out)


@pytest.mark.soak
def test_one_workers_429_makes_the_other_wait(tmp_path):
    with ChatServer(limit := RateLimit()) as server:
        flags = served_by(server, tmp_path, images=False, retries=1)
        complete([*arguments_for(tmp_path, 2), *flags], tmp_path / "out", jobs=2)
    assert limit.quiet_s >= limit.PAUSE_S - 0.1


@pytest.mark.soak
def test_each_node_that_hangs_is_ended_and_its_unit_tried_again(tmp_path):
    arguments, out = arguments_for(tmp_path, 6), tmp_path / "out"
    impatient = command_with("config.graph_config", "_BASE_TIMEOUT_S", 15)
    with Run(arguments, out, command=impatient) as run:
        for victim in VICTIMS[:3]:
            assert run.strike(victim, "mid-unit", random.Random(0), signal.SIGSTOP)
            hung = run.newest(victim)
            assert run.until(lambda hung=hung: not is_alive(hung))
        assert run.finish() == 0, run.said
    assert [row["success"] for row in rows_of(out)] == [True] * 12
    assert not any(map(is_alive, run.seen))
    assert not litter(out)


@pytest.mark.soak
@pytest.mark.parametrize("sign", [".partial/calls.jsonl", "results.jsonl"])
def test_a_disk_that_fills_up_mid_unit_stops_the_run_cleanly_and_it_resumes(tmp_path, sign):
    (disk := tmp_path / "disk").mkdir()
    with ChatServer(by_rules) as server, own_tmpfs(disk, "96m") as mounted:
        if not mounted:
            pytest.skip("this user may not mount a tmpfs in a namespace")
        prefix, inside = mounted
        arguments = [*arguments_for(tmp_path, 5), *served_by(server, tmp_path, images=False)]
        command, out = [*prefix, *COMMAND], inside / "out"
        with Run(arguments, disk / "out", 2, command) as run:
            assert run.until(lambda: lines_of(out / sign))
            kept = rows_of(out)
            with suppress(OSError):
                (inside / "ballast").write_bytes(bytes(96 << 20))
            assert run.finish() == 1
        assert "Make room, and the same command goes on" in run.said
        assert all(row in rows_of(out) for row in kept)
        assert all(row["status"] == "scored" for row in rows_of(out))
        # With no room for a first line of spending.jsonl, a unit's calls wait to be counted.
        assert not litter(out) - (set() if kept else {".partial", ".partial-2"})
        assert not any(map(is_alive, run.seen))
        (inside / "ballast").unlink()
        complete(arguments, disk / "out", command=command)
        assert [row["success"] for row in rows_of(out)] == [True] * 10
        assert not litter(out)
        spent = [
            cost for line in lines_of(out / "spending.jsonl") for cost in line["cost"].values()
        ]
        # Each worker may have had a call that it could not store or report.
        assert 0 <= requests_to(server) - sum(cost["calls"] for cost in spent) <= 2
        # A padded request, which checks a prompt's length, is no call but is paid for.
        tokens = sorted(prompt_tokens(json.loads(body)) for body in server.bodies)
        assert sum(tokens[:-4]) <= sum(cost["prompt_tokens"] for cost in spent) <= sum(tokens)
