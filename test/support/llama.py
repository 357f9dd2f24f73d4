"""A real llama.cpp server with a tiny vision model. It tests the protocol, not the task."""

import fcntl
import http.client
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
# Build 9222 does not obey tool_choice="required".
BUILD = 8224
# The model sees 128 pixels a side in place of 512, which spares the vision encoder most work.
SHRINK = 4
START_TIMEOUT_S = 120


@dataclass(frozen=True)
class LlamaServer:
    """Where the server listens, and the name that it serves the model under."""

    url: str
    model: str


@contextmanager
def llama_server() -> Iterator[LlamaServer]:
    """Serve the model on loopback. The first use downloads and converts it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sbench_ros" / "test"
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / "llama.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        program = _program(cache)
        weights, projector = _model_files(cache)

    port = _free_port()
    options = {
        "--model": weights,
        "--mmproj": projector,
        "--alias": MODEL,
        "--host": "127.0.0.1",
        "--port": port,
        "--ctx-size": 8192,
        "--parallel": 1,
        "--flash-attn": "off",
        # conda-forge's build uses nothing beyond SSE3, which makes half floats slow.
        "--cache-type-k": "f32",
        "--cache-type-v": "f32",
        # A second thread gains little, and the simulator needs a core.
        "--threads": 1,
    }
    command = ["nice", program, "--jinja", "--no-warmup"]
    command += [str(word) for option in options.items() for word in option]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            if not _wait_until_healthy(process, port):
                log.seek(0)
                raise RuntimeError(f"llama-server did not start:\n{log.read()[-3000:]}")
            yield LlamaServer(f"http://127.0.0.1:{port}/v1", MODEL)
        finally:
            process.kill()


def _program(cache: Path) -> str:
    if named := os.environ.get("SBENCH_LLAMA_SERVER"):
        return named
    prefix = cache / f"llama.cpp-{BUILD}"
    program, installed = prefix / "bin" / "llama-server", prefix / ".installed"
    if not installed.exists() and shutil.which("micromamba"):
        shutil.rmtree(prefix, ignore_errors=True)
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        subprocess.run([*create, "--channel", "conda-forge", f"llama.cpp={BUILD}=cpu*"], check=True)
        installed.touch()
    if installed.exists():
        return str(program)
    return shutil.which("llama-server") or pytest.skip(
        "needs micromamba, or a llama-server on PATH or named by SBENCH_LLAMA_SERVER"
    )


def _model_files(cache: Path) -> tuple[Path, Path]:
    folder = cache / f"{MODEL.partition('/')[2]}-q8-shrink{SHRINK}"
    weights, projector = "model.gguf", "projector.gguf"
    if not folder.exists():
        # huggingface_hub reads this when it is imported.
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        from huggingface_hub import hf_hub_download

        from support import gguf_convert

        downloads = [hf_hub_download(MODEL, name) for name in gguf_convert.SOURCE_FILES]
        source = Path(downloads[0]).parent
        draft = folder.with_name(f"{folder.name}.draft")
        draft.mkdir(exist_ok=True)
        gguf_convert.write_language_model(source, draft / weights)
        gguf_convert.write_projector(source, draft / projector, SHRINK)
        draft.rename(folder)
    return folder / weights, folder / projector


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_until_healthy(process: subprocess.Popen[bytes], port: int) -> bool:
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
                connection.request("GET", "/health")
                if connection.getresponse().status == 200:
                    return True
        except OSError:
            pass
        time.sleep(0.1)
    return False
