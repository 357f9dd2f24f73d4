"""The data card: a README.md that says what an export holds, and whose work it is."""

import re
from collections import Counter
from importlib import metadata
from pathlib import Path

from sbench_ros.core.escaping import visible_line
from sbench_ros.core.templates import render
from sbench_ros.episodes.unit import Unit
from sbench_ros.scoring.row import Row
from sbench_ros.storage.stored_run import StoredRun

_MARKUP = re.compile(r"[!-'*+/:-@\[-`{-~]|(?<=www)\.", re.IGNORECASE)  # Punctuation but ( ) , - .
_SIZES = ("n<1K", "1K<n<10K", "10K<n<100K", "100K<n<1M", "1M<n<10M", "10M<n<100M")


class Provenance:
    """Where the exported queries came from."""

    def __init__(self, run: StoredRun) -> None:
        self.manifest = run.manifest
        self.queries: Counter[tuple[str, str]] = Counter()  # By suite and family.
        self.perception, self.scoring = "", 0
        self.has_tidybot = False
        self.has_other_models = is_molmo = run.manifest.settings.world == "molmospaces"
        self.packages = ["sbench_ros", "mujoco", *(["molmo-spaces"] if is_molmo else [])]

    def add(self, row: Row, unit: Unit) -> None:
        suite = f"{row.suite}, version {row.suite_version}" if row.suite else "(no name)"
        self.queries[suite, row.family] += 1
        self.perception, self.scoring = row.perception, row.scoring
        self.has_tidybot |= row.variant == "tidybot"
        self.has_other_models |= bool(unit.scene_spec.assets or unit.scene_spec.layout.scene_hash)


def write_card(folder: Path, template: str, source: Provenance, **values: object) -> None:
    """Write README.md from one of the templates. Nothing in it tells when or where it was made."""
    text = render(
        f"export/templates/{template}.md.j2",
        source=source,
        version=metadata.version("sbench_ros"),
        plain=_plain,
        size_category=_size_category,
        **values,
    )
    (folder / "README.md").write_text(text + "\n", "utf-8")


def _plain(value: object) -> str:
    """Other people's text on one line, with nothing that Markdown takes for markup or a link."""
    return _MARKUP.sub(r"\\\g<0>", visible_line(str(value)))


def _size_category(rows: int) -> str:
    """The Hugging Face Hub's word for a number of rows."""
    return _SIZES[min(max(len(str(rows)) - 3, 0), len(_SIZES) - 1)]
