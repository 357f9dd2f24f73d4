"""The Gymnasium environment. Importing this registers `sbench_ros/Memory-v0`."""

import gymnasium

from sbench_ros.gym._actions import ACTIONS
from sbench_ros.gym._env import MemoryEnv
from sbench_ros.gym._observations import decode
from sbench_ros.interactive.run import GraphError

__all__ = ["ACTIONS", "GraphError", "MemoryEnv", "decode"]

gymnasium.register("sbench_ros/Memory-v0", entry_point="sbench_ros.gym:MemoryEnv")
