"""What a run will do, worked out and checked before anything starts."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from sbench_ros.agent.baselines.external import EXTERNAL
from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.planners.registry import PLANNERS, why_no_pictures
from sbench_ros.agent.settings import Agent, ReasonerSettings, SessionSettings, own_planner
from sbench_ros.config.extensions import check_extensions
from sbench_ros.config.servers import has_judge, servers_of
from sbench_ros.config.settings import Settings
from sbench_ros.config.share_folder import share_folder
from sbench_ros.config.sources import source_hashes
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError
from sbench_ros.core.perception import Perception
from sbench_ros.core.plugins import load_plugin, plugin_names, plugin_title
from sbench_ros.core.templates import prompts_hash
from sbench_ros.episodes.named_suites import NAMES, named_folder
from sbench_ros.episodes.subset import Subset, choose_subset
from sbench_ros.episodes.suite import load_suite
from sbench_ros.episodes.unit import Price, Timeouts, Unit
from sbench_ros.memory.arm import Arm
from sbench_ros.skills.settings import SkillSettings
from sbench_ros.storage.identity import default_folder
from sbench_ros.storage.manifest import Manifest, installed_versions
from sbench_ros.world.backends.molmospaces import check_install
from sbench_ros.world.settings import WorldSettings

_PATIENCE_S = 120


@dataclass(frozen=True)
class Job:
    """One context, and the queries that start from it."""

    context: Unit
    queries: tuple[Unit, ...]
    why_not_run: str = ""  # If its arm can get no score in this run.


@dataclass(frozen=True)
class Process:
    """A row of the node table, which both `sbench run` and the launch file start."""

    executable: str
    parameters: dict[str, bool | int | float | str]


class Plan:
    """Building one raises `InputError` if an episode is wrong.

    `server_moved` is the user's word that a server at a new address is the one that it was.
    """

    def __init__(self, settings: Settings, out: Path | None, *, server_moved: bool = False) -> None:
        self.settings = settings
        self.server_moved = server_moved
        self.extensions = check_extensions(settings)
        self.is_external = settings.agent == EXTERNAL
        paths = [Path(path) for path in settings.episodes] or [share_folder() / "examples"]
        if settings.world == "molmospaces":
            check_install()
        with ExitStack() as stack:
            found = [_find_suite(path, stack) for path in paths]
            suite = load_suite(found, settings.world)
        self.episodes = choose_subset(suite, settings.limit)
        is_whole = len(self.episodes) == len(suite)
        self.subset = None if is_whole else Subset(len(self.episodes), len(suite))
        name = paths[0].resolve().stem if settings.episodes else "demo"
        self.out = out or default_folder(name, self.manifest, server_moved=server_moved)
        if self.perception == "camera" and any(s.meta.text_only for s in self.episodes):
            cause = "has stand-in shapes, which no camera can tell apart; use --perception detector"
            raise InputError(f"{paths[0]} {cause}")

    @property
    def manifest(self) -> Manifest:
        """The run.json that a new folder would get, but for its command."""
        # A policy's trial call completes the settings after the rest has been hashed.
        return self._hashed.model_copy(update={"settings": self.settings})

    @cached_property
    def _hashed(self) -> Manifest:
        suite = [[s.digest, [query.budget for query in s.queries]] for s in self.episodes]
        return Manifest(
            format=2,
            command="",
            suite_hash=hashlib.sha256(json.dumps(suite).encode()).hexdigest(),
            prompts_hash=self.prompts_hash,
            settings=self.settings,
            versions=installed_versions() | self.extensions,
            sources=source_hashes(self.settings, self.episodes),
            servers=servers_of(self.settings),
            subset=self.subset,
        )

    @property
    def prompts_hash(self) -> str:
        """Of the templates that this run can use."""
        settings = self.settings
        parts = [*settings.arms, settings.planner, settings.agent]
        parts += ["judge"] if self.watches else []
        return prompts_hash(*parts, "extras")

    @property
    def watches(self) -> bool:
        """Whether the planner judges its skills."""
        return has_judge(self.settings)

    @cached_property
    def agent(self) -> Agent:
        try:
            agent = self.reasoner(privileged=False).build_agent()
        except ModelError as error:
            raise InputError(str(error)) from None
        title = plugin_title("agents", self.settings.agent)
        if not isinstance(getattr(agent, "takes_images", None), bool):
            raise InputError(f"{title} needs an attribute takes_images, True or False")
        if not isinstance(getattr(agent, "identity", 0), str | None):
            raise InputError(f"{title} needs an attribute identity, a string or None")
        return agent

    @property
    def endpoints(self) -> dict[str, Endpoint]:
        """By role."""
        settings = self.settings
        return {"planner": settings.model, "writer": settings.writer, "judge": settings.judge}

    @cached_property
    def prices(self) -> dict[str, Price] | None:
        """Of the roles whose model has one. None if the agent's replies are free."""
        if self.agent.identity is None:
            return None
        found = {role: self.settings.prices.get(e.name) for role, e in self.endpoints.items()}
        return {role: Price(**vars(price)) for role, price in found.items() if price}

    @property
    def perception(self) -> Perception:
        if self.settings.perception != "auto":
            return self.settings.perception
        return "camera" if self.agent.takes_images and not self.is_external else "detector"

    @property
    def patience_s(self) -> float:
        """How long a sound graph can be silent: one model call, with all its retries."""
        is_served = self.settings.executor == "vla"
        return self._agent_patience_s + is_served * self.settings.policy.longest_call_s

    @property
    def _agent_patience_s(self) -> float:
        if self.is_external:
            return _PATIENCE_S + self.settings.external_wait_s + self.settings.external_silence_s
        if self.agent.identity is None:
            return _PATIENCE_S
        return _PATIENCE_S + max(endpoint.longest_call_s for endpoint in self.endpoints.values())

    @cached_property
    def jobs(self) -> list[Job]:
        """Privileged arms last, for one restart. Arms of an episode adjoin, to share its frames."""
        return sorted(self._jobs(), key=lambda job: job.context.privileged)

    @property
    def world(self) -> WorldSettings:
        return WorldSettings(
            world=self.settings.world,
            robot_dir=self.settings.robot_dir,
            perception=self.perception,
            wrist_camera=self.settings.wrist_camera and self.agent.takes_images,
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
        reasoner = Process("reasoner", _parameters(self.reasoner(privileged=privileged)))
        return [
            Process("world", _parameters(self.world) | _parameters(self.skills)),
            *(() if self.is_external else (reasoner,)),
            Process("harness", {}),
        ]

    def reasoner(self, *, privileged: bool) -> ReasonerSettings:
        settings = self.settings
        session = SessionSettings(
            planner=settings.planner,
            done_mode=settings.done_mode,
            frame_budget=settings.frame_budget,
            memory_cap=settings.memory_cap,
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
            state=str(self.out.resolve() / ".state"),
            session=session,
            cache=str(self.out.resolve() / "cache"),
            planner_endpoint=self.settings.model,
            writer_endpoint=self.settings.writer,
            judge_endpoint=self.settings.judge,
        )

    def why_not_run(self, arm: str) -> str:
        """Why an arm can get no score with this agent and planner. Empty if it can."""
        if self.is_external or not self._arm(arm).needs_images:
            return ""
        planner = own_planner(self.agent) or PLANNERS[self.settings.planner]
        return why_no_pictures(planner, takes_images=self.agent.takes_images)

    def _arm(self, name: str) -> type[Arm]:
        """An external agent's label stands for no arm, unless one has its name."""
        is_label = self.is_external and name not in plugin_names("arms")
        arm: type[Arm] = Arm if is_label else load_plugin("arms", name)
        return arm

    def _jobs(self) -> Iterator[Job]:
        settings = self.settings
        patience = Timeouts(
            to_appear_s=settings.external_wait_s, to_act_s=settings.external_silence_s
        )
        for episode in self.episodes:
            for repeat in range(self.settings.repeats):
                for arm in self.settings.arms:
                    unit = Unit(
                        meta=episode.meta,
                        arm=arm,
                        repeat=repeat,
                        perception=self.perception,
                        privileged=self._arm(arm).privileged or settings.done_mode == "oracle",
                        prices=self.prices,
                        external=patience if self.is_external else None,
                        scene_spec=episode.scene_spec,
                    )
                    queries = (
                        unit.model_copy(update={"query": query}) for query in episode.queries
                    )
                    context = unit.model_copy(update={"context": episode.context})
                    yield Job(context, tuple(queries), self.why_not_run(arm))


def _find_suite(path: Path, stack: ExitStack) -> Path:
    """A name means a named suite, unless a folder of that name is here."""
    if str(path) not in NAMES or path.exists():
        return path
    is_demo = str(path) == "demo"
    return share_folder() / "examples" if is_demo else stack.enter_context(named_folder(str(path)))


def _parameters(settings: BaseModel) -> dict[str, bool | int | float | str]:
    """ROS parameters are flat, so a nested model goes as JSON text."""
    values = settings.model_dump(mode="json")
    return {name: json.dumps(v) if isinstance(v, dict) else v for name, v in values.items()}
