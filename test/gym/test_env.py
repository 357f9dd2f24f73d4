"""The Gymnasium environment, on the real graph."""

import json
import os
import re
import signal
import subprocess
import sys
import warnings
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

import sbench_ros
from sbench_ros.core.errors import InputError
from sbench_ros.gym import ACTIONS, _env, decode
from support.episodes import query, small, twins, write
from support.runs import children_of, descendants, is_alive, rows_of, sbench, wait_for

ID = "sbench_ros/Memory-v0"
A, B = {"query": ("a", "tomato")}, {"query": ("b", "tomato")}
TO_THE_DESK = [("pick", "tomato"), ("navigate", "study"), ("place", "desk"), "done"]


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    first = {"say": "Put this on the countertop.", "interrupted_after": 1}
    later = query(id="interrupted", say=[first, "Pick up the tomato."])
    tight = query(id="tight", budget=1)
    other = small(id="c", queries=[later | {"expect": {"held": "tomato"}}, tight])
    return write(
        tmp_path_factory.mktemp("gym") / "suite", *twins("Put the food on the desk. 桌"), other
    )


@pytest.fixture(scope="module")
def env(suite):
    before = dict(os.environ)
    config = suite.parent / "model.yaml"
    config.write_text(
        "agent: openai\nModel: {name: big}\narms: [{name: mine, use: notes, budget: 99}]"
    )
    given = {"arm": "mine", "config": config, "perception": "detector"}
    with gymnasium.make(ID, suite=suite, out=suite.parent / "out", **given) as made:
        made.reset(seed=0)
        assert dict(os.environ) == before
        yield made


def play(env, options, actions):
    return [env.reset(options=options), *map(env.step, actions)]


def rows(env):
    return rows_of(env.unwrapped.folder)


def test_the_only_reward_is_the_verdict_and_info_is_empty_before_it(env):
    for options, reward in ((A, 1.0), (B, 0.0)):
        (_, info), *steps, last = play(env, options, TO_THE_DESK)
        assert [info, *(step[1:] for step in steps)] == [{}, *[(0.0, False, False, {})] * 3]
        assert last[1:4] == (reward, True, False)
        row = rows(env)[-1]
        assert (row["arm"], row["privileged"], row["success"]) == ("mine", False, bool(reward))
        verdict = json.loads(json.dumps(last[4]))
        assert verdict.pop("episode_id") == row["episode"]
        assert verdict.items() <= row.items()
    assert "expected: side table" in last[4]["faults"][0]
    with pytest.raises(ResetNeeded):
        env.step("wait")


def test_gymnasiums_wrapper_can_add_its_statistics(env):
    info = play(gymnasium.wrappers.RecordEpisodeStatistics(env), A, TO_THE_DESK)[-1][4]
    assert (info["episode"]["r"], info["episode"]["l"], info["episode_id"]) == (1.0, 4, "a")


def test_twins_differ_only_in_their_context(env):
    (one, _), (other, _) = env.reset(options=A), env.reset(options=B)
    said = [[step["said"] for step in each.pop("context") if step["said"]] for each in (one, other)]
    assert said == [["Put the food on the desk. 桌"], ["Put the food on the side table."]]
    assert data_equivalence(one, other, exact=True)
    assert [o["id"] for o in one["objects"] if o["kind"] == "tomato"] == [one["pointed_at"]]
    assert np.array_equal(one["image"], decode(one["frames"][0]["jpeg"]))
    assert one["image"].std() > 10


def test_the_folder_has_the_whole_call_and_credits_no_model_and_no_cost(env):
    play(env, A, ["abort"])
    manifest = json.loads((env.unwrapped.folder / "run.json").read_text())
    assert re.search("arm='mine', config=.*model.yaml', perception='detector'", manifest["command"])
    assert manifest["settings"]["model"]["name"] == ""
    with pytest.warns(UserWarning, match="unfinished|still running"):
        table = sbench_ros.load(env.unwrapped.folder).rows
    assert table[["usd", "context_usd"]].isna().all(axis=None)


