"""The results as Markdown, and their place between marker comments in the manual."""

import re
from collections.abc import Iterable, Sequence
from statistics import median

from bench.results import Result, Results
from bench.rig import figure
from bench.targets import Standing, standings
from bench.works import WORKS


def sections(results: Results) -> dict[str, str]:
    """The text for each pair of markers."""
    targets = _table(["Measure", "Reached", "Target", ""], map(_verdict, standings(results)))
    if any(standing.values for standing in standings(results)):
        targets += "\n\n![Each measure as a share of its target](performance.svg)"
    works = [
        f"### {work.title}\n\n{_figures(name, results.works[name])}"
        for name, work in WORKS.items()
        if name in results.works
    ]
    return {"targets": targets, "figures": "\n\n".join(works) or "Not measured yet."}


def filled(page: str, results: Results) -> str:
    """The page with new text between each pair of markers that it has."""
    for name, text in sections(results).items():
        start, end = f"<!-- bench:{name} -->", f"<!-- /bench:{name} -->"
        if found := re.search(f"{start}.*?{end}", page, re.DOTALL):
            page = f"{page[: found.start()]}{start}\n{text}\n{end}{page[found.end() :]}"
    return page


def _verdict(standing: Standing) -> list[str]:
    target, values = standing
    most = f"at most {target.show(target.most)}"
    if not values:
        return [target.label, "", most, "not measured"]
    reached = target.show(standing.reached)
    if len(values) > 1:
        reached += f" ({min(values):.2f}–{max(values):.2f})"
    return [target.label, reached, most, "met" if standing.met else "**missed**"]


def _figures(name: str, result: Result) -> str:
    first = result.runs[0]
    measures = list(dict.fromkeys(measure for had in first.values() for measure in had))
    rows = ([who, *(_spread(result.values(who, what)) for what in measures)] for who in first)
    flags = f"--works {name} --repeats {len(result.runs)} --seconds {result.seconds:g}"
    source = f"`python -m bench {flags}` on {result.date}: {result.setting}."
    return f"{_table(['', *measures], rows)}\n\n{source}"


def _spread(values: Sequence[float]) -> str:
    if not values:
        return ""
    least, most = figure(min(values)), figure(max(values))
    return least if least == most else f"{figure(median(values))} ({least}–{most})"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
