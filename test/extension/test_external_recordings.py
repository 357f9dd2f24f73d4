"""An external node hears a recorded context as it would a live one, and nothing more."""

import json

from support.external import NODE, beside, run
from support.finding import lost_apple
from support.runs import rows_of

# The example node, which also saves all that it has heard. The label `raw` reads raw images too.
LISTENING = """
import collections, hashlib, sys
sys.path.insert(0, {folder!r})
from external_node import *
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image, JointState
from tf2_msgs.msg import TFMessage

class Listening(Fetcher):
    def __init__(self):
        super().__init__()
        self.heard = collections.defaultdict(list)
        kinds = {{"/observation": Observation, "/prompt": Prompt, "/tf": TFMessage, "/clock": Clock}}
        kinds |= {{"/joint_states": JointState, "/exo_camera/image_raw/compressed": CompressedImage}}
        for name, kind in kinds.items():
            self.create_subscription(kind, name, lambda m, name=name: self.note(name, m), DEPTH)

    def note(self, name, message):
        if hasattr(message, "epoch"):
            message.epoch -= self.epoch
        self.heard[name].append(hashlib.sha256(repr(message).encode()).hexdigest())

    def reset(self, request, response):
        self.heard = self.log[request.arm, bool(request.memory)]
        if request.arm == "before-raw" and not request.memory:
            note = lambda image: self.heard["raw"].append(image.width)
            self.create_subscription(Image, "/exo_camera/image_raw", note, DEPTH)
        return super().reset(request, response)

    log = collections.defaultdict(lambda: collections.defaultdict(list))

rclpy.init()
spin(node := Listening())
contexts = {{arm: heard for (arm, is_query), heard in node.log.items() if not is_query}}
open({out!r}, "w").write(json.dumps(contexts))
"""


def test_it_gets_the_same_messages_and_a_live_context_if_it_reads_raw_images(tmp_path):
    script = LISTENING.format(folder=str(NODE.parent), out=str(tmp_path / "heard.json"))
    with beside("-c", script) as environment:
        arms = "live,recorded,before-raw,raw"
        said = run(tmp_path, lost_apple()[:1], arms, env=environment).stdout
    heard = json.loads((tmp_path / "heard.json").read_text())
    assert len(heard["live"]) == 6
    assert heard["recorded"] == heard["live"]
    assert set(heard["raw"].pop("raw")) == {640}
    assert heard["raw"] == heard["live"]
    assert "Contexts: 2 simulated, 2 played" in said
    rows = rows_of(tmp_path / "out")
    assert [(row["success"], row["privileged"]) for row in rows] == [(True, False)] * 4
