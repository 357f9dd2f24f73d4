"""The OpenRAL-style arm: MEMORY.md, edited by typed operations, and a spatial graph."""

from sbench_ros.memory.arms.sectioned.arm import Sectioned

__all__ = ["Sectioned"]
