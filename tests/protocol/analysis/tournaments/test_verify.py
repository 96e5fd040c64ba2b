import io

import pandas
import pytest
from msgspec.structs import replace

from hotcold_protocol.analysis.tournaments.logfile import is_tournament_log, read_tournament_log
from hotcold_protocol.analysis.tournaments.tables import results_csv, standings_csv
from hotcold_protocol.analysis.tournaments.verify import Wrong, check_log, check_table
from hotcold_protocol.rules.state import Player
from hotcold_protocol.rules.tournaments import decide as d
from hotcold_protocol.rules.tournaments.systems.swiss import field_to_pair
from hotcold_protocol.wire import commands as match_commands
from hotcold_protocol.wire.tournaments import commands as c
from hotcold_protocol.wire.tournaments import events as e
from tests.support.tournaments import Cup

GAME = {"countdown_seconds": 0}


def play(cup, table, winner):
    match = cup.match(table)
    for player in table.players:
        match.join(player)
    for player in table.players:
        match.guess(player, *[50] * (player != winner), 37)
    cup.settle(table)


def whole(system):
    """Five entrants, with a replay, a no-show and a withdrawal among its tables."""
    cup = Cup(system, "ana bo cy di ed", entrants=5, seed=1, game=GAME)
    if system == "ladder":
        for player in ("ana", "bo", "cy", "di"):
            cup.do(player, c.Challenge)
    first = cup.in_play[0]
    cup.match(first).join(first.players[0])
    cup.do("olga", c.ReplayTable, first.code)
    cup.settle(first)
    missed = cup.in_play[0]
    cup.match(missed).join(missed.players[0])
    cup.match(missed).wait(60_000)
    cup.settle(missed)
    while cup.in_play:
        play(cup, cup.in_play[0], min(cup.in_play[0].players))
    cup.do("olga", c.EndTournament)
    return cup


def verify(cup, events=None):
    claims = check_log(events or read_tournament_log(cup.export().decode()))
    for claim in claims:
        check_table(claim, cup.matches[claim.code].seen_by(None))
    return len(claims)


def changed(cup, kind, change, which=-1):
    events = list(cup.events)
    event = [event for event in events if isinstance(event, kind)][which]
    events[event.seq - 1] = change(event)
    return events, event.seq


@pytest.mark.parametrize("system", ["knockout", "round_robin", "swiss", "ladder"])
def test_an_honest_tournament_verifies_with_every_table(system):
    cup = whole(system)
    assert verify(cup) == len(cup.matches) >= 3
    assert b"origin" not in cup.export()


@pytest.mark.parametrize(
    ("system", "kind", "change", "words"),
    [
        ("swiss", e.TournamentEnded, lambda x: replace(x, champion="ed"), "champion is"),
        ("swiss", e.TournamentEnded, lambda x: replace(x, ranks=x.ranks[::-1]), "ranks[0]"),
        ("knockout", e.PlayersPaired, lambda x: replace(x, players=("ed", "di")), "players is"),
        ("knockout", e.PairingDecided, lambda x: replace(x, winner=None), "winner is left out"),
        ("round_robin", e.TournamentStarted, lambda x: replace(x, seeds=x.seeds[1:]), "seeds"),
        ("ladder", e.PairingDecided, lambda x: replace(x, ratings=x.ratings[::-1]), "ratings[0]"),
        ("swiss", e.TableEnded, lambda x: replace(x, table=1), "nothing that came before"),
    ],
)
def test_a_changed_event_is_named(system, kind, change, words):
    events, seq = changed(cup := whole(system), kind, change)
    with pytest.raises(Wrong) as wrong:
        verify(cup, events)
    assert (wrong.value.seq, words in str(wrong.value)) == (seq, True), wrong.value


