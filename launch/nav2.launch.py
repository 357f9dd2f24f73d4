"""Runs episodes as episode.launch.py does, in real time, with Nav2 driving the base.

ros2 launch sbench_ros nav2.launch.py episode:=FILE arm:=notes out:=DIR rviz:=true
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, SetParameter

from sbench_ros.config.share_folder import share_folder


def generate_launch_description() -> LaunchDescription:
    params = DeclareLaunchArgument(
        "params_file",
        default_value=str(share_folder() / "config/nav2/params.yaml"),
        description="Nav2's parameters.",
    )
    rviz = DeclareLaunchArgument("rviz", default_value="false", description="Also open RViz.")
    episodes = _include(
        share_folder() / "launch/episode.launch.py", navigation="external", clock="realtime"
    )
    # Found now, so that a missing Nav2 ends the launch before any node starts.
    bringup = get_package_share_path("nav2_bringup") / "launch/navigation_launch.py"
    nav2 = OpaqueFunction(function=_nav2, args=[bringup])
    return LaunchDescription([params, rviz, episodes, nav2])


def _nav2(context: LaunchContext, bringup: Path) -> list[Action]:
    """Nav2 and RViz, with the domain and the DDS profile of the graph."""
    exports = context.locals.sbench_launch.exports
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(share_folder() / "config/layouts/nav2.rviz")],
        parameters=[{"use_sim_time": True}],
        condition=IfCondition(LaunchConfiguration("rviz")),
    )
    actions = [
        *(SetEnvironmentVariable(name, value) for name, value in exports.items()),
        # Or one late heartbeat on a busy machine would have the lifecycle manager stop all of Nav2.
        SetParameter("bond_timeout", 0.0),
        _include(bringup, use_sim_time="true"),
        rviz,
    ]
    return [GroupAction(actions)]


def _include(file: Path, **arguments: str) -> IncludeLaunchDescription:
    source = PythonLaunchDescriptionSource(str(file))
    return IncludeLaunchDescription(source, launch_arguments=arguments.items())
