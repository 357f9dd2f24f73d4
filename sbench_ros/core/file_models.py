"""Building blocks for typed models of files that people write, with errors meant for them."""

import re
import unicodedata
from collections.abc import Callable, Collection
from itertools import dropwhile
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from sbench_ros.core.document import Document, Place
from sbench_ros.core.errors import InputError
from sbench_ros.core.name_matching import fold, unknown, without_invisible
from sbench_ros.core.quoting import HIDDEN, may_hold_secret, quoted

MOST_NAME = 64
MOST_TEXT = 2000
_MOST_REPORTED = 10
_MOST_EXPLAINED = 1000
_JOINERS = "\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"
_NUMBER = re.compile(r"[-+]?[\d.,_ ]{1,12}(?:e[-+]?\d+|%)?|nan|inf")
_ABOUT_NUMBERS = ("int_", "float_", "finite_", "greater_", "less_", "bool_")

ModelT = TypeVar("ModelT", bound=BaseModel)


def key_spelling(key: str) -> str:
    return fold(without_invisible(key)).replace(" ", "_").replace("-", "_")


def spell_keys(data: Any, valid: Collection[str]) -> Any:
    """Accept keys in any letter case, and refuse unknown ones."""
    if not isinstance(data, dict):
        return data
    spelled = {}
    for key, value in data.items():
        name = key_spelling(key)
        if name not in valid or name in spelled:
            cause = "given twice" if name in spelled else unknown("key", key, valid)
            if ":" in key and key_spelling(key.partition(":")[0]) in valid:
                cause = f"{key.partition(':')[0]!r} needs a space after its colon"
            raise PydanticCustomError("key", "{cause}", {"cause": cause, "key": key})
        spelled[name] = value
    return spelled


class FileModel(BaseModel):
    """A mapping in a file. A key with no value counts as left out."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in spell_keys(data, cls.model_fields).items() if v is not None}


def _name(value: str) -> str:
    name = fold(without_invisible(value))
    if not name or not name.isprintable():
        raise ValueError("a name needs at least one character, and only ones that print")
    return name


def _kind(value: str) -> str:
    """Refuse punctuation in a kind, which stands in prompts among other words."""
    if any(mark in value for mark in ",():"):
        raise ValueError("a kind is a few words, without commas, colons or brackets")
    return value


def _text(value: str) -> str:
    if not value.strip() or any(unicodedata.category(c) == "Cc" for c in "".join(value.split())):
        raise ValueError("needs some words, and no control characters")
    return unicodedata.normalize("NFC", value.strip())


def _is_mark(character: str) -> bool:
    """Whether a character is part of the letter before it, like a Hindi or Thai vowel sign."""
    return unicodedata.category(character).startswith("M") or character in _JOINERS


def _id(value: str) -> str:
    """Check that an id can name a folder of the run."""
    value = unicodedata.normalize("NFC", value.strip())
    kept = "".join(c if c.isalnum() or c in "-_. " or _is_mark(c) else "-" for c in value)
    if kept != value or value[:1] in ("", ".") or _is_mark(value[0]):
        mended = "".join(dropwhile(_is_mark, kept)).strip(".- ") or "a"
        nearest = "" if may_hold_secret(value) else f"; the nearest is {mended!r}"
        raise ValueError(
            f"{quoted(value)} cannot be an id: an id is a name and not a path, made of letters, "
            f"digits, '-', '_', '.' and spaces, with no '.' first{nearest}"
        )
    if len(value.encode()) > 3 * MOST_NAME:
        raise ValueError(f"longer than the limit of {3 * MOST_NAME} bytes")
    return value


def _version(value: Any) -> Any:
    if isinstance(value, list | dict):
        raise ValueError(f"this release reads format 1, not {_kind_of(value)}")
    if str(value).strip() not in ("1", "1.0"):
        raise ValueError(f"this release reads format 1, not {value!r}")
    return 1


def one_of(what: str, valid: Collection[str] | Callable[[], Collection[str]]) -> BeforeValidator:
    """Accept any spelling of a valid value, and answer another with the nearest."""

    def choose(value: Any) -> Any:
        if not isinstance(value, str):
            raise ValueError(f"expected one {what}, as text")
        options = valid() if callable(valid) else valid
        spellings = {fold(option.replace("-", " ")): option for option in options}
        if found := spellings.get(fold(value.replace("-", " "))):
            return found
        raise ValueError(unknown(what, value if may_hold_secret(value) else fold(value), options))

    return BeforeValidator(choose)


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


Name = Annotated[str, Field(max_length=MOST_NAME), AfterValidator(_name)]
Kind = Annotated[Name, AfterValidator(_kind)]
Reference = Annotated[str, Field(max_length=2 * MOST_NAME), AfterValidator(_name)]
Text = Annotated[str, Field(max_length=MOST_TEXT), AfterValidator(_text)]
Id = Annotated[str, Field(max_length=MOST_NAME), AfterValidator(_id)]
Version = Annotated[int, BeforeValidator(_version)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
OneOrMany = BeforeValidator(_listed)


def parse(model: type[ModelT], document: Document) -> ModelT:
    """Check a document against a model, or raise `InputError` with what is wrong."""
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        raise refusal(error, document.describe) from None


def refusal(error: ValidationError, describe: Callable[[Place, str], str]) -> InputError:
    errors = error.errors(include_url=False)
    lines = list(dict.fromkeys(describe(*explain(each)) for each in errors[:_MOST_EXPLAINED]))
    rest = len(lines[_MOST_REPORTED:]) + len(errors[_MOST_EXPLAINED:])
    more = [f"and {rest} more"] if rest else []
    return InputError("\n".join(lines[:_MOST_REPORTED] + more))


def _kind_of(value: Any) -> str:
    if isinstance(value, dict):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    return "nothing" if value is None else "text" if isinstance(value, str) else "another value"


def _without_secret(cause: str, found: Any) -> str:
    """Hide a value that may be a secret, where a validator's message repeats it."""
    if not (isinstance(found, str) and may_hold_secret(found)):
        return cause
    return cause.replace(repr(found), HIDDEN).replace(repr(found.strip()), HIDDEN)


def explain(details: ErrorDetails) -> tuple[Place, str]:
    """The place and cause of an error. Only numbers are repeated: text may be a password."""
    place = tuple(part for part in details["loc"] if part != "[key]")
    context, found = details.get("ctx", {}), details["input"]
    shown = _kind_of(found)
    is_scalar = isinstance(found, str | int | float)
    if is_scalar and details["type"].startswith(_ABOUT_NUMBERS) and _NUMBER.fullmatch(str(found)):
        shown = repr(found)
    match details["type"]:
        case "key":
            return (*place, context["key"]), context["cause"]
        case "value_error":
            return place, _without_secret(str(context["error"]), found)
        case "missing":
            return place, "this key is required"
        case "too_long" | "string_too_long":
            unit = "characters" if isinstance(found, str) else "entries"
            return place, f"{len(found)} {unit}; the limit is {context['max_length']}"
        case "too_short":
            return place, "needs at least one entry"
        case "model_type" | "dict_type":
            return place, f"expected keys with values, but found {shown}"
        case "list_type":
            return place, f"expected a list, but found {shown}"
        case "string_pattern_mismatch":
            return place, f"should match the pattern {context['pattern']}"
        case "string_type" if isinstance(found, dict):
            return place, "expected text; put it in quotes if it has a colon"
    return place, f"{details['msg'].replace('Input should', 'should', 1)}, but is {shown}"
