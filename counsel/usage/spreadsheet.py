"""Usage as CSV, in which no cell is a formula."""

import csv
import io
from dataclasses import fields

from counsel.core.text import inert
from counsel.usage.figures import Figures
from counsel.usage.report import Usage

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def usage_csv(result: Usage) -> str:
    """One line for each row. A cost that has no price is an empty cell."""
    names = ["key", "label", *(field.name for field in fields(Figures)), "uses"]
    text = io.StringIO()
    # Quoting all text also protects those whose spreadsheet splits at semicolons.
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(text, lineterminator="\n").writerow([result.by, *names[1:]])
    writer.writerows([_cell(getattr(row, name)) for name in names] for row in result.rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = " ".join(value)
    if not isinstance(value, str):
        return value
    text = " ".join(inert(value).split())
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text
