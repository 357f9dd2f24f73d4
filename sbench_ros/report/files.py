"""Writes a report: report.html, and beside it the folder report/."""

import shlex
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from sbench_ros.core.errors import InputError
from sbench_ros.core.files import write_atomically
from sbench_ros.report.comparison import Comparison
from sbench_ros.report.formats import comma_separated, latex, markdown
from sbench_ros.report.headline import findings
from sbench_ros.report.html import GENERATOR, encoded
from sbench_ros.report.overview import main_page, sections
from sbench_ros.report.page_choice import choose
from sbench_ros.report.ranking import Ranking

PAGE = "report.html"
FOLDER = "report"
_INDEX = ".written"  # Lists the folder's files, so that a user's own are never taken for ours.


def check_place(out: Path) -> None:
    """Raise `InputError` unless all that a report would replace is an earlier report's."""
    folder = out / FOLDER
    if out.exists() and not out.is_dir():
        raise InputError(f"--out: {out} is a file, and a report needs a folder")
    _check_page(out / PAGE)
    if folder.is_symlink() or folder.is_file():
        raise InputError(f"{folder} is not from sbench report; move it, or give --out")
    found = {p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir()}
    if strays := sorted(name for name in found - _written(folder) if ".DS_Store" not in name):
        raise InputError(f"{folder / strays[0]} is not from sbench report; move it, or give --out")


def _check_page(page: Path) -> None:
    if page.exists() and not (page.is_file() and GENERATOR.encode() in page.read_bytes()[:500]):
        raise InputError(f"{page} is not from sbench report; move it, or give --out")


def _written(folder: Path) -> set[str]:
    try:
        return {_INDEX, *(folder / _INDEX).read_text("utf-8", "replace").splitlines()}
    except OSError:
        return set()


def write_page(comparison: Comparison, out: Path) -> None:
    """Write only the main page, for which no bag is read."""
    _check_page(out / PAGE)
    ranking = Ranking(comparison)
    found, parts = findings(comparison, ranking), sections(comparison, ranking)
    page = main_page(comparison, found, parts, None, comparison.problems, _command(comparison))
    write_atomically(out / PAGE, encoded(page))


def write_report(
    comparison: Comparison, out: Path, most_pages: int | None, patterns: Sequence[str] = ()
) -> tuple[int, list[str]]:
    """Write everything. Returns how many queries have a page, and what was found damaged."""
    # Reading bags takes long to import.
    from sbench_ros.report.query_pages import QueryPageWriter

    check_place(out)
    out.mkdir(parents=True, exist_ok=True)
    ranking = Ranking(comparison)
    found, parts = findings(comparison, ranking), sections(comparison, ranking)
    notes = [*map(str, found), *comparison.warnings]
    tables = [table for section in parts for table in section.tables]
    with tempfile.TemporaryDirectory(prefix=".report-", dir=out) as staging:
        folder = Path(staging, FOLDER)
        (folder / "csv").mkdir(parents=True)
        (folder / "tables.md").write_bytes(encoded(markdown(tables, notes)))
        (folder / "tables.tex").write_bytes(encoded(latex(tables, notes)))
        for table in tables:
            text = comma_separated(table, ", ".join(comparison.perceptions))
            (folder / "csv" / f"{table.name}.csv").write_bytes(encoded(text))
        writer = QueryPageWriter(comparison, folder)
        links = writer.write(choose(comparison, most_pages, patterns), f"../../{PAGE}")
        problems = list(dict.fromkeys([*comparison.problems, *writer.problems]))
        page = main_page(comparison, found, parts, links, problems, _command(comparison, out))
        names = sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*.*"))
        (folder / _INDEX).write_text("\n".join(names) + "\n", "utf-8")
        if (out / FOLDER).exists():
            shutil.rmtree(out / FOLDER)
        folder.rename(out / FOLDER)
    write_atomically(out / PAGE, encoded(page))
    return len(links), problems


def _command(comparison: Comparison, out: Path | None = None) -> str:
    paths = [source.run.path for source in comparison.sources]
    flags = [] if out is None or paths == [out] else ["--out", str(out)]
    return shlex.join(["sbench", "report", *map(str, paths), *flags])
