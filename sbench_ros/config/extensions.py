"""Checks the arms, agent and reward model from other packages, and tells their versions."""

import inspect
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any

from sbench_ros.agent.llm.schema_filler import SchemaFiller
from sbench_ros.agent.planners.progress import VLM
from sbench_ros.agent.settings import SessionSettings
from sbench_ros.agent.trial_requests import try_arm
from sbench_ros.config.settings import WITHOUT_MODEL, Settings
from sbench_ros.config.sources import hash_files
from sbench_ros.core.errors import InputError
from sbench_ros.core.model import ModelError
from sbench_ros.core.plugins import (
    Group,
    is_foreign,
    load_plugin,
    plugin_entry,
    plugin_names,
    plugin_title,
)
from sbench_ros.memory.arm import Arm
from sbench_ros.memory.spec import ArmSpec, checked_options, load_arm, refuse_unknown_options

_METHODS = {"agents": ("check", "model"), "rewards": ("progress",)}
# Code, prompts and settings. Weights would take too long to read.
_SOURCES = (".py", ".j2", ".jinja", ".txt", ".md", ".yaml", ".yml", ".toml")


def check_extensions(settings: Settings) -> dict[str, str]:
    """Check the run's extensions, and return versions by `group/name`. Raises `InputError`."""
    versions = {}
    for group, name in _used(settings):
        entry = plugin_entry(group, name)
        if not is_foreign(entry):
            continue
        if (group, name) == ("rewards", VLM):
            raise InputError(f"{plugin_title(group, name)} has the name of the judge's estimate")
        if fault := _fault(group, load_plugin(group, name)):
            raise InputError(f"{plugin_title(group, name)} {fault}")
        versions[f"{group}/{name}"] = _version(entry)
    if not settings.is_external:
        folders = settings.arm_choices.folders
        for spec in settings.arms:
            if settings.agent in WITHOUT_MODEL and getattr(
                load_arm(spec, folders), "needs_model", False
            ):
                raise InputError(f"{spec.title} needs a model; add --agent openai and --model")
            if version := check_arm(spec, folders):
                versions[f"arms/{spec.name}"] = version
    return versions


def check_arm(spec: ArmSpec, folders: tuple[str, ...]) -> str:
    """Check an arm and its options. Returns the version of its code, unless that is all ours."""
    arm = load_arm(spec, folders)
    if fault := _fault("arms", arm):
        raise InputError(f"{spec.title} {fault}")
    try:
        library = _prepared(arm, spec)
        if spec.options and arm.Options is None:
            _refuse_unread_options(arm, spec)
    except ModelError as error:
        raise InputError(str(error)) from None
    if spec.module:
        return f"sha256:{_source_hash(spec.module, folders)} {library}".strip()
    entry = plugin_entry("arms", spec.use)
    return f"{_version(entry)} {library}".strip() if is_foreign(entry) else library


def _prepared(arm: type[Arm], spec: ArmSpec) -> str:
    options = checked_options(arm, spec)
    try:
        return arm.prepare(options) or ""
    except Exception as error:  # The arm may be anyone's.
        raise InputError(f"{spec.title} cannot be run: {error}") from None


class _WatchedOptions(Mapping[str, Any]):
    """Options that note which names are asked for."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given, self.asked = given, dict[str, None]()

    def __getitem__(self, name: str) -> Any:
        self.asked[name] = None
        return self._given[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._given)

    def __len__(self) -> int:
        return len(self._given)


def _refuse_unread_options(arm: type[Arm], spec: ArmSpec) -> None:
    """A misspelt option would give the default's score under another name."""
    options = _WatchedOptions(spec.options)
    advice = " If it is read only later, declare the arm's `Options`."
    try:
        try_arm(arm, SessionSettings(arm_options=options), SchemaFiller(), takes_images=True)
    except ModelError as error:
        if isinstance(error.__cause__, KeyError) and options.asked.keys() - spec.options.keys():
            refuse_unknown_options(spec, options.asked, advice)
        raise
    refuse_unknown_options(spec, options.asked, advice)


def _version(entry: EntryPoint) -> str:
    release = f"{entry.dist.name} {entry.dist.version} " if entry.dist else ""
    return f"{release}sha256:{_source_hash(entry.module)}"


def _used(settings: Settings) -> Iterator[tuple[Group, str]]:
    yield "agents", settings.agent_plugin
    if not settings.is_external and settings.progress.reward in plugin_names("rewards"):
        yield "rewards", settings.progress.reward


def _fault(group: Group, plugin: Any) -> str:
    if group == "arms" and not issubclass(plugin, Arm):
        return "must be a subclass of sbench_ros.memory.Arm"
    lacking = [name for name in _METHODS.get(group, ()) if not hasattr(plugin, name)]
    if inspect.isabstract(plugin):
        lacking += sorted(plugin.__abstractmethods__)
    if group == "arms" and not plugin.selects and inspect.unwrap(plugin.read) is Arm.read:
        lacking.append("recall or read")
    return f"lacks these methods: {', '.join(lacking)}" if lacking else ""


def _source_hash(module: str, folders: Sequence[str] = ()) -> str:
    """Hash a module's top-level package, since an editable install keeps its version.

    Modules that have been imported from one of `folders` count too.
    """
    top = sys.modules[module.partition(".")[0]]
    files = {top.__name__: Path(top.__file__)} if top.__file__ else {}
    for folder in map(Path, getattr(top, "__path__", ())):
        sources = (path for path in folder.rglob("*") if path.suffix in _SOURCES)
        files |= {str(path.relative_to(folder)): path for path in sources}
    for name, other in list(sys.modules.items()):
        relative = name.replace(".", "/")
        own = (Path(f, relative + end) for f in folders for end in (".py", "/__init__.py"))
        found = next((path for path in own if str(path) == getattr(other, "__file__", "")), None)
        if found and not name.startswith("sbench_ros"):
            files[name] = found
    return hash_files({name: path for name, path in files.items() if path.is_file()})
