"""Exports a unit as a video, which ffmpeg encodes."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sbench_ros.config.settings import Settings
from sbench_ros.core import topics
from sbench_ros.core.errors import InputError
from sbench_ros.nodes.replay.recorded_decisions import DECIDED
from sbench_ros.replay.ffmpeg import encode_video, find_ffmpeg
from sbench_ros.replay.resimulation import Resimulator, why_not
from sbench_ros.replay.video_frame import SIZE, FrameRenderer
from sbench_ros.replay.video_shots import TOPICS, Shot, shots_of
from sbench_ros.storage.recording import Recording, read_recording

_FPS = 10
_H264 = ["-c:v", "libx264", "-preset", "veryfast", "-pix_fmt", "yuv420p"]
_CODECS = {
    ".mp4": [*_H264, "-movflags", "+faststart"],
    ".mkv": _H264,
    ".webm": ["-c:v", "libvpx-vp9", "-cpu-used", "5", "-pix_fmt", "yuv420p"],
    ".gif": ["-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"],
}


@dataclass(frozen=True)
class ResimulationInput:
    """What it takes to simulate a query again."""

    settings: Settings
    context: Path


def export_video(
    bag: Path, out: Path, rate: float, source: ResimulationInput | None
) -> Iterator[str]:
    """Write a bag as a video, and yield messages for the user. Raises `InputError`."""
    if out.suffix.lower() not in _CODECS:
        raise InputError(f"--video: {out} must end in one of {', '.join(_CODECS)}")
    if out.exists():
        raise InputError(f"--video: {out} exists already")
    ffmpeg = find_ffmpeg("--video")
    recording = read_recording(bag, (*TOPICS, *DECIDED))
    renderer = FrameRenderer(recording.unit)
    if not recording.of(topics.OBSERVATION):
        raise InputError(f"{recording.damage or bag} and has no frame")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        holder = tempfile.TemporaryDirectory(prefix=".video", dir=out.parent)
    except OSError as error:
        raise InputError(f"--video: {out}: {error.strerror}") from None
    with holder as name:
        folder = Path(name).resolve()
        if recording.damage:
            yield f"{recording.damage}, so the video ends early."
        elif source and source.settings.executor != "instant":
            yield "Simulating it again, to film the motion between its recorded frames."
            yield from _film(recording, source, folder)
        film = {int(path.stem): path.read_bytes() for path in folder.glob("*.jpg")}
        draft = folder / f"video{out.suffix.lower()}"
        frames = _frames(shots_of(recording, film), renderer, rate)
        count = encode_video(ffmpeg, frames, SIZE, _FPS, _CODECS[draft.suffix], draft)
        draft.rename(out)
    yield f"Wrote {out}: {count / _FPS:.1f} s."


def _film(recording: Recording, source: ResimulationInput, folder: Path) -> Iterator[str]:
    """Film a query by simulating it again. A film that differs from the recording is dropped."""
    if not (problem := why_not(source.settings, recording)):
        with Resimulator(source.settings) as resimulator:
            problem = next(resimulator.differences(recording, source.context, folder), "")
    if problem:
        for path in folder.glob("*.jpg"):
            path.unlink()
        yield f"Only the recorded frames are used, since {problem}."


def _frames(shots: Iterable[Shot], renderer: FrameRenderer, rate: float) -> Iterator[bytes]:
    """Render the shots. The last has the verdict, and so is shown at any rate."""
    seconds, shown, shot = 0.0, 0, None
    for shot in shots:
        seconds += shot.seconds / rate
        if count := round(seconds * _FPS) - shown:
            yield from [renderer.draw(shot).tobytes()] * count
            shown += count
    if shot and not count:
        yield renderer.draw(shot).tobytes()
