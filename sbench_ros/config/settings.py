"""The settings of a run: config/default.yaml, then a settings file, then flags."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from sbench_ros.agent.baselines.external import EXTERNAL, INTERACTIVE
from sbench_ros.agent.llm.endpoint import Endpoint
from sbench_ros.agent.planners.progress import VLM, ProgressSettings
from sbench_ros.agent.settings import ArmChoices
from sbench_ros.config.arm_settings import resolved_arms
from sbench_ros.config.credentials import ROLES, moved, secrets_in, with_key_variable
from sbench_ros.config.share_folder import share_folder
from sbench_ros.core.document import Document, Place, Problem, read_document, typed
from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import (
    FileModel,
    OneOrMany,
    Seed,
    Version,
    key_spelling,
    one_of,
    refusal,
    spell_keys,
)
from sbench_ros.core.name_matching import fold, unknown
from sbench_ros.core.plugins import plugin_names
from sbench_ros.episodes.named_suites import NAMES
from sbench_ros.memory.spec import ArmSpec
from sbench_ros.skills.policy_settings import PolicySettings
from sbench_ros.skills.settings import ChunkSettings, Executor, Navigation, StandOff
from sbench_ros.world.settings import PassingViews, WorldName

WITHOUT_MODEL = ("reference", "explorer", "embedding")  # The agents that call no model.
MOST_REPEATS = 100
_FLAGS = {("model", "name"): "--model", ("model", "base_url"): "--base-url"}
_FLAGS |= {("model", "api_key_env"): "--api-key-env"}
_FLAGS |= {("policy", "url"): "--policy-url", ("policy", "protocol"): "--protocol"}
_FLAGS |= {("policy", "name"): "--policy-name", ("policy", "joints"): "--policy-joints"}
# The sections whose keys a layer overrides one by one.
_SECTIONS = ("model", "policy")


def _endpoint(data: Any) -> Any:
    data = spell_keys(data, Endpoint.model_fields)
    if isinstance(data, dict) and "extra_body" in data:
        return data | {"extra_body": typed(data["extra_body"]) or {}}
    return data


def _progress(data: Any) -> Any:
    data = spell_keys(data, ProgressSettings.model_fields)
    if isinstance(data, dict) and data.get("reward"):
        choose = one_of("reward model", [VLM, *plugin_names("rewards")]).func
        return data | {"reward": choose(data["reward"])}  # type: ignore[call-arg]
    return _without_none(data) if isinstance(data, dict) else data


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if isinstance(value, dict) else value


Arms = Annotated[list[ArmSpec], Field(min_length=1, max_length=100), BeforeValidator(_split)]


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
    planner: Annotated[str, one_of("planner", ("stepwise", "plan-first", "ledger"))]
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
    progress: Annotated[ProgressSettings, BeforeValidator(_progress)] = ProgressSettings()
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
    model: Annotated[Endpoint, BeforeValidator(_endpoint)]
    writer: Annotated[Endpoint, BeforeValidator(_endpoint)]
    judge: Annotated[Endpoint, BeforeValidator(_endpoint)]
    prices: dict[str, PriceSetting] = Field(default_factory=dict)
    max_cost: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    external_wait_s: float = Field(default=60, gt=0, le=86_400)
    external_silence_s: float = Field(default=120, gt=0, le=86_400)
    _arm_folders: tuple[str, ...] = ()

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

    def with_arm_folders(self, folders: Iterable[str]) -> Self:
        """A copy that looks for arms' modules in these folders. They are never stored."""
        copy = self.model_copy()
        copy._arm_folders = tuple(dict.fromkeys(folders))
        return copy


