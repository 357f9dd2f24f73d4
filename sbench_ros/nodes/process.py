"""Runs one process of the graph. Imports are late, so that each loads only its own side."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from sbench_ros.config.environment import dds_variables
from sbench_ros.core.processes import RUN_ID_VARIABLE, end_with_parent
from sbench_ros.world.backends.gl import choose_gl


def main(process: str) -> int:
    """Spin the process's nodes until a signal. Any fault ends it, and its supervisor decides."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent()
    if os.environ.get("SBENCH_SUPERVISOR", str(os.getppid())) != str(os.getppid()):
        sys.exit("The supervisor has already ended.")

    # What start-up makes lasts, so collecting among it would only take time, then and later.
    gc.disable()
    import rclpy
    from rclpy.executors import ExternalShutdownException

    from sbench_ros.nodes.common.fast_executor import FastExecutor
    from sbench_ros.nodes.common.rclpy_context import init_process

    if RUN_ID_VARIABLE not in os.environ:  # It was started by hand.
        is_subnet = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "SUBNET"
        os.environ.update(dds_variables("subnet" if is_subnet else "localhost"))
    # rclpy's handler ends the spin and then calls this one. Python's own would raise at any line.
    signal.signal(signal.SIGINT, lambda *_: None)
    init_process(sys.argv)
    executor = FastExecutor()
    nodes: list[Any] = []
    try:
        with suppress(ExternalShutdownException):
            nodes = _nodes(process)
            for node in nodes:
                executor.add_node(node)
            gc.freeze()
            gc.enable()
            executor.spin()
    except Exception:
        if rclpy.ok():
            raise
    finally:
        for node in nodes:
            node.destroy_node()
        rclpy.try_shutdown()
    return 0


def _nodes(process: str) -> list[Any]:
    if process == "world":
        choose_gl()
        from sbench_ros.nodes.world.bridge import Bridge
        from sbench_ros.nodes.world.executor import Executor
        from sbench_ros.nodes.world.navigator import Navigator

        return [Bridge(), Executor(), Navigator()]
    if process == "reasoner":
        from sbench_ros.nodes.agent.reasoner import Reasoner

        return [Reasoner()]
    if process == "relay":
        from sbench_ros.nodes.agent.relay import Relay

        return [Relay()]
    if process in ("rerun", "fork_world"):
        choose_gl()
        from sbench_ros.nodes.replay.resimulation import resimulation_nodes

        return resimulation_nodes(is_fork=process == "fork_world")
    if process == "fork_reasoner":
        from sbench_ros.nodes.agent.forked_reasoner import ForkedReasoner

        return [ForkedReasoner()]
    from sbench_ros.nodes.harness.director import Director
    from sbench_ros.nodes.harness.recorder import Recorder
    from sbench_ros.nodes.harness.scorer import Scorer

    return [Director(), Scorer(), Recorder()]
