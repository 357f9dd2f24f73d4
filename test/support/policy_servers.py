"""Policy servers on loopback: one with openpi-client's codec, and MolmoSpaces' own."""

import asyncio
import importlib.util
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

needs_servers = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ("openpi_client", "msgpack_numpy", "molmo_spaces"))),
    reason="openpi-client or MolmoSpaces is not installed: run `make molmospaces`",
)

HANG_UP = object()


@dataclass
class Served:
    """`sessions` has a list of requests for each connection that the policy served."""

    port: int
    sessions: list = field(default_factory=list)
    headers: list = field(default_factory=list)

    @property
    def url(self):
        return f"ws://127.0.0.1:{self.port}"

    @property
    def requests(self):
        return [request for session in self.sessions for request in session]


@contextmanager
def dead_port():
    """Bound, so that nobody else gets it, but not listening."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield closed.getsockname()[1]


@contextmanager
def openpi_server(answer, port=0, metadata=None, **options):
    """`answer(session)` gives the reply to the last request. Text and bytes are sent as they are."""
    from openpi_client import msgpack_numpy

    def handle(connection):
        session = []
        served.sessions.append(session)
        served.headers.append(connection.request.headers)
        with suppress(ConnectionClosed):
            connection.send(msgpack_numpy.packb(metadata or {}))
            for message in connection:
                session.append(msgpack_numpy.unpackb(message))
                if (reply := answer(session)) is HANG_UP:
                    return
                is_raw = isinstance(reply, str | bytes)
                connection.send(reply if is_raw else msgpack_numpy.packb(reply))

    with serve(handle, "127.0.0.1", port, compression=None, max_size=None, **options) as server:
        served = Served(server.socket.getsockname()[1])
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield served


@contextmanager
def molmospaces_server(answer, is_stateful=True):
    """Its `WebsocketPolicyServer`, round a policy whose state is the session.

    The server never resets one that is not stateful.
    """
    module = _policy_server()

    class Policy(module.InferencePolicy, *[module.StatefulPolicy] * is_stateful):
        def __init__(self):  # The base's would read an experiment's configuration.
            if not is_stateful:
                self.reset()

        def reset(self):
            self.session = []
            served.sessions.append(self.session)

        def get_state(self):
            return self.session

        def set_state(self, state):
            self.session = state

        def prepare_model(self):
            pass

        def obs_to_model_input(self, obs):
            self.session.append(obs)
            return self.session

        def inference_model(self, session):
            return answer(session)

        def model_output_to_action(self, output):
            return output

    with dead_port() as port:
        served = Served(port)
    server = module.WebsocketPolicyServer(Policy(), "test", "127.0.0.1", port)
    loop = asyncio.new_event_loop()
    task = loop.create_task(server._run())

    def run():
        with suppress(asyncio.CancelledError):
            loop.run_until_complete(task)

    # It listens after a few turns of the loop.
    while not task.done() and not _is_listening(port):
        loop.run_until_complete(asyncio.sleep(0.01))
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    try:
        yield served
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()


class Buffering:
    """For `molmospaces_server`: predicts a chunk, and gives out one action of it a request.

    `origins` has, for each reply, the sentence that it was predicted for and its place in the chunk.
    """

    def __init__(self, horizon, is_relative=False):
        self.horizon, self.is_relative = horizon, is_relative
        self.buffer, self.origins = [], []

    def __call__(self, session):
        request = session[-1]
        arm = np.array(request["qpos"]["arm"])
        if not self.buffer:
            self.buffer = [(request["task"], n, arm + 0.002 * n) for n in range(self.horizon)]
        *origin, target = self.buffer.pop(0)
        self.origins.append(tuple(origin))
        change = np.clip(target - arm, -0.2, 0.2)
        return {"arm": change if self.is_relative else arm + change, "gripper": 0}


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@cache
def _policy_server():
    """From its file, because importing its package starts downloads."""
    from sbench_ros.world.backends.molmospaces._workarounds import load

    load()
    package = Path(importlib.util.find_spec("molmo_spaces").origin).parent
    spec = importlib.util.spec_from_file_location(
        "policy_server", package / "evaluation" / "policy_server.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