def test_the_context_is_what_the_history_arm_keeps(env, suite, tmp_path):
    sbench("run", suite, "--arms", "history", "--limit", 1, "--out", tmp_path)
    (row, *_) = rows_of(tmp_path)
    (record,) = tmp_path.glob("episodes/*/history/0/context/memory/record.json")
    kept = [" ".join(step["sentences"]) for step in json.loads(record.read_text())["steps"]]
    seen, _ = env.reset(options={"query": (row["episode"], row["query"])})
    assert [step["text"] for step in seen["context"]] == kept
    assert ("navigate", "study") in [step["skill"] for step in seen["context"]]
    assert env.step("wait")[0]["context"] == ()


def test_numbers_choose_among_what_is_listed(env):
    seen, _ = env.reset(options=A)
    tomato = [item["kind"] for item in seen["objects"]].index("tomato")
    seen = env.step(np.array([ACTIONS.index("pick"), tomato + len(seen["objects"]), 9]))[0]
    seen = env.step([ACTIONS.index("navigate"), seen["rooms"].index("study"), 0])[0]
    assert (seen["room"], seen["holding"], seen["refusal"]) == ("study", 1, "")
    assert "hall" in [view["room"] for view in seen["on_the_way"]]
    desk = [item["kind"] for item in seen["receptacles"]].index("desk")
    env.step([ACTIONS.index("place"), desk, 0])
    assert env.step([ACTIONS.index("done"), 0, 0])[1] == 1.0


@pytest.mark.parametrize(
    "action", ["fly", ("pick",), ("done", "it"), ("pick", "\ud800"), ("pick", " "), [99, 0, 0], 3, None, [], {"a": 1}]
)  # fmt: skip
def test_a_malformed_action_is_an_error_and_costs_nothing(env, action):
    left = env.reset(options=A)[0]["skills_left"]
    with pytest.raises(InvalidAction):
        env.step(action)
    seen = env.step(("pick", "piano"))[0]
    assert (seen["skills_left"], "not in this room" in seen["refusal"]) == (left - 1, True)


def test_a_new_request_interrupts_and_the_budget_ends_a_query(env):
    moves = [("pick_and_place", "tomato", "countertop"), "wait", ("pick", "tomato"), "done"]
    _, placed, stopped, _, last = play(env, {"query": ("c", "interrupted")}, moves)
    assert (stopped[0]["request"], stopped[0]["is_new_request"]) == ("Pick up the tomato.", 1)
    assert stopped[0]["skills_left"] == placed[0]["skills_left"]
    assert last[1] == 1.0
    _, spent, over = play(env, {"query": ("c", "tight")}, ["wait", "wait"])
    assert (spent[0]["skills_left"], spent[2], over[2]) == (0, False, True)
    assert over[4]["outcome"] == "stopped"


def test_a_query_that_is_left_counts_once_it_has_had_a_step(env):
    env.reset(options=A)
    before = len(rows(env))
    play(env, B, [("navigate", "study")])
    assert len(rows(env)) == before
    env.reset()
    assert [(r["episode"], r["success"], r["outcome"]) for r in rows(env)[before:]] == [
        ("b", False, "stopped")
    ]


@pytest.mark.parametrize("victim", ["world", "relay"])
def test_a_killed_node_changes_nothing(env, victim):
    play(env, A, TO_THE_DESK[:2])
    os.kill(children_of(SimpleNamespace(pid=os.getpid()))[victim], signal.SIGKILL)
    assert env.step(TO_THE_DESK[2])[0]["holding"] == 0
    _, reward, _, _, info = env.step("done")
    assert (reward, info["skills"]) == (1.0, 3)


