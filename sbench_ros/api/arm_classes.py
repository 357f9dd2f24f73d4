"""Turns the arm classes given to `run` into `module:Class`, which other processes can import."""

import ast
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from sbench_ros.api.class_digests import Digests, differences, digests_of
from sbench_ros.core.errors import InputError
from sbench_ros.core.plugins import plugin_entry, plugin_names
from sbench_ros.memory.arm import Arm
from sbench_ros.memory.spec import ArmSpec, load_arm

ArmArgument = str | type[Arm] | Mapping[str, Any]

GUARD = 'if __name__ == "__main__":'
_SCRIPTS = ("__main__", "__mp_main__")  # The second is a script in a worker of multiprocessing.
_WHY = "The agent runs in a process of its own, which imports the class from its file."


class ArmClass(BaseModel):
    """A class as the caller has it, and the folder from which its module can be imported."""

    module: str
    name: str
    file: Path
    folder: str
    digests: Digests


def arm_settings(
    arms: ArmArgument | Iterable[ArmArgument] | None,
) -> tuple[object, list[ArmClass]]:
    """The setting `arms` with text in place of each class, and those classes."""
    if arms is None or isinstance(arms, str):
        return arms, []
    classes: list[ArmClass] = []

    def named(use: object) -> object:
        if use is None or isinstance(use, str):
            return use
        if not (isinstance(use, type) and issubclass(use, Arm)):
            cause = "expected a name or a subclass of sbench_ros.memory.Arm"
            advice = '; to give options, write {"use": MyArm, "options": {...}}'
            raise InputError(f"arms: {cause}, and not {use!r:.60}{advice}")
        if installed := _installed_name(use):
            return installed
        classes.append(found := _located(use))
        return f"{found.module}:{found.name}"

    entries = arms if isinstance(arms, Iterable) and not isinstance(arms, Mapping) else [arms]
    return [
        {**entry, "use": named(entry.get("use"))} if isinstance(entry, Mapping) else named(entry)
        for entry in entries
    ], classes


def _installed_name(arm: type[Arm]) -> str:
    target = f"{arm.__module__}:{arm.__qualname__}"
    return next((n for n in plugin_names("arms") if plugin_entry("arms", n).value == target), "")


def _located(arm: type[Arm]) -> ArmClass:
    """Find a class's file. Raises `InputError` if another process could not import it."""
    name, module = arm.__name__, sys.modules.get(arm.__module__)
    if "<locals>" in arm.__qualname__:
        advice = "Move it to the top level of a module, and pass what varies as its options."
        raise InputError(f"arms: {name} is defined inside a function. {_WHY} {advice}")
    file = Path(getattr(module, "__file__", None) or "").absolute()
    if module is None or file.suffix != ".py" or not file.is_file():
        raise InputError(
            f"arms: {name} is defined in a notebook or at a prompt, and not in a .py file. {_WHY} "
            "Save it as my_arm.py (in a notebook, begin its cell with %%writefile my_arm.py), "
            f"and pass arms=['my_arm:{name}']."
        )
    if name not in vars(module):
        raise InputError(f"arms: {name} is not at the top level of {file}. {_WHY} Move it there.")
    if module.__name__ in _SCRIPTS:
        _require_guard(name, file, vars(module))
    # A script has a spec only if it was started with `python -m`.
    import_name = module.__spec__.name if module.__spec__ else file.stem
    if "." in file.stem or import_name in _SCRIPTS:
        raise InputError(f"arms: {name}: no module can be named as {file} is. {_WHY} Rename it.")
    folder = file.parents[import_name.count(".") + (file.stem == "__init__")]
    return ArmClass(
        module=import_name, name=name, file=file, folder=str(folder), digests=digests_of(arm)
    )


def _require_guard(name: str, script: Path, namespace: Mapping[str, Any]) -> None:
    """Refuse a script whose import would come to this call again, before it does its work twice."""
    lines = [
        line
        for frame, line in traceback.walk_stack(inspect.currentframe())
        if frame.f_globals is namespace and frame.f_code.co_name == "<module>"
    ]
    try:
        statements = ast.parse(script.read_bytes()).body
    except SyntaxError as error:
        raise InputError(f"arms: {name} cannot be imported from {script}: {error}") from None
    for statement in statements:
        if lines and statement.lineno <= lines[-1] <= (statement.end_lineno or 0):
            names = (node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
            if "__name__" not in names:
                raise InputError(
                    f"{script}:{lines[-1]}: {_WHY} That would run this line again. "
                    f"Put it under `{GUARD}`, or move {name} to a module of its own."
                )


def require_same_class(arm: ArmClass, folders: Sequence[str]) -> None:
    """In the runner: raise `InputError` unless importing gives the class that the caller has."""
    use = f"{arm.module}:{arm.name}"
    sys.path += [folder for folder in folders if folder not in sys.path]
    top = arm.module.partition(".")[0]
    found = importlib.util.find_spec(top)
    if found and found.origin and not Path(found.origin).is_relative_to(Path(arm.folder, top)):
        other = Path(found.origin)
        if not (other.exists() and other.samefile(arm.file)):
            cause = f"`import {top}` gives {other} there, and not {arm.file}"
            raise InputError(f"arms: {arm.name}: {_WHY} But {cause}. Rename your file.")
    load_arm(ArmSpec.model_validate(use), tuple(folders))
    if changed := differences(arm.digests, digests_of(vars(sys.modules[arm.module])[arm.name])):
        raise InputError(
            f"arms: {arm.name} differs from what {arm.file} gives, in {', '.join(changed)}. {_WHY} "
            "If the file was edited, reload the module. If the program changes a value, pass that "
            f"as an option. To run the file as it is now, pass {use!r} in place of the class."
        )
