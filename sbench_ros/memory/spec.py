"""An arm as the settings give it: a name, the class to use, and its options."""

import importlib
import re
import sys
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_serializer,
    model_validator,
)

from sbench_ros.core.document import typed
from sbench_ros.core.errors import InputError
from sbench_ros.core.file_models import FileModel, Id, spell_keys
from sbench_ros.core.name_matching import unknown
from sbench_ros.core.plugin_guard import guarded
from sbench_ros.core.plugins import load_plugin, plugin_names, plugin_title
from sbench_ros.memory.arm import Arm


class ArmSpec(FileModel):
    """`use` is an installed arm's name, or `module:Class`. A bare text stands for `use`."""

    name: Id
    use: str
    options: Annotated[dict[str, Any], BeforeValidator(typed)] = Field(default_factory=dict)
    budget: int | None = Field(default=None, ge=1)  # In tokens, in place of `memory_budget`.

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        data = spell_keys({"use": data} if isinstance(data, str) else data, cls.model_fields)
        if not isinstance(data, dict):
            return data
        use = data.get("use") or data.get("name")
        name = use.rpartition(":")[2] if isinstance(use, str) else None
        return data | {"use": use, "name": data.get("name") or name}

    @field_validator("use")
    @classmethod
    def _names_a_class(cls, use: str) -> str:
        module, colon, name = (part.strip() for part in use.rpartition(":"))
        module = module.removesuffix(".py")
        # A script may have a name that `import` could not take, such as 01-compare.py.
        is_module = all(re.fullmatch(r"[\w-]+", part) for part in module.split("."))
        if colon and not (is_module and name.isidentifier()):
            raise ValueError(
                "expected module:Class, such as my_arm:MyArm, with my_arm.py beside the "
                "settings file or in the current folder"
            )
        return module + colon + name

    @model_serializer
    def _briefly(self) -> str | dict[str, Any]:
        given = {key: value for key, value in vars(self).items() if value}
        return self.name if given == {"name": self.name, "use": self.name} else given

    @property
    def module(self) -> str:
        """The module that it names. Empty for an installed arm."""
        return self.use.rpartition(":")[0]

    @property
    def title(self) -> str:
        """Its name and origin, for error messages."""
        if self.name == self.use and self.use in plugin_names("arms"):
            return plugin_title("arms", self.use)
        return f"the arm {self.name!r} ({self.use})"


def load_arm(spec: ArmSpec, folders: tuple[str, ...] = ()) -> type[Arm]:
    """An arm's class. Its module is looked for in `folders` too. Raises `InputError`."""
    if not spec.module and spec.use not in plugin_names("arms"):
        raise InputError(f"{spec.title} is not installed")
    arm: type[Arm] = (
        _imported(spec.use, spec.title, folders) if spec.module else load_plugin("arms", spec.use)
    )
    return arm


def checked_options(arm: type[Arm], spec: ArmSpec) -> Mapping[str, Any]:
    """The options, with their defaults if the arm declares them. Raises `InputError`."""
    if arm.Options is None:
        return spec.options
    refuse_unknown_options(spec, arm.Options.model_fields)
    try:
        return vars(arm.Options.model_validate(spec.options))
    except ValidationError as error:
        causes = (": ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors())
        raise InputError(f"{spec.title}: options: {'; '.join(causes)}") from None


def refuse_unknown_options(spec: ArmSpec, valid: Mapping[str, object], advice: str = "") -> None:
    """Raise `InputError` for an option that is not among the keys of `valid`."""
    for key in (key for key in spec.options if key not in valid):
        cause = unknown("option", key, valid) if valid else f"it takes no options, so no {key!r}."
        advice = (
            " A `budget` goes beside `options`, and not in them." if key == "budget" else advice
        )
        raise InputError(f"{spec.title}: {cause}{advice}")


@cache
def _imported(use: str, title: str, folders: tuple[str, ...]) -> type:
    name, _, attribute = use.rpartition(":")
    if not folders:  # The settings are those of a run folder, which may be someone else's.
        cause = "which is imported only if you name it: give the run's settings file to --config"
        raise InputError(f"{title} is code from outside, {cause}")
    # Last, so that a stray file there cannot take the place of an installed module.
    sys.path += [folder for folder in folders if folder not in sys.path]
    try:
        module = importlib.import_module(name)
    except (Exception, SystemExit) as error:
        is_absent = isinstance(error, ModuleNotFoundError) and error.name == name.partition(".")[0]
        where = f"; it is neither installed nor in {' or '.join(folders)}" if is_absent else ""
        cause = f"{type(error).__name__}: {error}{where}"
        raise InputError(f"{title} cannot be imported: {cause}") from None
    arms = {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Arm) and value is not Arm
    }
    if attribute not in arms:
        cause = unknown("class", attribute, arms) if arms else "it has none"
        found = getattr(module, "__file__", None) or name
        raise InputError(f"{title} is not among the subclasses of Arm in {found}: {cause}")
    return guarded(arms[attribute], "arms", title)
