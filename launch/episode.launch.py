"""Runs an episode on the graph, writes the results, and ends.

ros2 launch sbench_ros episode.launch.py episode:=FILE arm:=notes agent:=reference out:=DIR
"""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueCoroutine, OpaqueFunction, Shutdown
from launch.logging import launch_config
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from sbench_ros.cli.launch import ARGUMENTS, prepare
from sbench_ros.cli.terminal import BAD_INPUT
from sbench_ros.runner.restart import ReasonerRestart
from sbench_ros.runner.vllm_server import VllmServer

# Time for a shutdown to come first, where the reasoner may not be restarted.
_RESPAWN_DELAY_S = 0.5
_SIDECAR_POLL_S = 0.2


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_graph)])


def _graph(context: LaunchContext) -> list[Action]:
    arguments = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    launch = prepare(arguments, Path(launch_config.log_dir))
    context.extend_globals({"sbench_launch": launch})
    restart = ReasonerRestart(launch.processes)

    def node(executable: str, **options: Any) -> Node:
        return Node(
            package="sbench_ros",
            executable=executable,
            additional_env=launch.environment | {"PYTHONUNBUFFERED": "1"},
            output="screen",
            on_exit=partial(_on_exit, restart, executable),
            respawn=restart.covers(executable),
            respawn_delay=_RESPAWN_DELAY_S,
            **options,
        )

    nodes = [
        node(process.executable, parameters=[{k: _exact(v) for k, v in process.parameters.items()}])
        for process in restart.processes
    ]
    watch = [OpaqueCoroutine(coroutine=_watch, args=[launch.sidecar])] if launch.sidecar else []
    return [*nodes, node("runner", arguments=launch.runner_arguments), *watch]


async def _watch(context: LaunchContext, sidecar: VllmServer) -> None:
    """Fail the launch if the sidecar dies. A cancel is swallowed, or it would fail too."""
    with suppress(asyncio.CancelledError):
        while not context.is_shutdown:
            sidecar.check()
            await asyncio.sleep(_SIDECAR_POLL_S)


def _exact(value: Any) -> Any:
    """Wrap a parameter so that text stays text, even where it would read as YAML."""
    if isinstance(value, str):
        return ParameterValue(TextSubstitution(text=value), value_type=str)
    return value


def _on_exit(
    restart: ReasonerRestart, name: str, event: Any, context: LaunchContext
) -> Shutdown | None:
    """Shut down when the first process ends. A failure becomes launch's own."""
    if not context.is_shutdown and restart.grant(name, event.returncode):
        return None
    restart.clear()
    if context.is_shutdown:
        return None
    if name == "runner" and event.returncode == BAD_INPUT:
        raise SystemExit(BAD_INPUT)  # Launch would make it 1. The nodes end with their parent.
    if event.returncode != 0:
        raise RuntimeError(f"{event.process_name} ended with status {event.returncode}")
    return Shutdown(reason=f"{event.process_name} has ended")
