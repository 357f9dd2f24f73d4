"""Fills in the HTML templates. Every value is escaped, and control characters made visible."""

from functools import cache

import jinja2
from markupsafe import Markup

from sbench_ros.core.escaping import visible
from sbench_ros.report.tables import percent

GENERATOR = '<meta name="generator" content="sbench report">'


def render(template: str, *, package: str = "sbench_ros.report", **values: object) -> Markup:
    html = _environment(package).get_template(f"{template}.html.j2").render(values)
    return Markup(visible(html, keep="\n\t"))


def encoded(text: str) -> bytes:
    """Encode as UTF-8. Half a surrogate pair stays as its escape."""
    return text.encode("utf-8", "backslashreplace")


@cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals["generator"] = Markup(GENERATOR)
    environment.filters["percent"] = percent
    environment.filters["pc"] = lambda share: f"{100 * share:.1f}%"
    return environment
