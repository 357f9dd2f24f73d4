"""Demonstrations have LeRobot's layout, and agree step by step with the bag of their query."""

import json
import math
import re

import imageio_ffmpeg
import numpy as np
import pandas as pd
import pytest

from sbench_ros.core import topics
from sbench_ros.core.clock import START_NS, STEP_NS
from sbench_ros.core.perception import EXO, WRIST, Pose
from sbench_ros.storage.recording import read_recording
from sbench_ros.storage.unit_folder import UnitFolder
from sbench_ros.world.settings import WorldSettings
from sbench_ros.world.snapshot import Snapshot
from sbench_ros.world.world import World
from support.episodes import small, write
from support.exports import card, contents
from support.runs import sbench

FETCH = {"id": "get", "say": "Pick up the apple.", "expect": {"held": "apple"}}


def episode(at, **changes):
    house = {"rooms": {"kitchen": ["side table", "fridge"]}}
    parts = {"house": house, "objects": {"apple": {"at": at}}, "context": [], "queries": [FETCH]}
    return small(family="finding", **parts | changes)


class Dataset:
    """A data set, read by the paths and indices in its own meta/."""

    def __init__(self, folder):
        self.folder = folder
        self.info = json.loads((folder / "meta/info.json").read_text())
        self.stats = json.loads((folder / "meta/stats.json").read_text())
        self.tasks = pd.read_parquet(folder / "meta/tasks.parquet")
        episodes = pd.read_parquet(folder / "meta/episodes/chunk-000/file-000.parquet")
        self.episodes = episodes.to_dict("records")

    def data(self, number):
        return pd.read_parquet(self._path("data_path", number, "data"))

    def video(self, number, camera):
        key = f"observation.images.{camera}"
        reader = imageio_ffmpeg.read_frames(self._path("video_path", number, f"videos/{key}", key))
        about = next(reader)
        assert about["fps"] == pytest.approx(self.info["fps"], abs=0.01)
        shape = self.info["features"][key]["shape"]
        return np.array([np.frombuffer(frame, np.uint8).reshape(shape) for frame in reader])

    def _path(self, template, number, prefix, key=""):
        place = {n: self.episodes[number][f"{prefix}/{n}"] for n in ("chunk_index", "file_index")}
        return self.folder / self.info[template].format(video_key=key, **place)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lerobot")
    suite = write(folder / "apple", episode("side table"))
    sbench("export", suite, "--format", "lerobot", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def dataset(folder):
    return Dataset(folder / "apple-lerobot")


@pytest.fixture(scope="module")
def recording(folder):
    [bag] = folder.glob("runs/*/episodes/small/full-oracle/0/queries/get/bag")
    return read_recording(bag, (topics.ACTION_CHUNK, topics.JOINT_STATES, topics.ODOM))


def measured(dataset, recording):
    """The bag's joints and base, by the index of each frame whose step has them."""
    [shown], found = dataset.episodes, {}
    for joints, odometry in zip(
        *map(recording.of, (topics.JOINT_STATES, topics.ODOM)), strict=True
    ):
        stamp, pose = joints.header.stamp, odometry.pose.pose
        index = (stamp.sec * 10**9 + stamp.nanosec - START_NS) // STEP_NS - shown["first_step"]
        yaw = 2 * math.atan2(pose.orientation.z, pose.orientation.w)
        if 0 <= index < shown["length"]:
            angles = dict(zip(joints.name, joints.position, strict=True))
            found[index] = angles, Pose(pose.position.x, pose.position.y, yaw)
    return found


def from_base(base, x, y, yaw):
    way = complex(x - base.x, y - base.y) * np.exp(-1j * base.yaw)
    return [way.real, way.imag, math.remainder(yaw - base.yaw, math.tau)]


def assert_is_consistent(dataset):
    info, start = dataset.info, 0
    assert (info["codebase_version"], info["fps"]) == ("v3.0", 1000 / 66)
    assert (info["total_episodes"], info["total_tasks"]) == (
        len(dataset.episodes),
        len(dataset.tasks),
    )
    for number, shown in enumerate(dataset.episodes):
        data, length = dataset.data(number), shown["length"]
        assert set(data) == {n for n, f in info["features"].items() if f["dtype"] != "video"}
        for name in data:
            values, feature = (
                np.stack(data[name].to_numpy()).reshape(length, -1),
                info["features"][name],
            )
            assert (values.dtype, [*values.shape[1:]]) == (feature["dtype"], feature["shape"])
        assert (shown["dataset_from_index"], shown["dataset_to_index"]) == (start, start + length)
        assert list(data["index"] - start) == list(data["frame_index"]) == list(range(length))
        assert set(data["episode_index"]) == {number}
        assert np.allclose(data["timestamp"], data["frame_index"] * 0.066)
        assert {dataset.tasks.iloc[index].name for index in data["task_index"]} == {*shown["tasks"]}
        start += length
    assert info["total_frames"] == start
    assert set(dataset.stats) == set(info["features"])
    actions = np.vstack([np.stack(dataset.data(n)["action"]) for n in range(len(dataset.episodes))])
    assert np.allclose(dataset.stats["action"]["std"], actions.std(axis=0), atol=1e-5)
    assert np.allclose(
        dataset.stats["action"]["q99"], np.quantile(actions, 0.99, axis=0), atol=1e-5
    )


def test_the_layout_is_lerobots(dataset):
    assert_is_consistent(dataset)
    [shown] = dataset.episodes
    assert re.fullmatch(r"pick up the \w+ apple", *shown["tasks"])
    assert (shown["success"], shown["source"]) == (True, "small/full-oracle/0/get")
    front, text = card(dataset.folder)
    assert "LeRobot" in front["tags"]
    assert f"Episodes: 1. Frames: {shown['length']}." in text
    assert sorted(p.name for p in dataset.folder.iterdir()) == [
        "README.md",
        "data",
        "meta",
        "videos",
    ]


def test_each_state_and_action_is_that_of_its_step_in_the_bag(dataset, recording):
    [shown], known = dataset.episodes, measured(dataset, recording)
    states, actions = (np.stack(dataset.data(0)[n]) for n in ("observation.state", "action"))
    _, start = known.pop(0)  # The robot then settles by a fraction of a millimetre, in no time.
    assert len(known) > 10
    for index, (angles, base) in known.items():
        assert np.allclose(states[index, :7], [*angles.values()][:7], atol=1e-5)
        assert np.allclose(states[index, 8:], from_base(start, base.x, base.y, base.yaw), atol=1e-3)
    commands = {}
    for chunk in recording.of(topics.ACTION_CHUNK):
        commands |= enumerate(chunk.flat.reshape(-1, chunk.n_dof), chunk.start_step)
    assert max(commands) + 1 == shown["first_step"] + shown["length"]
    for step, action in enumerate(actions, shown["first_step"]):
        command = commands[step]
        assert np.allclose(action[:8], command[:8], atol=1e-6)
        assert np.allclose(action[8:], from_base(start, *command[8:]), atol=1e-3)
    assert actions[0, 7] < actions[-1, 7]  # The gripper closes.


def test_each_frame_shows_the_robot_at_its_step(dataset, recording):
    unit, [shown] = recording.unit, dataset.episodes
    context = UnitFolder(recording.path.parents[2] / "context")
    world = World(unit.scene_spec, WorldSettings())
    world.begin(Snapshot.model_validate_json(context.read_snapshot()), unit.start)
    videos = {camera: dataset.video(0, camera) for camera in (EXO, WRIST)}
    approach = {i: at for i, at in measured(dataset, recording).items() if 5 < i < 20}
    assert approach
    for index, (angles, base) in approach.items():
        world.backend.set_joints(angles)
        world.backend.set_base(base)
        world.backend.refresh()
        for camera, video in videos.items():
            near = video[index - 2 : index + 3] - world.backend.pixels(camera).astype(int)
            errors = np.abs(near).mean(axis=(1, 2, 3))
            assert (errors.argmin(), errors.min() < 3) == (2, True)
    world.close()
    for camera, video in videos.items():
        assert len(video) == shown["length"]
        stats, pixels = dataset.stats[f"observation.images.{camera}"], video[:, ::8, ::8] / 255
        for name in ("mean", "std"):
            expected = getattr(pixels, name)(axis=(0, 1, 2)).reshape(3, 1, 1)
            assert np.allclose(stats[name], expected, atol=0.02)


@pytest.mark.soak
def test_an_export_is_the_same_each_time(folder, dataset, tmp_path):
    sbench("export", *folder.glob("runs/*"), "--format", "lerobot", "--out", tmp_path)
    assert contents(tmp_path) == contents(dataset.folder)


@pytest.mark.soak
def test_each_motion_is_an_episode_and_what_is_repeated_comes_once(tmp_path):
    shown = [{"open": "fridge"}, {"close": "fridge"}]
    suite = write(tmp_path / "suite", episode("fridge", context=shown))
    flags = ["--arms", "full-oracle", "--executor", "scripted", "--repeats", 2]
    sbench("run", suite, *flags, "--out", tmp_path / "run")
    sbench("export", "run", "--format", "lerobot", cwd=tmp_path)
    dataset = Dataset(tmp_path / "run-lerobot")
    assert [each["verb"] for each in dataset.episodes] == ["open", "pick"]
    assert_is_consistent(dataset)


@pytest.mark.soak
def test_failed_skills_are_left_out_unless_asked_for(tmp_path):
    (tmp_path / "hurried.yaml").write_text("deadline_s: 0.5")
    suite = write(tmp_path / "suite", episode("side table", queries=[FETCH | {"budget": 1}]))
    command = ["export", suite, "--format", "lerobot", "--config", "hurried.yaml", "--out", "out"]
    done = sbench(*command, cwd=tmp_path, expect=2)
    assert "Skills left out as failed: 1." in done.stdout
    assert "has no demonstration" in done.stderr
    assert not (tmp_path / "out").exists()
    sbench(*command, "--failed", cwd=tmp_path)
    [shown] = Dataset(tmp_path / "out").episodes
    assert (shown["success"], shown["length"]) == (False, 8)
    assert "1 belong to skills that failed" in card(tmp_path / "out")[1]
