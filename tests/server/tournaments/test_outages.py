"""Every node judges a finished table by the same outages, however late it looks."""

from hotcold_server.store.tournament_logs import OUTAGE_MS, TournamentStore


async def test_a_table_keeps_the_outages_that_the_first_node_saw(store, monkeypatch):
    tournaments, end = TournamentStore(store.shards), 10 * OUTAGE_MS
    before, since_the_end = (1, 2 * OUTAGE_MS), (end - 1, 2 * end)
    seen = [before, since_the_end]

    async def outages(*_):
        return seen

    monkeypatch.setattr(tournaments, "outages", outages)
    assert await tournaments.outages_until("TABCDEF", "ABCDEF", end, 2 * end) == [before]
    seen = [(end - 2 * OUTAGE_MS, 2 * end)]
    assert await tournaments.outages_until("TABCDEF", "ABCDEF", end, 2 * end) == [before]
    assert await tournaments.outages_until("TABCDEF", "GHJKMN", end, 2 * end) == seen
