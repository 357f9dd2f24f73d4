import json

import pytest

from sbench_ros.agent.baselines.reference import ReferenceAgent
from sbench_ros.core.model import ModelRequest

PROMPT = """Rooms: ["den"]
Kinds of receptacle: ["desk", "sofa"]
The user said: "Put the mug on the desk."
Last skill: pick_and_place(o00000a, r00000b), which has ended.
Room: den
Gripper: empty
- r00000b: gray desk
- r00000c: teal sofa
- o00000a: red mug{where}"""


@pytest.mark.parametrize(
    ("where", "tool"),
    [(", on the desk r00000b", "Done"), (", on the sofa r00000c", "ExecuteRskill"), ("", "Done")],
)
def test_it_asks_again_when_it_sees_that_the_object_has_not_arrived(where, tool):
    request = ModelRequest("planner", "", (PROMPT.format(where=where),), ())
    call = ReferenceAgent({}, 0).model(0).complete(request).message["tool_calls"][0]["function"]
    assert call["name"] == tool
    assert json.loads(call["arguments"]).get("target", "o00000a") == "o00000a"
