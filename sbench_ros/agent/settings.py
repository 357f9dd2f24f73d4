"""All that the reasoner is told of a run. There is nothing here about any episode."""

from collections.abc import Mapping
from typing import Any, Protocol

from pydantic import BaseModel, Field

from sbench_ros.agent.llm.cache import ReplyKey
from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.llm.openai import OpenAIAgent
from sbench_ros.agent.planners.base import Planner
from sbench_ros.agent.planners.progress import VLM, ProgressSettings, RewardModel
from sbench_ros.core.model import Model
from sbench_ros.core.perception import Perception
from sbench_ros.core.plugins import load_plugin
from sbench_ros.memory.arm import Arm
from sbench_ros.memory.spec import ArmSpec, checked_options, load_arm


class Agent(Protocol):
    """An agent plug-in, found by entry point and built with `(endpoints, seed)`.

    With an attribute `planner`, a `Planner` class, it brings its own in place of the run's.
    """

    @property
    def takes_images(self) -> bool: ...

    @property
    def identity(self) -> str | None:
        """All that can change a reply, to key the cache. None if replies are free."""

    def check(self) -> None:
        """Raise `ModelMisconfiguredError` if no request could succeed."""

    def model(self, repeat: int) -> Model:
        """A model for one unit of work."""


def own_planner(agent: Agent) -> type[Planner] | None:
    """The agent's own planner class, if its `planner` attribute is one."""
    planner = getattr(agent, "planner", None)
    return planner if isinstance(planner, type) and issubclass(planner, Planner) else None


def model_names(agent: Agent, role: str) -> ReplyKey:
    """The names of a role's model. Another package's agent has one for all, and shares none."""
    if isinstance(agent, OpenAIAgent) and type(agent).__module__.startswith("sbench_ros."):
        return agent.identify(role)
    return ReplyKey(agent.identity or "")


class SessionSettings(BaseModel):
    """How the agent plans, remembers and judges."""

    planner: str = "stepwise"
    done_mode: str = "vlm"
    frame_budget: int = 16
    memory_cap: int | None = None
    memory_budget: int | None = None
    arm_options: Any = Field(default_factory=dict)  # A mapping.
    perception: Perception = "detector"
    ids_in_notes: bool = True
    judge_images: bool = False
    takes_turns: bool = False  # A skill may need asking for again and again, as with a policy.
    progress: ProgressSettings = ProgressSettings()


class ArmChoices(BaseModel):
    """A run's arms, and the folders in which their modules are looked for."""

    specs: list[ArmSpec] = []
    folders: tuple[str, ...] = ()

    def spec(self, name: str) -> ArmSpec:
        found = (spec for spec in self.specs if spec.name == name)
        return next(found, None) or ArmSpec.model_validate(name)


class ReasonerSettings(BaseModel):
    agent: str
    seed: int
    privileged: bool
    clock: str
    glimpses: bool
    cache: str
    shared_cache: str = ""  # The folder of the replies that runs share.
    relayed: bool = False  # On a cluster's node, `cache` is a socket to the runner.
    state: str  # A folder for the snapshot that a restarted reasoner loads.
    session: SessionSettings
    arms: ArmChoices = ArmChoices()
    planner_endpoint: Endpoint
    writer_endpoint: Endpoint
    judge_endpoint: Endpoint

    def for_arm(self, name: str) -> tuple[type[Arm], SessionSettings]:
        """An arm's class, and the settings with its options and budget. Raises `InputError`."""
        spec = self.arms.spec(name)
        arm, budget = load_arm(spec, self.arms.folders), spec.budget or self.session.memory_budget
        own = {"arm_options": checked_options(arm, spec), "memory_budget": budget}
        return arm, self.session.model_copy(update=own)

    def build_reward(self) -> RewardModel | None:
        """The reward model, or None to use the judge's own estimate."""
        name = self.session.progress.reward
        return None if name == VLM else load_plugin("rewards", name)()

    def build_agent(self) -> Agent:
        endpoints: Mapping[str, Endpoint] = {
            "planner": self.planner_endpoint,
            "writer": self.writer_endpoint,
            "judge": self.judge_endpoint,
        }
        return build_agent(self.agent, endpoints, self.seed)


def build_agent(name: str, endpoints: Mapping[str, Endpoint], seed: int) -> Agent:
    agent: Agent = load_plugin("agents", name)(endpoints, seed)
    return agent
