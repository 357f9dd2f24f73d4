"""Episodes for tests, as plain data to change and write."""

from pathlib import Path

import yaml

from sbench_ros.episodes.suite import load_suite

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name):
    return yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text())


def small(**changes):
    """Three rooms, a fridge and a drawer, one rule, and one query."""
    return {
        "format": 1,
        "id": "small",
        "family": "routine",
        "house": {
            "seed": 5,
            "rooms": {
                "kitchen": ["countertop", "fridge"],
                "hall": ["side table"],
                "study": ["desk", "drawer"],
            },
        },
        "objects": {"apple": {"at": "countertop"}, "pen": {"at": "side table"}},
        "context": [{"say": "Put the food on the desk."}, {"move": "apple", "to": "desk"}],
        "queries": [query()],
    } | changes


def query(**changes):
    return {
        "id": "tomato",
        "add": {"tomato": {"at": "countertop"}},
        "present": "tomato",
        "say": "Put this away.",
        "expect": {"placed": {"tomato": "desk"}},
    } | changes


def write(folder, *episodes):
    folder.mkdir(parents=True, exist_ok=True)
    for number, episode in enumerate(episodes):
        text = yaml.safe_dump(episode, sort_keys=False, allow_unicode=True)
        (folder / f"episode-{number}.yaml").write_text(text, "utf-8")
    return folder


def script_of(folder, episode):
    return load_suite([write(folder, episode)])[0]


def twins(said="Put the food on the desk."):
    """The episodes `a` and `b`, in which food belongs on the desk and on the side table."""
    one = small(id="a", twin="b", context=[{"say": said}, {"move": "apple", "to": "desk"}])
    context = [{"say": "Put the food on the side table."}, {"move": "apple", "to": "side table"}]
    queries = [query(expect={"placed": {"tomato": "side table"}})]
    return one, small(id="b", twin="a", context=context, queries=queries)
