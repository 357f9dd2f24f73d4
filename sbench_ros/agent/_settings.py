"""All that the reasoner is told of a run. There is nothing here about any episode."""

from collections.abc import Mapping
from typing import Protocol

from pydantic import BaseModel

from sbench_ros.agent._endpoint import Endpoint
from sbench_ros.contract._model import Model
from sbench_ros.contract._plugins import load_plugin


class Agent(Protocol):
    """What decides, as found by entry point. It is built with `(endpoints, seed)`."""

    @property
    def takes_images(self) -> bool: ...

    @property
    def identity(self) -> str | None:
        """All that can change a reply, to key the cache. None if replies are free."""

    def check(self) -> None:
        """Raise `ModelMisconfiguredError` if no request could succeed."""

    def model(self, repeat: int) -> Model:
        """A model for one unit of work."""


class ReasonerSettings(BaseModel):
    agent: str
    seed: int
    frame_budget: int
    privileged: bool
    cache: str
    planner_endpoint: Endpoint
    writer_endpoint: Endpoint

    def build_agent(self) -> Agent:
        endpoints: Mapping[str, Endpoint] = {
            "planner": self.planner_endpoint,
            "writer": self.writer_endpoint,
        }
        agent: Agent = load_plugin("agents", self.agent)(endpoints, self.seed)
        return agent
