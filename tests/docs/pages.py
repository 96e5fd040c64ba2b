"""Reads the examples and tables out of the manual's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def page(name):
    return (DOCS / name).read_text("utf-8")


def fenced(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)


def table_headed(text, first_heading):
    """The first table with this first heading, as rows of cells. The headings are the first row."""
    lines = re.search(rf"^\| {re.escape(first_heading)} \|.*\n(\|.*\n)+", text, re.MULTILINE)[0]
    head, _, *rows = ([cell.strip() for cell in row.split("|")[1:-1]] for row in lines.splitlines())
    return [head, *rows]
