from hotcold_protocol.rules.summary import summarize
from hotcold_protocol.wire.events import RoundEnded
from tests.protocol.rules.fuzzing import fuzzed_matches


def test_a_summary_says_what_a_spectator_was_shown_and_no_more():
    sealed = 0
    for game in fuzzed_matches():
        summary, seen, state = summarize(game.events, game.now), game.seen_by(None), game.state
        assert summary == summarize(seen, game.now)
        ends = [(end.secret, end.results) for end in seen if isinstance(end, RoundEnded)]
        assert [(round.secret, round.results) for round in summary.rounds] == ends
        sealed += state.created.kind == "daily" and any(secret is None for secret, _ in ends)

        assert [seat.player for seat in summary.players] == list(state.seats)
        assert (summary.ended, summary.host) == (state.ended is not None, state.host)
        if result := summary.result:
            names = {seat.player: seat.name for seat in summary.players}
            assert result.winners == state.ended.winners
            assert result.winner_names == tuple(names[player] for player in result.winners)
    assert sealed