def test_a_result_that_its_match_does_not_give_is_found_though_the_log_is_consistent():
    cup = Cup("knockout", "ana bo", entrants=2, game=GAME)
    table, match = cup.table("ana"), cup.match(cup.table("ana"))
    for player in table.players:
        match.join(player)
    match.guess("ana", 37)
    match.do("bo", match_commands.Resign, 1)
    cup.report(table, e.TableResult("played", "bo", e.TableScore((1, 0), (1, 0))))
    with pytest.raises(Wrong, match='winner is "bo", but the rules give "ana"'):
        verify(cup)


def test_a_table_that_was_closed_before_its_time_is_found():
    cup = Cup("knockout", "ana bo", entrants=2, game=GAME)
    cup.match(cup.table("ana")).join("ana")
    assert cup.settle(cup.table("ana")).winner == "ana"
    with pytest.raises(Wrong, match="still had time"):
        verify(cup)


def test_another_tournaments_match_does_not_pass_for_a_table():
    cup, other = (
        Cup("knockout", "ana bo", entrants=2, game=GAME, code=x) for x in ("TAAAAAA", "TBBBBBB")
    )
    for each in (cup, other):
        play(each, each.table("ana"), "ana")
    with pytest.raises(Wrong, match="not this tournament's table"):
        check_table(check_log(cup.events)[0], next(iter(other.matches.values())).seen_by(None))


@pytest.mark.parametrize(("cross", "words"), [(True, "closer scores"), (False, "could still")])
def test_a_swiss_round_that_is_legal_but_not_the_best_or_is_left_out_is_found(cross, words):
    cup = Cup("swiss", "ana bo cy di", entrants=4)
    (a, b), (x, y) = (table.players for table in cup.in_play)
    cup.wins(a)
    cup._decide(Player("", ""), d.ReportEnded(cup.table(x), e.TableResult("played", x)))
    cup._decide(Player("", ""), d.PairRound(field_to_pair(cup.state), ((a, y), (x, b)) * cross))
    with pytest.raises(Wrong, match=words):
        check_log(cup.events)


def test_a_file_is_read_as_it_is_saved_and_a_broken_one_says_where():
    cup = whole("swiss")
    text = cup.export().decode()
    assert is_tournament_log(b"\xef\xbb\xbf\r\n" + cup.export())
    assert not is_tournament_log(next(iter(cup.matches.values())).export())
    assert read_tournament_log(text.replace("\n", "\r\n\r\n")) == read_tournament_log(text)
    lines = text.splitlines()
    for broken, words in [
        (text[:-9], f"event {len(lines)} "),
        ("\n".join(lines[:3] + lines[4:]), "event 5 stands in its place"),
        (text.replace('"swiss"', '"league"'), "update your client"),
        (text.replace(':1,"pairing":', ':1,"pairing":99'), "unknown player, pairing or table"),
    ]:
        with pytest.raises(ValueError, match=words):
            read_tournament_log(broken)


@pytest.mark.parametrize("system", ["swiss", "ladder"])
def test_the_tables_open_in_pandas_and_agree_with_each_other(system):
    cup = whole(system)
    standings, results = (
        pandas.read_csv(io.BytesIO(data))
        for data in (standings_csv(cup.state), results_csv(cup.events))
    )
    assert list(standings.player) == list(cup.ranks())
    assert list(results.winner_name.dropna()) == list(results.winner.dropna().str.title())
    wins = results.winner[results.unrated.ne(True)].value_counts()
    assert all(wins.get(row.player, 0) == row.wins + row.byes for row in standings.itertuples())
    assert results.pairing.is_unique
    assert set(results.match.dropna()) < set(cup.matches)
    assert (standings.rating.notna().all(), standings.points.notna().all()) == (
        system == "ladder",
        system == "swiss",
    )


def test_a_name_stays_text_in_a_spreadsheet():
    cup = Cup("swiss")
    cup.send(Player("ana", "=1+1"), c.Enter(cup.code))
    assert b'"\'=1+1"' in standings_csv(cup.state)


def test_the_standings_say_who_is_knocked_out():
    cup = Cup("knockout", "ana bo", entrants=2)
    cup.wins("ana")
    assert list(pandas.read_csv(io.BytesIO(standings_csv(cup.state))).status) == ["entered", "out"]
