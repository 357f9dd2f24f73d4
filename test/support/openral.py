"""What the tests against the real OpenRAL share."""

import pytest

from sbench_ros.agent.baselines.openral.package import why_absent
from support.chat_server import call

needs_openral = pytest.mark.skipif(bool(why_absent()), reason=why_absent())


def offered(body):
    return [tool["function"]["name"] for tool in body["tools"]]


def skill(body, name, **parameters):
    """A reply that runs a skill, by the function that OpenRAL has made for it."""
    [function] = [f for f in offered(body) if f[:-9] == f"execute_rskill__sbench__{name}"]
    return call(function, goal_params_json=parameters)


def decompose(*texts, **arguments):
    subtasks = [{"object_ref": text.split()[-1], "text": text} for text in texts]
    return call("decompose_mission", subtasks=subtasks, **arguments)
