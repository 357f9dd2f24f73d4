"""Renders prompts from Jinja templates, kept in a `prompts` folder beside their code."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sbench_ros.core.skills import grouped

if TYPE_CHECKING:
    import jinja2


def render(template: str, **values: object) -> str:
    """Fill in a template, named by its path in the package."""
    return _environment().get_template(template).render(values).strip()


@cache
def prompts_hash(*parts: str) -> str:
    """A hash of the common templates, and of those in the subfolders named by `parts`.

    Rows from different prompts must not be pooled.
    """
    package = Path(__file__).parents[1]
    templates = sorted(package.glob("*/prompts/*.j2"))
    templates += sorted(p for p in package.glob("*/prompts/*/*.j2") if p.parent.name in parts)
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in templates)).hexdigest()


def quote(value: object) -> str:
    """Put text on one line in quotes, so that it cannot pass for a part of the prompt."""
    return json.dumps(value, ensure_ascii=False)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # Late, so that importing the public names stays quick.

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sbench_ros", "."),
        autoescape=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["quote"] = quote
    environment.globals["skill_usages"] = grouped(lambda skill: skill.usage)
    return environment
