"""Encodes video with ffmpeg."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from sbench_ros.core.errors import InputError


def find_ffmpeg(flag: str) -> str:
    """Find ffmpeg for a flag, preferring the package's: a system's may lack codecs that we use."""
    with suppress(ImportError, RuntimeError):
        import imageio_ffmpeg

        return str(imageio_ffmpeg.get_ffmpeg_exe())
    if found := shutil.which("ffmpeg"):
        return found
    raise InputError(f"{flag} needs ffmpeg: put it on the PATH, or `pip install imageio-ffmpeg`")


def encode_video(
    ffmpeg: str,
    frames: Iterable[bytes],
    size: tuple[int, int],
    fps: int | Fraction,
    options: Sequence[str],
    out: Path,
) -> int:
    """Write RGB frames of a width and height, and return their number. Raises `InputError`."""
    command = [ffmpeg, "-loglevel", "error", "-f", "rawvideo", "-pix_fmt", "rgb24"]
    command += ["-s", f"{size[0]}x{size[1]}", "-r", str(fps), "-i", "-", *options, str(out)]
    count = 0
    with tempfile.TemporaryFile() as errors:
        with (
            suppress(BrokenPipeError),
            subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors) as process,
        ):
            assert process.stdin
            for frame in frames:
                process.stdin.write(frame)
                count += 1
        if process.wait():
            errors.seek(0)
            cause = " ".join(errors.read().decode(errors="replace").split())[:300]
            raise InputError(f"{ffmpeg} could not write {out.suffix}: {cause}")
    return count
