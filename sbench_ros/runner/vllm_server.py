"""A vLLM server on loopback that lasts no longer than the process that starts it."""

import os
import shutil
import signal
import socket
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.config.share_folder import share_folder
from sbench_ros.core.document import read_document, typed
from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import key_spelling
from sbench_ros.core.name_matching import unknown
from sbench_ros.core.processes import Child, end_with_parent, start_child, stop_children

_HOST = "127.0.0.1"
_KEY = "VLLM_API_KEY"
_GRACE_S = 15.0
_POLL_S = 0.1
_LINES_QUOTED = 20
# vLLM may live in an environment of its own, which must not see the libraries of ours.
_NOT_INHERITED = ("PYTHONPATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")
_DEFAULTS = {"VLLM_NO_USAGE_STATS": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "VLLM_HOST_IP": _HOST}


class VllmError(OSError):
    """The server has ended, or has not come up."""


def presets() -> dict[str, Path]:
    """The file of vLLM flags for each preset that has one."""
    return {path.stem: path for path in sorted((share_folder() / "config/vllm").glob("*.yaml"))}


def find_flags(name: str) -> Path:
    """Find the file for `vllm serve --config`, by a preset's name or by its path."""
    if name in presets():
        return presets()[name]
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"vllm: no such file, and {unknown('preset', name, presets())}")
    return path


class VllmServer:
    """Serves an endpoint's model at its URL. Building one checks the input, and starts nothing."""

    def __init__(self, endpoint: Endpoint, flags: Path, log: Path) -> None:
        self.log = log
        self._endpoint = endpoint
        self._port = _port_of(endpoint.base_url)
        self._key = _key_of(endpoint)
        self._flags = _read_flags(flags)
        # vLLM's own reader takes fewer spellings than ours, so it gets the flags as we read them.
        self._config = log.with_name("vllm-flags.generated.yaml")
        # A file that names the served model also says which weights go by that name.
        model = [] if "served-model-name" in self._flags else [endpoint.name]
        self._arguments = ["serve", *model, "--config", str(self._config)]
        self._arguments += ["--host", _HOST, "--port", str(self._port)]
        self._process: Child | None = None
        self._claim: socket.socket | None = None

    def start(self, wait_s: float) -> None:
        """Start it and wait until healthy. Call from the main thread, whose end ends it."""
        program = _find_program()
        self._claim = _claim_port(self._port)
        try:
            self._spawn(program)
            print(f"Waiting for vLLM to load {self._endpoint.name}. Log: {self.log}", flush=True)
            deadline = time.monotonic() + wait_s
            while not self._is_healthy():
                self.check()
                if time.monotonic() > deadline:
                    cause = f"was not healthy after {wait_s:g} s; vllm_wait_s allows it longer"
                    raise self._error(cause)
                time.sleep(_POLL_S)
        except BaseException:
            self.stop()
            raise

    def check(self) -> None:
        """Raise `VllmError` if it has ended by itself."""
        if self._process is None or (status := self._process.poll()) is None:
            return
        if status < 0:
            raise self._error(f"died of signal {-status} ({signal.strsignal(-status)})")
        raise self._error(f"ended with status {status}")

    def stop(self) -> None:
        """Ask it to stop, then kill its group, since an orphaned worker would keep the GPU."""
        process, self._process = self._process, None
        if process:
            try:
                stop_children([process], _GRACE_S)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        if self._claim:
            self._claim.close()

    def _spawn(self, program: Path) -> None:
        inherited = {name: text for name, text in os.environ.items() if name not in _NOT_INHERITED}
        environment = _DEFAULTS | inherited
        # It compiles kernels with programs that are installed beside it.
        beside = str(program.resolve().parent)
        environment["PATH"] = os.pathsep.join([beside, *os.get_exec_path()])
        if self._key:
            environment[_KEY] = self._key  # As a flag, every user could read it with ps.
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self._config.write_text(yaml.safe_dump(self._flags, sort_keys=False), "ascii")
        with self.log.open("wb") as log:
            self._process = start_child(
                [program, *self._arguments], log, env=environment, preexec_fn=end_with_parent
            )

    def _is_healthy(self) -> bool:
        try:
            with closing(HTTPConnection(_HOST, self._port, timeout=2)) as server:
                server.request("GET", "/health")
                return server.getresponse().status == 200
        except (OSError, HTTPException):
            return False

    def _error(self, cause: str) -> VllmError:
        lines = self.log.read_text("utf-8", "replace").strip().splitlines()[-_LINES_QUOTED:]
        quoted = "".join(f"\n  {line}" for line in lines) or " nothing"
        return VllmError(f"vLLM {cause}. Its log, {self.log}, ends with:{quoted}")


def _port_of(base_url: str) -> int:
    with suppress(ValueError):
        url = urlsplit(base_url)
        is_local = url.scheme == "http" and url.hostname in (_HOST, "localhost")
        if is_local and url.port and url.path.rstrip("/") == "/v1":
            return url.port
    raise InputError(f"vllm: the sidecar needs a base_url of the form http://{_HOST}:PORT/v1")


def _key_of(endpoint: Endpoint) -> str:
    """The key to send. Without it, vLLM would demand its own variable's, and only once loaded."""
    key = os.environ.get(endpoint.api_key_env, "").strip()
    if not key and os.environ.get(_KEY):
        raise InputError(
            f"vllm: the server would demand {_KEY}, but there is no key to send. "
            f"Set model.api_key_env to {_KEY}, or unset that variable"
        )
    return key


def _read_flags(path: Path) -> dict[str, Any]:
    """The flags that have a value, in vLLM's spelling."""
    document = read_document(path)
    if not isinstance(document.data, dict):
        raise InputError(document.describe((), "expected vLLM's flags as keys with values"))
    given = typed(document.data).items()
    flags = {_flag_name(key): value for key, value in given if value is not None}
    if "api-key" in flags:
        raise InputError(f"{path}: api-key: give the key in the variable that api_key_env names")
    if isinstance(flags.get("hf-token"), str):
        raise InputError(f"{path}: hf-token: give the token in the variable HF_TOKEN")
    if "format" in flags or isinstance(flags.get("model"), dict):
        raise InputError(f"{path} holds settings, not vLLM's flags; give it as config")
    return flags


def _flag_name(key: str) -> str:
    """Spell a key as vLLM's flag. What follows a dot is a key in its JSON, and is kept."""
    name, dot, inner = key.partition(".")
    return key_spelling(name).strip("_").replace("_", "-") + dot + inner


def _find_program() -> Path:
    """Find `vllm` on PATH, or beside our Python, where the extra installs it."""
    folders = [*os.get_exec_path(), str(Path(sys.executable).parent)]
    if found := shutil.which("vllm", path=os.pathsep.join(folders)):
        return Path(found)
    raise InputError(
        "vllm: there is no `vllm` command on PATH. Install the extra, sbench_ros[vllm], "
        "or vLLM in an environment of its own; see docs/models.md"
    )


def _claim_port(port: int) -> socket.socket:
    """Claim the port, also against another sidecar that is loading and does not yet listen."""
    claim = socket.socket(socket.AF_UNIX)
    try:
        claim.bind(f"\0sbench_ros/vllm/{port}")
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        claim.close()
        raise InputError(
            f"vllm: port {port} cannot be used ({error.strerror}). Give base_url another port, "
            "or leave vllm out to use a server that is already there"
        ) from None
    return claim
