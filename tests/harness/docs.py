"""Reads the tables of the manual."""

import re

from harness import ROOT


def section(page, heading):
    """The text under the first heading of that name, up to the next heading."""
    text = (ROOT / "docs" / page).read_text()
    return re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^##+ |\Z)", text, re.M | re.S)[1]


def column(page, heading, title):
    """Every `word` in the columns with this title, in the tables under this heading."""
    words = []
    for table in re.findall(r"(?:^\|.*\n)+", section(page, heading), re.M):
        titles, _, *rows = ([cell.strip() for cell in row.split("|")] for row in table.splitlines())
        if title in titles:
            words += [w for row in rows for w in re.findall("`([^`]+)`", row[titles.index(title)])]
    assert words, f"{page} has no column {title} under {heading}"
    return set(words)
