"""The chart: a bar for each measure, on a scale where every target is the same line."""

from html import escape

from bench.results import Results
from bench.targets import Standing, standings

_WIDTH, _LEFT, _TOP, _ROW = 860, 320, 36, 26
_TARGET = 180
"""Pixels from a bar's foot to its target. A bar stops at twice that."""
_MET, _MISSED = "#1f6fb2", "#c2410c"


def chart(results: Results) -> str:
    measured = [standing for standing in standings(results) if standing.values]
    height, line = _TOP + _ROW * len(measured) + 12, _LEFT + _TARGET
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" role="img"'
            ' font-family="sans-serif" font-size="13" fill="#222">',
            "<title>Each measure as a share of its target. Shorter is better.</title>",
            f'<rect width="{_WIDTH}" height="{height}" fill="#fff"/>',
            f'<text x="{line}" y="20" text-anchor="middle">target (shorter is better)</text>',
            *(_bar(standing, _TOP + _ROW * row) for row, standing in enumerate(measured)),
            f'<path d="M{line} 28V{height - 10}" stroke="#222" stroke-dasharray="4 3"/>',
            "</svg>\n",
        ]
    )


def _bar(standing: Standing, top: int) -> str:
    target = standing.target
    share = standing.reached / target.most if target.most else 2 * (not standing.met)
    length = round(_TARGET * min(max(share, 0), 2))
    colour, verdict = (_MET, "met") if standing.met else (_MISSED, "missed")
    note = f"{target.show(standing.reached)} of {target.show(target.most)}, {verdict}"
    return (
        f'<text x="{_LEFT - 10}" y="{top + 14}" text-anchor="end">{escape(target.label)}</text>'
        f'<rect x="{_LEFT}" y="{top}" width="{length}" height="18" fill="{colour}"/>'
        f'<text x="{_LEFT + max(length, _TARGET) + 8}" y="{top + 14}">{note}</text>'
    )
