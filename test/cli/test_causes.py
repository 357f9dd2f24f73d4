"""Agents built to fail in one way get that cause, on the real graph and on generated suites."""

from collections import Counter
from contextlib import ExitStack

import numpy as np
import pytest
import yaml

from sbench_ros.episodes.generator import generate
from sbench_ros.storage.unit_folder import UnitFolder
from support import failing
from support.chat_server import ChatServer
from support.episodes import write
from support.policy_servers import needs_servers, openpi_server
from support.runs import rows_of, sbench

AGENTS = {
    "write": failing.never_writes,
    "read": failing.ignores_its_notes,
    "stale": failing.follows_the_old_place,
}
CAUSES = [*AGENTS, pytest.param("control", marks=needs_servers)]


def holds_still(session):
    return {"actions": np.tile([*session[0]["observation/joint_position"], 0], (8, 1))}


def only(episodes, *queries):
    kept = (e | {"queries": [q for q in e["queries"] if q["id"] in queries]} for e in episodes)
    return [episode for episode in kept if episode["queries"]]


def suite_for(cause):
    """Only Finding has places that are out of date and out of sight."""
    if cause == "stale":
        houses = [generate("finding", houses=12, seed=seed, distractors=0) for seed in (21, 22)]
        for seed, episodes in enumerate(houses):
            for episode in episodes:
                episode.update(id=f"{seed}-{episode['id']}", twin=f"{seed}-{episode['twin']}")
        return only([*houses[0], *houses[1]], "moved-again")
    sides = ((21, "a"), (22, "b"))
    return [
        {key: value for key, value in episode.items() if key != "twin"}
        for seed, side in sides
        for episode in generate("all", houses=1, seed=seed, distractors=0)
        if episode["id"].endswith(side)
    ]


def failures(agent, episodes, folder, **settings):
    """With no agent, the reference agent commands a policy that holds still."""
    settings |= {"episodes": [str(write(folder / "suite", *episodes))], "arms": ["notes"]}
    with ExitStack() as stack:
        if agent is None:
            server = stack.enter_context(openpi_server(holds_still))
            policy = {"url": server.url, "steps_per_turn": 4, "steps_per_object": 8}
            settings |= {"executor": "vla", "navigation": "teleport"}
            settings["policy"] = policy | {"start_joints": [], "joints": "absolute"}
        else:
            server = stack.enter_context(ChatServer(agent))
            model = {"name": "test-model", "base_url": server.url, "images": False}
            settings |= {"agent": "openai", "model": model}
        (folder / "settings.yaml").write_text(yaml.safe_dump(settings))
        sbench("run", "--config", folder / "settings.yaml", "--out", folder / "out")
    return [row for row in rows_of(folder / "out") if not row["success"]]


def test_three_agents_fail_one_query_and_each_gets_its_cause_and_evidence(tmp_path):
    """They take turns as repeats of one run, which a server can tell apart by their seeds."""
    rooms = {"hall": ["side table"], "kitchen": ["countertop"], "study": ["desk"], "den": ["sofa"]}
    fetch = {"id": "mug", "say": "Fetch the mug.", "budget": 2, "expect": {"held": "mug"}}
    episode = {
        "format": 1,
        "id": "moved-twice",
        "family": "finding",
        "house": {"rooms": rooms},
        "objects": {"mug": {"at": "side table"}},
        "context": [{"move": "mug", "to": "sofa"}, {"move": "mug", "to": "desk"}],
        "queries": [fetch | {"start_in": "hall"}],
    }
    waiting, agents = list(AGENTS.values()), {}

    def in_turn(body):
        if body["seed"] not in agents:
            agents[body["seed"]] = waiting.pop(0)
        return agents[body["seed"]](body)

    rows = failures(in_turn, [episode], tmp_path, repeats=len(AGENTS))
    assert [row["cause"] for row in rows] == list(AGENTS)
    for row in rows:
        found = row["diagnosis"]
        _, notes = UnitFolder((tmp_path / "out" / row["bag"]).parent).read_memory()
        assert found["evidence"]
        assert set(found["quotes"]) <= set(notes.data.decode().splitlines())
        assert bool(found["quotes"]) == (row["cause"] != "write")


@pytest.mark.soak
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("cause", CAUSES)
def test_an_agent_that_fails_in_one_way_gets_that_cause(cause, tmp_path):
    rows = failures(AGENTS.get(cause), suite_for(cause), tmp_path)
    # A guess where nothing is known breaks a house rule, whatever the memory.
    found = Counter(row["cause"] for row in rows if row["query"] != "unanswerable")
    print(cause, dict(found))
    assert found.total() >= 40
    assert found[cause] >= 0.95 * found.total()
