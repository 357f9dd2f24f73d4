"""The settings of a run, and what each may be."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sbench_ros.agent.baselines.external import EXTERNAL, INTERACTIVE
from sbench_ros.agent.planners.progress import ProgressSettings
from sbench_ros.agent.settings import ArmChoices
from sbench_ros.config.matrix import Endpoints
from sbench_ros.config.setting_types import (
    Arms,
    EndpointSetting,
    Models,
    Planner,
    Planners,
    ProgressSetting,
)
from sbench_ros.core.file_models import (
    FileModel,
    OneOrMany,
    Seed,
    Version,
    one_of,
)
from sbench_ros.core.plugins import plugin_names
from sbench_ros.skills.policy_settings import PolicySettings
from sbench_ros.skills.settings import ChunkSettings, Executor, Navigation, StandOff
from sbench_ros.world.settings import PassingViews, WorldName

WITHOUT_MODEL = ("reference", "explorer", "embedding")  # The agents that call no model.
MOST_REPEATS = 100


class PriceSetting(FileModel):
    """A model's prices, in US dollars for a million tokens."""

    prompt: float = Field(ge=0, allow_inf_nan=False)
    completion: float = Field(ge=0, allow_inf_nan=False)
    cached: float | None = Field(default=None, ge=0, allow_inf_nan=False)


class Settings(FileModel):
    """The validated settings of a run. config/default.yaml explains each."""

    format: Version
    episodes: Annotated[list[str], OneOrMany]
    agent: Annotated[str, one_of("agent", lambda: [*plugin_names("agents"), *INTERACTIVE])]
    arms: Arms
    planner: Planner
    # These two make a matrix. A run is one of its `cells`, so they are never stored.
    models: Models = Field(default_factory=list, exclude=True)
    planners: Planners = Field(default_factory=list, exclude=True)
    clock: Annotated[str, one_of("clock", ("lockstep", "realtime"))] = "lockstep"
    world: Annotated[WorldName, one_of("world", get_args(WorldName))]
    robot_dir: str = ""
    executor: Executor
    navigation: Navigation = "auto"
    deadline_s: float = Field(default=60, gt=0, le=3600)
    stand_off: StandOff = StandOff()
    chunks: ChunkSettings = ChunkSettings()
    policy: PolicySettings = PolicySettings()
    perception: Annotated[
        Literal["auto", "camera", "detector"], one_of("perception", ("auto", "camera", "detector"))
    ]
    done_mode: Annotated[str, one_of("done_mode", ("vlm", "oracle"))]
    progress: ProgressSetting = ProgressSettings()
    seed: Seed
    repeats: int = Field(ge=1, le=MOST_REPEATS)
    jobs: int = Field(default=1, ge=1, le=100)
    limit: int | None = Field(default=None, ge=1)
    wrist_camera: bool
    close_ups: bool = False  # As in runs that were stored without the setting.
    passing_views: Annotated[PassingViews, one_of("passing_views", ("room", "furniture"))]
    frame_budget: int = Field(ge=1, le=256)
    memory_cap: int | None = Field(default=None, ge=1)
    memory_budget: int | None = Field(default=None, ge=1)
    room_labels: bool = True
    ids_in_notes: bool = True
    bags: Annotated[str, one_of("choice of bags", ("all", "failed"))] = "all"
    cache: Annotated[str, one_of("choice of what to cache", ("all", "recordings", "none"))] = "all"
    discovery: Annotated[str, one_of("discovery", ("localhost", "subnet"))]
    model: EndpointSetting
    writer: EndpointSetting
    judge: EndpointSetting
    prices: dict[str, PriceSetting] = Field(default_factory=dict)
    max_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    external_wait_s: float = Field(default=60, gt=0, le=86_400)
    external_silence_s: float = Field(default=120, gt=0, le=86_400)
    _arm_folders: tuple[str, ...] = ()
    _endpoints: tuple[Endpoints, ...] = ()  # Of each of `models`.

    @model_validator(mode="before")
    @classmethod
    def _default_judge(cls, data: Any) -> Any:
        """Default the judge to the model, since a stored run need not name a judge."""
        return {"judge": data.get("model")} | data if isinstance(data, dict) else data

    @field_validator("navigation")
    @classmethod
    def _external_needs_realtime(cls, navigation: str, info: ValidationInfo) -> str:
        if navigation == "external" and info.data.get("clock") == "lockstep":
            raise ValueError(
                "external needs --clock realtime: an outside server steers by the wall clock,"
                " and lockstep would not wait for it"
            )
        return navigation

    @property
    def agent_plugin(self) -> str:
        """The name of the installed agent that stands for `agent`."""
        return EXTERNAL if self.agent in INTERACTIVE else self.agent

    @property
    def is_external(self) -> bool:
        """Whether the agent decides outside the reasoner, and keeps its own memory."""
        return self.agent_plugin == EXTERNAL

    @property
    def arm_names(self) -> list[str]:
        return [spec.name for spec in self.arms]

    @property
    def arm_choices(self) -> ArmChoices:
        return ArmChoices(specs=self.arms, folders=self._arm_folders)

    @property
    def endpoints(self) -> tuple[Endpoints, ...]:
        """Those of each of a matrix's models."""
        return self._endpoints

    @property
    def is_matrix(self) -> bool:
        return bool(self.models or self.planners)

    @property
    def cells(self) -> list[Self]:
        """The settings of one run for each model and planner."""
        single = self.with_endpoints(()).model_copy(update={"models": [], "planners": []})
        return [
            single.model_copy(update={**endpoints, "planner": planner})
            for endpoints in self._endpoints or [{}]
            for planner in dict.fromkeys(self.planners or [self.planner])
        ]

    def with_endpoints(self, endpoints: Iterable[Endpoints]) -> Self:
        """A copy whose cells have these models."""
        copy = self.model_copy()
        copy._endpoints = tuple(endpoints)
        return copy

    def with_arm_folders(self, folders: Iterable[str]) -> Self:
        """A copy that looks for arms' modules in these folders. They are never stored."""
        copy = self.model_copy()
        copy._arm_folders = tuple(dict.fromkeys(folders))
        return copy
