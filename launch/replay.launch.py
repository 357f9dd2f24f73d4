"""Lists a run's failed queries, or publishes or films one of them, and ends.

ros2 launch sbench_ros replay.launch.py run:=DIR query:=EPISODE/ARM/REPEAT/QUERY rate:=2
"""

import sys
from pathlib import Path
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch.conditions import evaluate_condition_expression
from launch.substitutions import LaunchConfiguration

from sbench_ros.cli.terminal import BAD_INPUT

_VALUES = {
    "query": "EPISODE/ARM/REPEAT/QUERY. Without it, the failed queries are listed.",
    "rate": "How many times as fast as it ran. Default: 1.",
    "video": "Write this video file, and publish nothing.",
}
_SWITCHES = {
    "context": "The query's context, in its place.",
    "loop": "Publish again and again, until Ctrl-C.",
}


def generate_launch_description() -> LaunchDescription:
    declared = [DeclareLaunchArgument("run", description="A run folder, or a bag's.")]
    for default, table in (("", _VALUES), ("false", _SWITCHES)):
        declared += [
            DeclareLaunchArgument(name, default_value=default, description=description)
            for name, description in table.items()
        ]
    return LaunchDescription([*declared, OpaqueFunction(function=_replay)])


def _replay(context: LaunchContext) -> list[ExecuteProcess]:
    run, query, rate, video = (LaunchConfiguration(n).perform(context) for n in ("run", *_VALUES))
    command = [sys.executable, "-uP", "-c", "from sbench_ros.cli import main; main()", "replay"]
    command += [f"--rate={rate}"] if rate else []
    command += [f"--video={Path(video).expanduser()}"] if video else []
    for name in _SWITCHES:
        if evaluate_condition_expression(context, [LaunchConfiguration(name)]):
            command.append(f"--{name}")
    command += ["--failed", "--", str(Path(run).expanduser()), *([query] if query else [])]
    return [ExecuteProcess(cmd=command, name="replay", output="screen", on_exit=_on_exit)]


def _on_exit(event: Any, context: LaunchContext) -> None:
    """Make the replay's failure launch's own."""
    if event.returncode == BAD_INPUT:
        raise SystemExit(BAD_INPUT)  # Launch would make it 1.
    if event.returncode != 0 and not context.is_shutdown:
        raise RuntimeError(f"the replay ended with status {event.returncode}")
