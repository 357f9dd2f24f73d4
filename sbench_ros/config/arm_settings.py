"""The `arms` of a settings file and of `--arms`, resolved against the arms that are installed."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from sbench_ros.core.document import Problem
from sbench_ros.core.file_models import one_of
from sbench_ros.core.name_matching import fold
from sbench_ros.core.plugins import plugin_names
from sbench_ros.memory.spec import ArmSpec

_PARTIAL_CEILING = "textlog-oracle"

_installed: Any = one_of("arm", partial(plugin_names, "arms")).func


def resolved_arms(
    specs: Sequence[ArmSpec], defined: Sequence[ArmSpec], *, are_labels: bool
) -> list[ArmSpec]:
    """Spell each installed arm as it is registered, and drop repeats. Raises `Problem`.

    A bare name may be that of an arm in `defined`. To an external agent any name is a label.
    """
    arms: dict[str, ArmSpec] = {}
    for index, given in enumerate(specs):
        is_bare = given == ArmSpec.model_validate(given.use)
        named = (spec for spec in defined if is_bare and fold(spec.name) == fold(given.use))
        try:
            spec = _spelled(next(named, given), defined, is_label=are_labels)
            if arms.setdefault(fold(spec.name), spec) != spec:
                raise ValueError(
                    f"two arms are called {spec.name!r}; give each a `name` of its own"
                )
        except ValueError as error:
            raise Problem(("arms", index), str(error)) from None
    return list(arms.values())


def _spelled(spec: ArmSpec, defined: Sequence[ArmSpec], *, is_label: bool) -> ArmSpec:
    if is_label and (spec.module or spec.options or spec.budget):
        raise ValueError("an external agent keeps its own memory, so an arm is only a name")
    if not spec.module:
        try:
            use = _installed(spec.use)
        except ValueError as error:
            if is_label:
                return spec
            own = "".join(f" Defined: {s.name}." for s in defined if s.name != s.use)
            raise ValueError(
                f"{error}{own} A class of your own is named as module:Class."
            ) from None
        spec = spec.model_copy(
            update={"use": use, "name": use if spec.name == spec.use else spec.name}
        )
    if fold(spec.name) in plugin_names("arms") and fold(spec.name) != spec.use:
        raise ValueError(f"{spec.name!r} is the name of an installed arm; choose another `name`")
    if spec.name.startswith(_PARTIAL_CEILING) != (spec.use == _PARTIAL_CEILING):
        raise ValueError(
            f"the name of {_PARTIAL_CEILING}, and of no other arm, must begin with that"
        )
    return spec
