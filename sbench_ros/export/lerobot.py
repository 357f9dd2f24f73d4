"""Exports the scripted executor's demonstrations as a LeRobot data set of format v3.0."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from PIL import Image

from sbench_ros.core.clock import STEP_NS
from sbench_ros.core.errors import InputError
from sbench_ros.core.perception import EXO, WRIST
from sbench_ros.export import _statistics
from sbench_ros.export._card import write_card
from sbench_ros.export._demonstrations import Demonstration, Demonstrations
from sbench_ros.nodes.replay.recorded_motion import frame_path
from sbench_ros.replay.ffmpeg import encode_video
from sbench_ros.storage.stored_run import StoredRun
from sbench_ros.world.backends.base import HEIGHT, WIDTH
from sbench_ros.world.backends.robot_parts import ARM

_FPS = Fraction(10**9, STEP_NS)
_FILES_IN_A_CHUNK = 1000
_FILE = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA_PATH, _VIDEO_PATH = f"data/{_FILE}.parquet", f"videos/{{video_key}}/{_FILE}.mp4"
_CAMERAS = {f"observation.images.{camera}": camera for camera in (EXO, WRIST)}
_NAMES = [*ARM, "gripper", "base_x", "base_y", "base_yaw"]
# Training reads frames at random, so every other is a key frame. One thread makes the bytes the
# same on any machine.
_H264 = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "20", "-g", "2", "-bf", "0"]
_H264 += ["-pix_fmt", "yuv420p", "-threads", "1", "-movflags", "+faststart"]
_VIDEO = {
    "dtype": "video",
    "shape": [HEIGHT, WIDTH, 3],
    "names": ["height", "width", "channels"],
    "info": {
        "video.height": HEIGHT,
        "video.width": WIDTH,
        "video.codec": "h264",
        "video.pix_fmt": "yuv420p",
        "video.is_depth_map": False,
        "video.fps": float(_FPS),
        "video.channels": 3,
        "has_audio": False,
    },
}


def export_lerobot(
    run: StoredRun, folder: Path, ffmpeg: str, *, keeps_failed: bool
) -> Iterator[str]:
    """Write a run's demonstrations into an empty folder, and yield lines for the user.

    Raises `InputError` if the run has none.
    """
    settings = run.manifest.settings
    if settings.executor != "scripted" or settings.clock != "lockstep":
        raise InputError(
            f"demonstrations need the scripted executor in lockstep, and {run.path} used "
            f"{settings.executor} in {settings.clock}. Name a suite in place of the run, as in "
            "`sbench export smoke --format lerobot`, and it is run that way first."
        )
    dataset = _Dataset(folder, ffmpeg)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        demonstrations = Demonstrations(run, Path(scratch), keeps_failed=keeps_failed)
        for demonstration in demonstrations:
            dataset.add(demonstration)
    for problem in demonstrations.problems:
        yield f"Left out, as it cannot be simulated again exactly: {problem}"
    if demonstrations.failed_skills:
        yield f"Skills left out as failed: {demonstrations.failed_skills}. --failed keeps them."
    if not dataset.episodes:
        raise InputError(f"{run.path} has no demonstration of a pick, a place or a door")
    info = dataset.write_metadata(f"sbench_ros_{settings.world}_fr3")
    failed = sum(not episode["success"] for episode in dataset.episodes)
    write_card(folder, "lerobot", demonstrations.provenance, info=info, failed=failed)
    yield (
        f"Episodes: {info['total_episodes']:,}. Frames: {info['total_frames']:,}. "
        f"Tasks: {info['total_tasks']:,}."
    )


class _Dataset:
    """Writes a data file and a video of each camera for every episode, and at last meta/."""

    def __init__(self, folder: Path, ffmpeg: str) -> None:
        self.episodes: list[dict[str, Any]] = []
        self._folder, self._ffmpeg, self._frames = folder, ffmpeg, 0
        self._tasks: dict[str, int] = {}
        self._columns: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self._histograms = {key: np.zeros((3, 256), np.int64) for key in _CAMERAS}

    def add(self, shown: Demonstration) -> None:
        number, length = len(self.episodes), len(shown.actions)
        chunk, file = divmod(number, _FILES_IN_A_CHUNK)
        place, frames = {"chunk_index": chunk, "file_index": file}, np.arange(length)
        columns: dict[str, NDArray[Any]] = {
            "observation.state": shown.states,
            "action": shown.actions,
            "timestamp": (frames / float(_FPS)).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full(length, number),
            "index": self._frames + frames,
            "task_index": np.full(length, self._tasks.setdefault(shown.task, len(self._tasks))),
        }
        table = pa.table({name: _arrow_column(values) for name, values in columns.items()})
        pq.write_table(table, self._new_file(_DATA_PATH.format(**place)))
        episode = {
            "episode_index": number,
            "tasks": [shown.task],
            "length": length,
            "dataset_from_index": self._frames,
            "dataset_to_index": self._frames + length,
            **{f"data/{name}": index for name, index in place.items()},
            **{f"meta/episodes/{name}": 0 for name in place},
            **{name: getattr(shown, name) for name in ("verb", "success", "source", "first_step")},
        }
        statistics = {name: _statistics.of_rows(values) for name, values in columns.items()}
        for key, camera in _CAMERAS.items():
            video = self._new_file(_VIDEO_PATH.format(video_key=key, **place))
            histograms = self._write_video(shown, camera, video)
            self._histograms[key] += histograms
            statistics[key] = _statistics.of_pixels(histograms, length)
            span = place | {"from_timestamp": 0.0, "to_timestamp": float(length / _FPS)}
            episode |= {f"videos/{key}/{name}": value for name, value in span.items()}
        for feature, found in statistics.items():
            episode |= {f"stats/{feature}/{name}": value for name, value in found.items()}
        for name, values in columns.items():
            self._columns[name].append(values)
        self.episodes.append(episode)
        self._frames += length

    def write_metadata(self, robot_type: str) -> dict[str, Any]:
        """Write meta/, and return what its info.json holds."""
        features = {name: _feature(values[0]) for name, values in self._columns.items()}
        info = {
            "codebase_version": "v3.0",
            "robot_type": robot_type,
            "total_episodes": len(self.episodes),
            "total_frames": self._frames,
            "total_tasks": len(self._tasks),
            "chunks_size": _FILES_IN_A_CHUNK,
            "data_files_size_in_mb": 100,
            "video_files_size_in_mb": 200,
            "fps": float(_FPS),
            "splits": {"train": f"0:{len(self.episodes)}"},
            "data_path": _DATA_PATH,
            "video_path": _VIDEO_PATH,
            "features": dict.fromkeys(_CAMERAS, _VIDEO) | features,
        }
        statistics = {n: _statistics.of_rows(np.concatenate(v)) for n, v in self._columns.items()}
        for key, histograms in self._histograms.items():
            statistics[key] = _statistics.of_pixels(histograms, self._frames)
        for name, content in (("info", info), ("stats", statistics)):
            self._new_file(f"meta/{name}.json").write_text(json.dumps(content, indent=2), "utf-8")
        # LeRobot finds a task's sentence in the index of a pandas table.
        sentences = pd.Index(list(self._tasks), name="task")
        tasks = pd.DataFrame({"task_index": list(self._tasks.values())}, sentences)
        tasks.to_parquet(self._new_file("meta/tasks.parquet"))
        episodes = f"meta/episodes/{_FILE.format(chunk_index=0, file_index=0)}.parquet"
        pq.write_table(pa.Table.from_pylist(self.episodes), self._new_file(episodes))
        return info

    def _write_video(self, shown: Demonstration, camera: str, out: Path) -> NDArray[np.int64]:
        """Encode one camera's frames, and return the histogram of each of their channels."""
        histograms = np.zeros((3, 256), np.int64)

        def frames() -> Iterator[bytes]:
            for index in range(len(shown.actions)):
                with Image.open(frame_path(shown.folder, camera, index)) as image:
                    histograms[:] += np.reshape(image.histogram(), histograms.shape)
                    yield image.tobytes()

        encode_video(self._ffmpeg, frames(), (WIDTH, HEIGHT), _FPS, _H264, out)
        return histograms

    def _new_file(self, name: str) -> Path:
        (path := self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        return path


def _arrow_column(values: NDArray[Any]) -> Any:
    if values.ndim == 1:
        return pa.array(values)
    return pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])


def _feature(values: NDArray[Any]) -> dict[str, Any]:
    if values.ndim == 1:
        return {"dtype": values.dtype.name, "shape": [1], "names": None}
    return {"dtype": values.dtype.name, "shape": [len(_NAMES)], "names": _NAMES}
