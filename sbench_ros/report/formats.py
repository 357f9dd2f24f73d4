"""Tables as Markdown, CSV and LaTeX. Text from a model or a user stays text in each."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from sbench_ros.core.escaping import visible, visible_line
from sbench_ros.report.tables import MINUS, NOTHING, Cell, Table

# With the signs that make a link of a bare address.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.")
_LATEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    # At the start of a line, these would be read as a part of the `\\` before them.
    "[": "{[}",
    "*": "{*}",
    NOTHING: "--",
    MINUS: "$-$",
    "\N{MIDDLE DOT}": r"\textperiodcentered{}",
}
_WIDEST_TEXT = 45


def markdown(tables: Iterable[Table], warnings: Sequence[str], title: str = "sbench report") -> str:
    lines = [f"# {title}", ""]
    for warning in warnings:
        lines += [f"> Note: {_markdown(warning)}", ""]
    for table in tables:
        lines += [f"## {_markdown(table.title)}", "", _piped(map(_markdown, table.columns))]
        lines.append(_piped("--:" if is_number else "---" for is_number in table.numeric))
        for group, members in groupby(table.lines, lambda line: line.group):
            if group:
                lines.append(_piped([f"*{_markdown(group)}*", *[""] * (len(table.columns) - 1)]))
            lines += [_piped(_markdown(str(cell)) for cell in line.cells) for line in members]
        lines += ["", _markdown(table.note), ""] if table.note else [""]
    return "\n".join(lines)


def _piped(texts: Iterable[str]) -> str:
    return f"| {' | '.join(texts)} |"


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", visible_line(text))


def comma_separated(table: Table, perception: str) -> str:
    """A table as CSV, with each number bare and in a column of its own."""
    suffixes = [
        list(dict.fromkeys(key for line in table.lines for key in line.cells[index].numbers))
        for index in range(len(table.columns))
    ]
    names = [
        f"{column} {suffix}".strip()
        for column, each in zip(table.columns, suffixes, strict=True)
        for suffix in each or [""]
    ]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_text, [*names, "Group", "Perception"]))
    for line in table.lines:
        pairs = zip(line.cells, suffixes, strict=True)
        fields = [value for cell, keys in pairs for value in _fields(cell, keys)]
        writer.writerow([*fields, _csv_text(line.group), _csv_text(perception)])
    return text.getvalue()


def _fields(cell: Cell, suffixes: Sequence[str]) -> Iterator[object]:
    if not suffixes:
        yield _csv_text(str(cell))
    for suffix in suffixes:
        value = cell.numbers.get(suffix)
        yield "" if value is None else value if isinstance(value, int) else f"{value:.6g}"


def _csv_text(text: str) -> str:
    """Text that is safe in a spreadsheet, which runs a cell that starts like a formula."""
    is_formula = text.lstrip().startswith(tuple("=+-@"))
    return ("'" if is_formula else "") + visible(text, keep="\n")


def latex(tables: Iterable[Table], warnings: Sequence[str]) -> str:
    """A whole document, whose `table` environments can be copied as they are."""
    lines = [r"\documentclass{article}", r"\usepackage[margin=2cm]{geometry}"]
    lines += [r"\usepackage{booktabs,graphicx}", r"\setlength{\belowcaptionskip}{4pt}"]
    lines += [r"\begin{document}", r"\section*{sbench report}"]
    lines += [rf"\noindent Note: {_latex(warning)}\par" for warning in warnings]
    for index, table in enumerate(tables, 1):
        # LaTeX holds only so many floats that it has not yet placed.
        lines += ["", *_latex_table(table), *([r"\clearpage"] if index % 8 == 0 else [])]
    return "\n".join([*lines, "", r"\end{document}", ""])


def _latex_table(table: Table) -> Iterator[str]:
    def column(index: int) -> str:
        widest = max((len(str(line.cells[index])) for line in table.lines), default=0)
        return "r" if table.numeric[index] else "p{9cm}" if widest > _WIDEST_TEXT else "l"

    count = len(table.columns)
    yield r"\begin{table}[htbp]\centering\small"
    yield rf"\caption{{{_latex(table.title)}. {_latex(table.note)}}}\label{{tab:{table.name}}}"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    yield rf"\begin{{tabular}}{{{''.join(map(column, range(count)))}}}\toprule"
    yield " & ".join(map(_latex, table.columns)) + r" \\"
    for group, members in groupby(table.lines, lambda line: line.group):
        yield r"\midrule"
        if group:
            yield rf"\multicolumn{{{count}}}{{l}}{{\emph{{{_latex(group)}}}}} \\"
        for line in members:
            yield " & ".join(_latex(str(cell)) for cell in line.cells) + r" \\"
    yield r"\bottomrule\end{tabular}}"
    yield r"\end{table}"


def _latex(text: str) -> str:
    plain = "".join(map(_latex_letter, visible_line(text).replace("--", "-\0-")))
    return plain.replace("\0", "{}")


def _latex_letter(letter: str) -> str:
    """Escape a letter. One that pdfLaTeX's fonts lack would stop it, so becomes a code point."""
    if letter in _LATEX:
        return _LATEX[letter]
    is_known = letter.isascii() or ("À" <= letter <= "ÿ" and letter not in "ÐÞðþ")
    return letter if is_known else f"{{[}}U+{ord(letter):04X}]"