def load_settings(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    """Merge the defaults, a settings file and flags, and validate the result.

    Flags are keyed like the file, and None where not given. Raises `InputError`.
    """
    defaults = read_document(share_folder() / "config" / "default.yaml")
    file = read_document(_find(config)) if config else Document("", {})
    if not isinstance(file.data, dict):
        raise InputError(file.describe((), "expected keys with values"))
    data = _merged(defaults.data, _without_none(file.data))
    if file.has(("model", "base_url")) and isinstance(data["model"], dict) and flags.get("model"):
        flags = {**flags, "model": moved(data["model"], flags["model"])}
    given = _without_none(flags)
    data = _merged(data, given)
    has_arms = "arms" in map(key_spelling, _without_none(file.data) | given)
    if fold(str(data["agent"])) == EXTERNAL and not has_arms:
        data["arms"] = [EXTERNAL]  # Rows must not bear the names of memories that were not run.
    model = data["model"] if isinstance(data["model"], dict) else defaults.data["model"]
    data |= {role: _role(model, data[role]) for role in ("writer", "judge")}
    data |= {role: with_key_variable(data[role]) for role in ROLES if isinstance(data[role], dict)}

    def describe(place: Place, cause: str) -> str:
        if place[0] in ("writer", "judge") and not file.has(place[:2]):
            place = ("model", *place[1:]) if len(place) > 1 else place
        if place[:2] in _FLAGS and place[1] in given.get(str(place[0]), ()):
            return f"{_FLAGS[str(place[0]), str(place[1])]}: {cause}"
        if place[0] not in _SECTIONS and place[0] in given:
            return f"--{str(place[0]).replace('_', '-')}: {cause}"
        return file.describe(place, cause)

    if unsafe := dict.fromkeys(describe(*secret) for secret in secrets_in(data)):
        raise InputError("\n".join(unsafe))
    try:
        settings = Settings.model_validate(data)
    except ValidationError as error:
        raise refusal(error, describe) from None
    try:
        defined = _defined_arms(file) if "arms" in given else []
        arms = resolved_arms(settings.arms, defined, are_labels=settings.is_external)
    except Problem as problem:
        raise InputError(describe(problem.place, str(problem))) from None

    def located(key: str, path: str) -> str:
        """Resolve a path, which in a settings file is relative to that file."""
        folder = Path() if flags.get(key) else Path(file.source).parent
        is_named = key == "episodes" and path in NAMES and not (folder / path).exists()
        return path if is_named or not path else str(folder / Path(path).expanduser())

    episodes = [located("episodes", path) for path in settings.episodes]
    robot_dir = located("robot_dir", settings.robot_dir)
    settings = settings.model_copy(
        update={"episodes": episodes, "robot_dir": robot_dir, "arms": arms}
    )
    return settings.with_arm_folders(str(f.resolve()) for f in (Path(file.source).parent, Path()))


def _defined_arms(file: Document) -> list[ArmSpec]:
    """The file's own arms, among which a flag may choose."""
    listed = [v for key, v in file.data.items() if key_spelling(key) == "arms" and v is not None]
    try:
        return TypeAdapter(Arms).validate_python(listed[0]) if listed else []
    except ValidationError as error:
        raise refusal(error, lambda place, cause: file.describe(("arms", *place), cause)) from None


def _find(config: Path) -> Path:
    """Find a settings file by its path, or by the name of a preset in config/."""
    if (config.exists() and not config.is_dir()) or len(config.parts) > 1:
        return config
    shipped = {path.stem: path for path in sorted((share_folder() / "config").glob("*.yaml"))}
    if config.stem not in shipped:
        raise InputError(f"--config: no such file, and {unknown('preset', config.stem, shipped)}")
    return shipped[config.stem]


def _role(model: Mapping[str, Any], own: Any) -> Any:
    """The model's settings, overridden by those that a role has of its own."""
    if not isinstance(own, Mapping):
        return own
    keyed = dict(model) | moved(model, {key_spelling(key): value for key, value in own.items()})
    return _merged({**model, "api_key_env": keyed["api_key_env"]}, own)


def _without_none(layer: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in layer.items() if value is not None}


def _merged(base: Mapping[str, Any], layer: Any) -> Any:
    """Override values with a layer's, key by key also within a section."""
    if not isinstance(layer, Mapping):
        return layer
    merged = dict(base)
    for key, value in layer.items():
        name = key_spelling(key) if key_spelling(key) in base else key
        is_section = name in _SECTIONS and isinstance(base.get(name), Mapping)
        merged[name] = _merged(base[name], value) if is_section else value
    return merged
