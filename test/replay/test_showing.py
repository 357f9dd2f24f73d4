"""A bag on ROS topics, as a video, and in the layouts of viewers."""

import json
import os
import re
import signal
import sys
from collections import defaultdict
from itertools import pairwise

import imageio_ffmpeg
import numpy as np
import pytest
import rclpy
import yaml
from rclpy.executors import SingleThreadedExecutor

from sbench_ros.config.share_folder import share_folder
from sbench_ros.nodes.common import interfaces as names
from sbench_ros.nodes.common.node import qos_of
from sbench_ros.replay.video_shots import TOPICS, shots_of
from sbench_ros.runner.domain import claim_domain
from sbench_ros.storage.bag import load_bag
from sbench_ros.storage.recording import read_recording
from support import recording
from support.episodes import write
from support.replaying import EGG, RUN, UNIT, copy_of, replay
from support.runs import sbench, start, wait_for

BAG = RUN / UNIT / "bag"


@pytest.fixture
def viewer():
    """A node on a domain that other runs take late, and the environment that leads there."""
    domain = 50 + os.getpid() % 20
    context = rclpy.Context()
    rclpy.init(context=context, domain_id=domain)
    node = rclpy.create_node("viewer", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    yield node, executor, os.environ | {"ROS_DOMAIN_ID": str(domain)}
    node.destroy_node()
    rclpy.shutdown(context=context)


def test_a_query_is_published_in_a_loop_with_a_clock_until_an_agent_appears(viewer):
    node, executor, environment = viewer
    heard = defaultdict(list)

    def listen(topic):
        into = heard[topic.name].append
        node.create_subscription(
            topic.type, topic.name, into, qos_of(topic), raw=topic is not names.CLOCK
        )

    def spin_until(condition):
        wait_for(lambda: executor.spin_once(0.01) or condition())

    for topic in (names.CLOCK, names.STATE, names.VERDICT):
        listen(topic)
    with start("replay", RUN, EGG, "--rate", 20, "--loop", env=environment) as process:
        try:
            spin_until(lambda: len(heard[names.VERDICT.name]) >= 2)
            listen(names.TF_STATIC)
            spin_until(lambda: heard[names.TF_STATIC.name])
            (publisher,) = node.get_publishers_info_by_topic("/tf_static")
            assert publisher.qos_profile.durability == qos_of(names.TF_STATIC).durability
            node.create_service(names.RESET_AGENT.type, names.RESET_AGENT.name, lambda _, r: r)
            assert process.wait(120) == 2
        finally:
            process.send_signal(signal.SIGTERM)
        assert "serves /agent/reset" in process.stdout.read()
    states = {data for topic, _, data in load_bag(BAG).messages if topic == names.STATE.name}
    assert {data.rstrip(b"\0") for data in heard[names.STATE.name]} == {
        d.rstrip(b"\0") for d in states
    }
    times = [m.clock.sec + m.clock.nanosec / 1e9 for m in heard["/clock"]]
    assert max(times) == pytest.approx(load_bag(BAG).messages[-1][1] / 1e9, abs=0.1)
    assert all(later >= earlier or later < 1.1 for earlier, later in pairwise(times))


def test_nothing_is_published_into_a_live_runs_domain(monkeypatch):
    domain = claim_domain(fall_back=True)
    monkeypatch.setenv("ROS_DOMAIN_ID", str(domain.id))
    with domain.claim:
        assert f"another sbench_ros graph has ROS domain {domain.id}" in replay(RUN, EGG, expect=2)


def frames_of(video):
    reader = imageio_ffmpeg.read_frames(str(video))
    width, height = next(reader)["size"]
    return [
        np.frombuffer(data, np.uint8).reshape(height, width, 3)[::4, ::4].astype(int)
        for data in reader
    ]


def test_captions_give_the_request_each_call_and_the_verdict():
    shots = list(shots_of(read_recording(BAG, TOPICS), {}))
    assert (shots[0].words, shots[0].calls, shots[0].verdict) == ("Put this away.", (), "")
    first, last = shots[-1].calls
    assert (
        first
        == "Tick 1: ExecuteRskill(skill=pick_and_place, target=egg, destination=box in kitchen)"
    )
    assert (last.endswith("Done()"), shots[-1].verdict) == (True, "Success")


@pytest.mark.parametrize("name", [f"{UNIT}/bag", "sample/notes/0/context"])
def test_a_video_is_written(tmp_path, name):
    replay(RUN, name, "--video", tmp_path / "a.mp4", "--rate", 8)
    first, *_, last = frames_of(tmp_path / "a.mp4")
    assert first[:90, :160].std() > 10
    assert np.abs(first[92:] - last[92:]).max() > 50
    assert [path.name for path in tmp_path.iterdir()] == ["a.mp4"]


def test_a_bag_that_was_cut_off_is_filmed_as_far_as_it_goes(tmp_path):
    bag = copy_of(BAG, tmp_path)
    os.truncate(bag / "bag_0.mcap", (bag / "bag_0.mcap").stat().st_size * 3 // 4)
    assert "ends early" in replay(bag, "--video", tmp_path / "a.mkv", "--rate", 1000)
    assert frames_of(tmp_path / "a.mkv")


@pytest.mark.soak
def test_a_physical_query_is_filmed_in_motion(tmp_path):
    flags = ["--executor", "scripted", "--arms", "full-oracle", "--out", tmp_path / "out"]
    sbench("run", write(tmp_path / "suite", recording.EPISODE), *flags)
    done = sbench(
        "replay", tmp_path / "out", "brick/full-oracle/0/away", "--video", tmp_path / "a.mp4"
    )
    assert "Only the recorded frames" not in done.stdout
    views = [frame[:90, :160] for frame in frames_of(tmp_path / "a.mp4")]
    assert sum(np.abs(a - b).max() > 50 for a, b in pairwise(views)) > 20


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["sample/notes/0/eg"], f"the nearest is '{EGG}'"),
        ([EGG, "--rate", 0], "above 0"),
        ([EGG, "--rate", "nan"], "above 0"),
        ([EGG, "--video", "a.txt"], "must end in one of"),
        (["--video", "a.mp4"], "name a query"),
        (["--verify", "--loop"], "does not go with --verify"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    assert cause in replay(RUN, *arguments, expect=2)


def test_a_missing_ffmpeg_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs ffmpeg" in replay(RUN, EGG, "--video", tmp_path / "a.mp4", expect=2)


@pytest.mark.parametrize(
    ("name", "parse"), [("replay.rviz", yaml.safe_load), ("foxglove.json", json.loads)]
)
def test_the_layouts_show_only_recorded_topics(name, parse):
    text = json.dumps(parse((share_folder() / "config/layouts" / name).read_text()))
    shown = set(re.findall(r'"(/[a-z_/]+)', text))
    assert "/exo_camera/image_raw/compressed" in shown
    assert shown <= {topic.name for topic in names.RECORDED}
