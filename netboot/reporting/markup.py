"""Users' text, made inert in HTML, LaTeX and CSV."""

import csv
import html
import io
import re
from collections.abc import Sequence

NUMBER = re.compile(r"[-+]?(\d+\.?\d*(e[-+]\d+)?|inf)")

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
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
        "×": r"$\times$",
        # After a line break, LaTeX would read these as that break's options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


def one_line(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def html_text(text: str) -> str:
    # Jupyter would typeset whatever stands between two dollar signs in one element.
    return html.escape(text).replace("$", "<span>$</span>")


def latex_text(text: str) -> str:
    # An apostrophe is safe inside a word or at its end, and looks better than a straight quote.
    parts = [text] if re.search(r"(?<!\w)'", text) else text.split("'")
    escaped = "'".join(part.translate(_LATEX) for part in parts)
    escaped = re.sub("-(?=-)", "-{}", escaped)  # Two hyphens would become a dash.
    return re.sub(r"(?<!\S)-(?=\d)", "$-$", escaped)


def latex_number(text: str) -> str:
    if not NUMBER.fullmatch(text):
        return latex_text(text)
    mantissa, _, exponent = text.partition("e")
    power = rf"$\times 10^{{{int(exponent)}}}$" if exponent else ""
    return mantissa.replace("-", "$-$").replace("inf", r"$\infty$") + power


def csv_rows(rows: Sequence[Sequence[str]]) -> str:
    def inert(cell: str) -> str:
        """A spreadsheet would run text that starts like a formula."""
        is_formula = cell.lstrip().startswith(tuple("=+-@")) and not NUMBER.fullmatch(cell)
        return f"'{cell}" if is_formula else cell

    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows([map(inert, row) for row in rows])
    return buffer.getvalue()
