"""A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe comes first."""

import re

EXPORT_MARK = "label_source"
"""The column by which altext knows its own exports, and takes the apostrophes off again."""

# Apostrophes that were there already get one more, or they could not be told from ours.
FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![\d.]*\Z))")


def guarded(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
