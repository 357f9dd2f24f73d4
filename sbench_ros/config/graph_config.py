"""How a graph is launched: the node table, and all else that follows from a run's settings."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from sbench_ros.agent.baselines.external import HUMAN
from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.planners.registry import PLANNERS, why_no_pictures
from sbench_ros.agent.settings import (
    Agent,
    ReasonerSettings,
    SessionSettings,
    build_agent,
    own_planner,
)
from sbench_ros.config.extensions import check_extensions
from sbench_ros.config.servers import has_judge
from sbench_ros.config.settings import Settings
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError
from sbench_ros.core.perception import Perception
from sbench_ros.core.plugins import plugin_names, plugin_title
from sbench_ros.core.templates import prompts_hash
from sbench_ros.episodes.unit import Price
from sbench_ros.memory.arm import Arm
from sbench_ros.memory.spec import load_arm
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.world.settings import WorldSettings

_BASE_TIMEOUT_S = 120.0


@dataclass(frozen=True)
class Process:
    """A row of the node table, which both `sbench run` and the launch file start."""

    executable: str
    parameters: dict[str, bool | int | float | str]


@dataclass
class GraphConfig:
    """The settings of each process of a graph. It needs no episodes.

    `out` is the folder for the reasoner's cache and state. With `relayed`, the cache is on another
    machine. `swaps` replaces a process by one with more parameters, or by none. `player` is the
    socket of an interactive run's player, for whom the relay acts.
    """

    settings: Settings
    out: Path = Path()
    relayed: bool = False
    swaps: Mapping[str, Process | None] = field(default_factory=dict)
    shared_replies: Path | None = None
    player: str = ""

    @cached_property
    def extensions(self) -> dict[str, str]:
        """The versions of other packages' plug-ins that the run uses. Raises `InputError`."""
        return check_extensions(self.settings)

    @property
    def is_external(self) -> bool:
        return self.settings.is_external

    @property
    def prompts_hash(self) -> str:
        """The hash of the prompt templates that this run can use."""
        settings = self.settings
        parts = [*(spec.use for spec in settings.arms), settings.planner, settings.agent]
        parts += ["judge"] if self.watches else []
        return prompts_hash(*parts, "extras")

    @property
    def watches(self) -> bool:
        """Whether the planner judges its skills."""
        return has_judge(self.settings)

    @cached_property
    def agent(self) -> Agent:
        try:
            agent = build_agent(self.settings.agent_plugin, self.endpoints, self.settings.seed)
        except ModelError as error:
            raise InputError(str(error)) from None
        title = plugin_title("agents", self.settings.agent_plugin)
        if not isinstance(getattr(agent, "takes_images", None), bool):
            raise InputError(f"{title} needs an attribute takes_images, True or False")
        if not isinstance(getattr(agent, "identity", 0), str | None):
            raise InputError(f"{title} needs an attribute identity, a string or None")
        return agent

    @property
    def endpoints(self) -> dict[str, Endpoint]:
        """The model endpoint of each role."""
        settings = self.settings
        return {"planner": settings.model, "writer": settings.writer, "judge": settings.judge}

    @cached_property
    def prices(self) -> dict[str, Price] | None:
        """The price of each role whose model has one. None if the agent's replies are free."""
        if self.agent.identity is None:
            return None
        found = {role: self.settings.prices.get(e.name) for role, e in self.endpoints.items()}
        return {role: Price(**vars(price)) for role, price in found.items() if price}

    @property
    def perception(self) -> Perception:
        if self.settings.perception != "auto":
            return self.settings.perception
        if self.is_external:
            return "camera" if self.settings.agent == HUMAN else "detector"
        return "camera" if self.agent.takes_images else "detector"

    @property
    def patience_s(self) -> float:
        """The watchdog's timeout, which allows for one model call with all its retries."""
        settings, timeout_s = self.settings, _BASE_TIMEOUT_S
        if self.is_external:
            timeout_s = timeout_s + settings.external_wait_s + settings.external_silence_s
        elif self.agent.identity is not None:
            timeout_s += max(endpoint.longest_call_s for endpoint in self.endpoints.values())
        return timeout_s + (settings.policy.longest_call_s if settings.executor == "vla" else 0.0)

    @property
    def world(self) -> WorldSettings:
        return WorldSettings(
            world=self.settings.world,
            robot_dir=self.settings.robot_dir,
            perception=self.perception,
            wrist_camera=self.settings.wrist_camera and self.agent.takes_images,
            close_ups=self.settings.close_ups and self.perception == "camera",
            passing_views=self.settings.passing_views,
            clock=self.settings.clock,
            room_labels=self.settings.room_labels,
            glimpses=self.watches,
            physical=self.settings.executor != "instant",
            hook=self.settings.executor != "vla",
            navigation=self.skills.navigation,
        )

    @property
    def skills(self) -> SkillSettings:
        settings = self.settings
        values = {name: getattr(settings, name) for name in SkillSettings.model_fields}
        if settings.navigation == "auto":
            values["navigation"] = "teleport" if settings.executor == "instant" else "drive"
        return SkillSettings(**values)

    def processes(self, *, privileged: bool) -> list[Process]:
        """The node table."""
        table = {"world": _parameters(self.world) | _parameters(self.skills)}
        if not self.is_external:
            table["reasoner"] = _parameters(self.reasoner(privileged=privileged))
        elif self.player:
            table["relay"] = {"player": self.player}
        table["harness"] = {}
        return [
            Process(swap.executable, parameters | swap.parameters)
            for name, parameters in table.items()
            if (swap := self.swaps.get(name, Process(name, {})))
        ]

    def reasoner(self, *, privileged: bool) -> ReasonerSettings:
        settings = self.settings
        session = SessionSettings(
            planner=settings.planner,
            done_mode=settings.done_mode,
            frame_budget=settings.frame_budget,
            memory_cap=settings.memory_cap,
            memory_budget=settings.memory_budget,
            perception=self.perception,
            ids_in_notes=settings.ids_in_notes,
            judge_images=settings.judge.images,
            progress=settings.progress,
            takes_turns=settings.executor == "vla",
        )
        return ReasonerSettings(
            agent=self.settings.agent,
            seed=self.settings.seed,
            privileged=privileged,
            clock=settings.clock,
            glimpses=self.watches,
            relayed=self.relayed,
            state=str(self.out.resolve() / ".state"),
            session=session,
            arms=settings.arm_choices,
            cache=str(self.out.resolve() / "cache"),
            shared_cache=str(self.shared_replies or ""),
            planner_endpoint=self.settings.model,
            writer_endpoint=self.settings.writer,
            judge_endpoint=self.settings.judge,
        )

    def why_not_run(self, arm: str) -> str:
        """Why an arm can get no score with this agent and planner. Empty if it can."""
        if self.is_external:
            return ""
        found, session = self.reasoner(privileged=False).for_arm(arm)
        if not found.shows_pictures(session.arm_options, self.perception):
            return ""
        planner = own_planner(self.agent) or PLANNERS[self.settings.planner]
        return why_no_pictures(planner, takes_images=self.agent.takes_images)

    def arm(self, name: str) -> type[Arm]:
        """Load an arm's class. An external agent's label that names no arm gives the base."""
        choices = self.settings.arm_choices
        is_label = self.is_external and name not in plugin_names("arms")
        return Arm if is_label else load_arm(choices.spec(name), choices.folders)


def _parameters(settings: BaseModel) -> dict[str, bool | int | float | str]:
    """Convert settings to ROS parameters. These are flat, so a nested model becomes JSON."""
    values = settings.model_dump(mode="json")
    return {name: json.dumps(v) if isinstance(v, dict) else v for name, v in values.items()}
