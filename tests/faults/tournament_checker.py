"""No table is opened twice, and no result is lost or counted twice."""

from collections import Counter, defaultdict

from hotcold_protocol.analysis.tournaments.verify import Wrong, check_log, check_table
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.view import view_log
from hotcold_protocol.wire.codec import decode_event, encode
from hotcold_protocol.wire.tournaments.events import decode_tournament_event


def tournament_problems(evidence):
    """Each as (kind, details)."""
    matches = defaultdict(set)
    for code, log in evidence.logs.items():
        if table := log[0].get("table"):
            matches[table["tournament"]].add(code)
    for code, (log, champions) in evidence.tournaments.items():
        yield from _tables(code, log, matches[code])
        yield from _results(code, log, evidence.logs)
        ends = [event.get("champion") for event in log if event["type"] == "tournament_ended"]
        if not ends or not champions:
            yield "unfinished", f"{code} stops at {log[-1:]}"
        elif champions != set(ends):
            yield "different", f"{code} has the champion {ends}, and its entrants heard {champions}"


def _tables(code, log, matches):
    """Each table that was called is one match, and each of the tournament's matches is a table."""

    def count(type, field):
        return Counter(event[field] for event in log if event["type"] == type)

    called, ended = count("table_called", "table"), count("table_ended", "table")
    opened = {(event["table"], event["code"]) for event in log if event["type"] == "table_opened"}
    for what, counts in [
        ("called table", called),
        ("opened table", Counter(table for table, _ in opened)),
        ("ended table", ended),
        ("decided pairing", count("pairing_decided", "pairing")),
    ]:
        for number in (number for number, times in counts.items() if times > 1):
            yield "doubled", f"{code} has {what} {number} more than once"
    if strays := matches - {match for _, match in opened}:
        yield "doubled", f"{sorted(strays)} were opened for {code}, and are none of its tables"
    if lost := called.keys() - ended.keys():
        yield "missing", f"{code} has no result for the tables {sorted(lost)}"


def _results(code, log, matches):
    try:
        for claim in check_log([decode_tournament_event(encode(event)) for event in log]):
            events = [decode_event(encode(event)) for event in matches.get(claim.code, ())]
            unsealed = claim.opening.sealed_until or 0
            check_table(claim, events and view_log(events, None, fold(events), unsealed))
    except Wrong as wrong:
        yield "unverified", f"{code}: {wrong}"
