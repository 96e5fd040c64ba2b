from hotcold_protocol.analysis.export.preview import match_preview
from hotcold_protocol.analysis.export.share import share_link
from hotcold_protocol.rules.summary import summarize
from tests.protocol.analysis import matches


def test_at_every_event_a_preview_names_only_the_host_or_the_one_winner():
    games = [matches.classroom(), matches.rush(), matches.rematch(), matches.quick()]
    for game in [*games, matches.abandoned(), matches.claimed(), matches.cut_short()]:
        for count in range(1, len(game.events) + 1):
            summary = summarize(game.events[:count], game.now)
            words = " ".join(match_preview(summary)).split()
            named = {one.player for one in summary.players if one.name in words}
            may = summary.result.winners if summary.result else [summary.host]
            assert len(named) <= 1 and named <= set(may), words


def test_a_winner_who_was_removed_is_not_named():
    game = matches.rush()
    summary = summarize(game.events, game.now)
    [name] = summary.result.winner_names
    assert name in match_preview(summary).title
    assert name not in str(match_preview(summary, removed=summary.result.winners))


def test_a_ghost_race_is_not_linked_to_since_its_replay_has_the_number():
    assert share_link(matches.ghost_race().state, "https://here") == "https://here/"
