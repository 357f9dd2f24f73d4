"""Building blocks for typed models of files that people write, with errors meant for them."""

import unicodedata
from collections.abc import Callable, Collection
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

from sbench_ros.contract._document import Document, Place
from sbench_ros.contract._errors import InputError
from sbench_ros.contract._names import fold, unknown

MOST_NAME = 64
MOST_TEXT = 2000
_MOST_REPORTED = 10

Model = TypeVar("Model", bound=BaseModel)


def key_spelling(key: str) -> str:
    return fold(key).replace(" ", "_").replace("-", "_")


def spell_keys(data: Any, valid: Collection[str]) -> Any:
    """Accept keys in any letter case, and refuse unknown ones."""
    if not isinstance(data, dict):
        return data
    spelled = {}
    for key, value in data.items():
        name = key_spelling(key)
        if name not in valid or name in spelled:
            cause = "given twice" if name in spelled else unknown("key", key, valid)
            raise PydanticCustomError("key", "{cause}", {"cause": cause, "key": key})
        spelled[name] = value
    return spelled


class Form(BaseModel):
    """A mapping in a file. A key with no value counts as left out."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _spell_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in spell_keys(data, cls.model_fields).items() if v is not None}


def _name(value: str) -> str:
    name = fold(value)
    if not name or not name.isprintable():
        raise ValueError("a name needs at least one character, and only ones that print")
    return name


def _kind(value: str) -> str:
    """A kind stands in prompts among other words."""
    if any(mark in value for mark in ",():"):
        raise ValueError("a kind is a few words, without commas, colons or brackets")
    return value


def _text(value: str) -> str:
    if not value.strip() or any(unicodedata.category(c) == "Cc" for c in "".join(value.split())):
        raise ValueError("needs some words, and no control characters")
    return unicodedata.normalize("NFC", value.strip())


def _id(value: str) -> str:
    """An id names a folder of the run."""
    value = unicodedata.normalize("NFC", value.strip())
    mended = "".join(c if c.isalnum() or c in "-_. " else "-" for c in value).strip(".- ")
    if value[:1] in ("", ".") or not all(c.isalnum() or c in "-_. " for c in value):
        raise ValueError(
            f"{value!r} cannot be an id: an id is a name and not a path, made of letters, digits, "
            f"'-', '_', '.' and spaces, with no '.' first; the nearest is {mended or 'a'!r}"
        )
    if len(value.encode()) > 3 * MOST_NAME:
        raise ValueError(f"longer than the limit of {3 * MOST_NAME} bytes")
    return value


def _version(value: Any) -> Any:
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
        raise ValueError(unknown(what, fold(value)[: 2 * MOST_NAME], options))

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


def parse(model: type[Model], document: Document) -> Model:
    """Check a document against a model, or raise `InputError` with what is wrong."""
    try:
        return model.model_validate(document.data)
    except ValidationError as error:
        raise refusal(error, document.describe) from None


def refusal(error: ValidationError, describe: Callable[[Place, str], str]) -> InputError:
    lines = list(dict.fromkeys(describe(*_explain(details)) for details in error.errors()))
    more = [f"and {len(lines) - _MOST_REPORTED} more"] if len(lines) > _MOST_REPORTED else []
    return InputError("\n".join(lines[:_MOST_REPORTED] + more))


def _explain(details: ErrorDetails) -> tuple[Place, str]:
    place = tuple(part for part in details["loc"] if part != "[key]")
    context, found = details.get("ctx", {}), details["input"]
    shown = "nothing" if found is None else "a mapping" if isinstance(found, dict) else repr(found)
    shown = shown if len(shown) <= MOST_NAME else f"{shown[:MOST_NAME]}..."
    match details["type"]:
        case "key":
            return (*place, context["key"]), context["cause"]
        case "value_error":
            return place, str(context["error"])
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
        case "string_type" if isinstance(found, dict):
            return place, "expected text; put it in quotes if it has a colon"
    return place, f"{details['msg'].replace('Input should', 'should', 1)}, but is {shown}"
