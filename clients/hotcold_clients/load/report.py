"""What a run found, for programs and for people."""

from msgspec import Struct

from hotcold_clients.load.meter import Percentiles
from hotcold_protocol.rules.identity.names import harmless


class Report(Struct, frozen=True):
    """`hotcold load --json` prints this. `problems` says how often each was seen."""

    sockets: int
    seconds: float
    asked_rate: float
    rate: float
    guesses: int
    rounds: int
    matches: int
    resent: int
    answer_ms: Percentiles
    rival_ms: Percentiles
    problems: dict[str, int]


def report_text(report: Report) -> str:
    asked = f"{report.asked_rate:,g} asked for" if report.asked_rate else "flat out"
    lines = [
        f"{report.guesses:,} guesses in {report.seconds:.1f} s on {report.sockets:,} sockets: "
        f"{report.rate:,.0f} a second ({asked})",
        f"Rounds played to their end: {report.rounds:,}. "
        f"Matches played to their last round: {report.matches:,}.",
        "",
        f"{'Milliseconds':<18}"
        + "".join(f"{p:>10}" for p in ("p50", "p90", "p99", "p99.9", "max")),
    ]
    for name, times in (
        ("to the answer", report.answer_ms),
        ("to a rival's clue", report.rival_ms),
    ):
        if times.count:
            figures = (times.p50, times.p90, times.p99, times.p999, times.max)
            lines.append(f"{name:<18}" + "".join(f"{figure:>10,.2f}" for figure in figures))
    lines.append("")
    if report.resent:
        lines.append(f"Sent again after rate_limited or unavailable: {report.resent:,}")
    lines += [f"Problem ({seen:,}×): {harmless(what)}" for what, seen in report.problems.items()]
    if not report.problems:
        lines.append("Every reply was right.")
    return "\n".join(lines)
