"""The plan of a graph on a node, which has neither the episodes nor the run's folder."""

from pathlib import Path

from sbench_ros.agent.settings import ReasonerSettings
from sbench_ros.config.extensions import check_extensions
from sbench_ros.config.settings import Settings
from sbench_ros.runner.plan import Plan


class NodePlan(Plan):
    """As much of a plan as follows from its settings."""

    def __init__(self, settings: Settings, out: Path) -> None:
        self.settings = settings
        self.extensions = check_extensions(settings)
        self.out, self.episodes = out, []
        self.is_external = False

    def reasoner(self, *, privileged: bool) -> ReasonerSettings:
        return super().reasoner(privileged=privileged).model_copy(update={"relayed": True})