def test_a_random_agent_plays_fifty_episodes_and_each_pass_has_every_query(env):
    env.action_space.seed(1)
    played = []
    for number in range(50):
        seen, _ = env.reset(seed=None if number else 1)
        has_ended = False
        while not has_ended:
            assert seen in env.observation_space
            seen, _, has_ended, _, info = env.step(env.action_space.sample())
        played.append((info["episode_id"], info["query"]))
    assert sorted(played[:4]) == sorted(played[4:8]) == sorted(env.unwrapped.queries)
    assert {row["status"] for row in rows(env)} == {"scored"}
    assert env.observation_space.sample() in env.observation_space


def test_check_env_passes_without_a_warning(env, monkeypatch):
    monkeypatch.delitem(env.unwrapped.spec.kwargs, "out")  # It makes a second environment.
    monkeypatch.chdir(env.unwrapped.folder.parent)
    with warnings.catch_warnings(action="error", category=UserWarning):
        check_env(env.unwrapped)


def test_the_folder_is_an_ordinary_run_that_goes_on_and_has_a_successor(
    suite, tmp_path, monkeypatch
):
    monkeypatch.setattr(_env, "MOST_REPEATS", 2)
    out, started = tmp_path / "out", set(descendants(os.getpid()))
    for times in (1, 2):
        with gymnasium.make(ID, suite=suite, out=out) as env:
            for _ in range(times):
                play(env, A, TO_THE_DESK)
    assert set(descendants(os.getpid())) <= started
    assert [(row["repeat"], row["success"]) for row in rows_of(out)] == [(0, True), (1, True)]
    assert [row["repeat"] for row in rows_of(tmp_path / "out-2")] == [0]
    assert json.loads((out / "run.json").read_text())["settings"]["agent"] == "gym"
    assert (out / "report.html").exists()
    assert "Differences: 0" in sbench("replay", out, "--verify").stdout
    with pytest.raises(InputError, match="holds the arm gym, and not other"):
        gymnasium.make(ID, suite=suite, out=out, arm="other")


def test_spare_resets_skip_no_query_and_leave_the_run_finished(suite, tmp_path):
    with gymnasium.make(ID, suite=suite, limit=2, out=tmp_path) as env:
        env.reset(seed=0)
        for _ in env.unwrapped.queries:
            env.reset()
            assert env.step("abort")[2]
            env.reset()
    assert [(row["episode"], row["repeat"]) for row in rows_of(tmp_path)] == [("a", 0), ("b", 0)]
    assert sbench_ros.load(tmp_path).warnings == []
    assert not re.search("so far|unfinished", (tmp_path / "report.html").read_text(), re.IGNORECASE)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_script_that_ends_without_close_leaves_no_process(suite, tmp_path, ending):
    script = (
        "import gymnasium, sbench_ros.gym, sys\n"
        f"env = gymnasium.make({ID!r}, suite={str(suite)!r}, out='out')\n"
        "env.reset(); env.step('wait'); print('rclpy' in sys.modules, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as process:
        assert process.stdout.readline() == b"False\n"
        started = descendants(process.pid)
        assert len(started) == 4
        process.send_signal(ending)
    wait_for(lambda: not any(map(is_alive, started)))
    if ending == signal.SIGINT:  # The query that it had begun counts.
        assert [(row["success"], row["skills"]) for row in rows_of(tmp_path / "out")] == [
            (False, 1)
        ]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"suite": "nowhere"}, "nowhere"),
        ({"percepton": "camera"}, "perception"),
        ({"clock": "realtime"}, "clock cannot be set"),
        ({"arm": "../x"}, "name"),
    ],
)
def test_wrong_input_is_refused_before_anything_is_written(tmp_path, monkeypatch, given, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        gymnasium.make(ID, **given)
    assert not list(tmp_path.iterdir())


def test_sbench_run_refuses_an_agent_that_it_cannot_start():
    assert "docs/play.md" in sbench("run", "--agent", "human", expect=2).stderr
