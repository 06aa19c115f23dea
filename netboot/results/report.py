"""Tables in statsmodels' style, in which users' text stays text in every format."""

import csv
import html
import io
import math
import re
import textwrap
from collections.abc import Sequence
from typing import Any

from statsmodels.iolib.summary import Summary
from statsmodels.iolib.table import SimpleTable

_WIDTH = 78
_LATEX_STUB_WIDTH = 26
_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "'": r"\textquotesingle{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        # After a line break, LaTeX would read these as that break's options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*(e[-+]\d+)?|inf)")


def number(value: float, error: float = 0.0) -> str:
    """Four significant digits, or as many more as it takes to show two of the error."""
    if math.isnan(value):
        return ""
    if value == 0 or math.isinf(value):
        return f"{value + 0.0:g}"
    magnitude = math.floor(math.log10(abs(value)))
    digits = 4
    if 0 < error < math.inf:
        digits = min(max(digits, magnitude - math.floor(math.log10(error)) + 2), 10)
    if -5 < magnitude < 12:
        return f"{value:.{max(digits - 1 - magnitude, 0)}f}"
    return f"{value:.{digits - 1}e}"


def probability(value: float) -> str:
    if math.isnan(value):
        return ""
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def interval_headers(alpha: float) -> list[str]:
    return [f"[{alpha / 2:g}", f"{1 - alpha / 2:g}]"]


class Table(SimpleTable):
    """Rows of text. Without headers, its columns are names and values in turn."""

    def __init__(
        self,
        rows: Sequence[Sequence[str]],
        headers: Sequence[str] | None = None,
        stubs: Sequence[str] | None = None,
        title: str | None = None,
    ) -> None:
        super().__init__(rows, headers, stubs, _one_line(title or ""))
        self._has_headers = headers is not None
        self._cells = [list(row) for row in rows]
        if stubs is not None:
            self._cells = [[stub, *row] for stub, row in zip(stubs, self._cells, strict=True)]
        if headers is not None:
            self._cells.insert(0, [""] * (stubs is not None) + list(headers))
        self._cells = [list(map(_one_line, row)) for row in self._cells]
        self._is_left = [
            column == 0 if self._has_headers else column % 2 == 0
            for column in range(len(self._cells[0]))
        ]

    def as_text(self, width: int = _WIDTH, **formats: Any) -> str:
        widths = [max(map(len, column)) for column in zip(*self._cells, strict=True)]
        spare = max(width - sum(widths) - 2 * (len(widths) - 1), 0)
        stretchy = [column for column, is_left in enumerate(self._is_left) if not is_left]
        for step in range(spare):
            widths[stretchy[step % len(stretchy)]] += 1
        lines = [
            "  ".join(
                cell.ljust(size) if is_left else cell.rjust(size)
                for cell, size, is_left in zip(row, widths, self._is_left, strict=True)
            ).rstrip()
            for row in self._cells
        ]
        width = sum(widths) + 2 * (len(widths) - 1)
        if self._has_headers:
            lines = [lines[0], "-" * width, *lines[1:], "=" * width]
        heading = [self.title.center(width).rstrip()] if self.title else []
        return "\n".join([*heading, "=" * width, *lines])

    def as_html(self, **formats: Any) -> str:
        lines = ['<table class="simpletable">']
        lines += [f"<caption>{_html(self.title)}</caption>"] if self.title else []
        for index, row in enumerate(self._cells):
            is_header = self._has_headers and index == 0
            cells = (
                f'<th style="text-align: left">{_html(cell)}</th>'
                if is_left
                else f"<th>{_html(cell)}</th>"
                if is_header
                else f"<td>{_html(cell)}</td>"
                for cell, is_left in zip(row, self._is_left, strict=True)
            )
            lines.append(f"<tr>{''.join(cells)}</tr>")
        return "\n".join([*lines, "</table>"])

    def as_latex_tabular(self, center: bool = True, **formats: Any) -> str:
        columns = "".join("l" if is_left else "r" for is_left in self._is_left)
        rows = [" & ".join([_latex_stub(s), *map(_latex, row)]) + r" \\" for s, *row in self._cells]
        if self._has_headers:
            rows.insert(1, r"\midrule")
        if self.title:
            rows.insert(
                0, rf"\multicolumn{{{len(columns)}}}{{c}}{{{_latex(self.title)}}} \\ \midrule"
            )
        lines = [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join([r"\begin{center}\small", *lines, r"\end{center}"] if center else lines)

    def as_csv(self, **formats: Any) -> str:
        return _csv([[self.title]] * bool(self.title) + self._cells)


class Report(Summary):
    """Tables and numbered notes, as text, HTML, LaTeX (with booktabs) or CSV."""

    def __init__(self, tables: Sequence[Table], notes: Sequence[str] = ()) -> None:
        super().__init__()
        self.tables = list(tables)
        if notes:
            self.add_extra_txt([_one_line(f"[{i}] {note}") for i, note in enumerate(notes, 1)])

    def as_text(self) -> str:
        width = max(len(line) for table in self.tables for line in table.as_text().splitlines())
        notes = [
            textwrap.fill(note, width, subsequent_indent="    ", break_on_hyphens=False)
            for note in self._notes()
        ]
        return "\n".join([*(table.as_text(width) for table in self.tables), *notes])

    def as_html(self) -> str:
        notes = [f"<p>{_html(note)}</p>" for note in self._notes()]
        return "\n".join([*(table.as_html() for table in self.tables), *notes])

    def as_latex(self) -> str:
        notes = [rf"{{\noindent\footnotesize {_latex(note)}\par}}" for note in self._notes()]
        return "\n".join([*(table.as_latex_tabular() for table in self.tables), *notes])

    def as_csv(self) -> str:
        tables = "".join(table.as_csv() for table in self.tables)
        return tables + _csv([[note] for note in self._notes()])

    def __repr__(self) -> str:
        return self.as_text()

    def _notes(self) -> list[str]:
        return (self.extra_txt or "").splitlines()


def _one_line(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def _html(text: str) -> str:
    # Jupyter would typeset whatever stands between two dollar signs in one element.
    return html.escape(text).replace("$", "<span>$</span>")


def _latex(text: str) -> str:
    if text.startswith("-") and _NUMBER.fullmatch(text):
        return f"$-${text[1:]}"
    return re.sub("-(?=-)", "-{}", text.translate(_LATEX))  # Two hyphens would become a dash.


def _latex_stub(text: str) -> str:
    """A long name goes on several lines, or it would push the table off the page."""
    if len(text) <= _LATEX_STUB_WIDTH:
        return _latex(text)
    lines = textwrap.wrap(text, _LATEX_STUB_WIDTH, break_long_words=False, break_on_hyphens=False)
    body = r" \\ \quad ".join(map(_latex, lines))
    return rf"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{body}\end{{tabular}}"


def _csv(rows: Sequence[Sequence[str]]) -> str:
    def inert(cell: str) -> str:
        """A spreadsheet would run text that starts like a formula."""
        is_formula = cell.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(cell)
        return f"'{cell}" if is_formula else cell

    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows([map(inert, row) for row in rows])
    return buffer.getvalue()
