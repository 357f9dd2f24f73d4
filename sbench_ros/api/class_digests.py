"""Digests of a class's code and constants, to tell whether two processes have the same class."""

import dis
import hashlib
import inspect
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import is_dataclass
from types import CodeType, FunctionType

from pydantic import BaseModel

# By qualified name. Empty for a value that cannot be compared, such as an open connection.
Digests = dict[str, str]

_SCALARS = (bool, int, float, str, bytes, type(None))


def digests_of(cls: type) -> Digests:
    """Digest the members of a class and its bases, and the globals that its methods name."""
    found: Digests = {}

    def add(name: str, value: object) -> None:
        if name in found:
            return
        value = value.fget if isinstance(value, property) else value
        value = value.__func__ if isinstance(value, classmethod | staticmethod) else value
        text = _text(value)
        found[name] = text and hashlib.sha256(text.encode(errors="replace")).hexdigest()
        if isinstance(value, FunctionType) and value.__module__ in modules:
            for used in value.__globals__.keys() & {*_globals_read(value.__code__)}:
                if not used.startswith("__"):
                    add(used, value.__globals__[used])

    bases = [base for base in cls.__mro__ if not base.__module__.startswith("sbench_ros.")]
    bases = [base for base in bases if base.__module__ not in ("abc", "builtins", "typing")]
    modules = {base.__module__ for base in bases}
    for base in bases:
        for name, value in sorted(vars(base).items()):
            if inspect.isfunction(value) or not name.startswith("__"):
                add(f"{base.__name__}.{name}", value)
    return found


def differences(one: Digests, other: Digests) -> list[str]:
    """The names that only one of them has, or that can be compared and differ."""
    pairs = ((name, one.get(name), other.get(name)) for name in sorted(one | other))
    return [name for name, a, b in pairs if a != b and "" not in (a, b)]


def _globals_read(code: CodeType) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_read(constant)


def _text(value: object) -> str:
    """A text that is equal in every process for equal values. Empty if there is none."""
    if isinstance(value, FunctionType):
        defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
        return _text(value.__code__) + _text(defaults)
    if isinstance(value, CodeType):
        return f"{value.co_code.hex()}{value.co_names}{_text(value.co_consts)}"
    if isinstance(value, type) and issubclass(value, BaseModel):
        return _text({name: field.default for name, field in value.model_fields.items()})
    if isinstance(value, Namespace) or (is_dataclass(value) and not isinstance(value, type)):
        return _text(getattr(value, "__dict__", None))
    if isinstance(value, dict):
        return _text(set(map(_text, value.items())))
    if isinstance(value, tuple | list):
        return f"({','.join(map(_text, value))})"
    if isinstance(value, set | frozenset):
        return f"{{{','.join(sorted(map(_text, value)))}}}"
    return repr(value) if isinstance(value, _SCALARS) else ""
