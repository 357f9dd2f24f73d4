"""The agent side: ticks, the planners, their tools, and the models that decide.

docs/extending.md explains the names below.
"""

from sbench_ros.core.model import (
    ModelError,
    ModelMisconfiguredError,
    ModelReply,
    ModelRequest,
    Picture,
)

__all__ = ["ModelError", "ModelMisconfiguredError", "ModelReply", "ModelRequest", "Picture"]
