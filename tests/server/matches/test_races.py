"""Many people at once, over real sockets, on two nodes of one Redis."""

import asyncio

import pytest

from hotcold_server.redis import keys


@pytest.fixture
async def rig(redis_rig):
    await redis_rig.start()
    return redis_rig


async def crowd(rig, size):
    return await asyncio.gather(*(rig.player(f"P{n}", rig.nodes[n % 2]) for n in range(size)))


async def test_100_players_guess_at_once_and_each_gets_exactly_one_clue(rig):
    host, *guests = players = await crowd(rig, 100)
    code = await host.create(seats=100)
    await asyncio.gather(*(guest.do("join", match=code) for guest in guests))
    await asyncio.gather(*(player.guess(code, 50) for player in players))
    for player in players:
        await player.wait_for(seq=202)
        assert [event["seq"] for event in player.events()] == list(range(1, 203))
        assert [clue["player"] for clue in player.events("clue") if "value" in clue] == [player.id]
    stored = await rig.store.read(code)
    assert [node.matches.held[code].history.state for node in rig.nodes] == [stored.state] * 2


async def test_ten_grab_the_last_seat_and_one_gets_it(rig):
    host, *grabbers = await crowd(rig, 11)
    code = await host.create(seats=2)
    replies = await asyncio.gather(*(grabber.ask("join", match=code) for grabber in grabbers))
    assert sorted(reply.get("code", "ok") for reply in replies) == ["match_full"] * 9 + ["ok"]


async def test_watchers_who_come_during_a_burst_see_each_seq_once(rig):
    host, *others = await crowd(rig, 14)
    guests, watchers = others[:3], others[3:]
    code = await host.create(mode="hilo", seats=4)
    for guest in guests:
        await guest.do("join", match=code)

    async def burst(player):
        for value in range(150):
            await player.guess(code, -value)
            if player is host and value % 15 == 0:
                await watchers[value // 15].send("watch", match=code)

    await asyncio.gather(*map(burst, [host, *guests]))
    for watcher in watchers:
        await watcher.wait_for(seq=606, type="clue")
        ok = await watcher.wait_for(type="ok")
        assert [event["seq"] for event in watcher.events()] == list(range(1, 607))
        assert watcher.heard[watcher.heard.index(ok) - 1]["seq"] <= ok["seq"]


async def test_one_player_in_two_tabs_has_one_seat_and_sees_their_clues_in_both(rig):
    host, tab = await crowd(rig, 2)
    other_tab = await rig.player(token=tab.token)
    code = await host.create(seats=3)
    await other_tab.do("watch", match=code)
    await asyncio.gather(tab.do("join", match=code), other_tab.do("join", match=code, after=2))
    await host.do("start", match=code)
    await tab.guess(code, 50)
    assert (await other_tab.wait_for(type="clue"))["value"] == 50
    assert "value" not in await host.wait_for(type="clue")
    assert len(host.events("player_joined")) == 2


async def test_a_spectator_who_takes_a_seat_elsewhere_gets_the_rivals_view(rig):
    host, tab = await crowd(rig, 2)
    code = await host.create(seats=2, spectators_see="everything")
    await tab.do("watch", match=code)
    await (await rig.player(token=tab.token)).do("join", match=code)
    await host.guess(code, 50)
    assert "value" not in await tab.wait_for(type="clue")


async def test_a_node_that_missed_a_published_append_does_not_refuse_a_good_guess(rig, monkeypatch):
    host, guest = await crowd(rig, 2)
    code = await host.create(seats=3)
    await guest.do("join", match=code)
    monkeypatch.setattr(rig.nodes[1].matches.held[code].aggregate, "on_published", lambda _: None)
    await host.do("start", match=code)
    await guest.guess(code, 50)
    await host.guess(code, 25)
    assert (await guest.wait_for(type="clue", player=host.id))["seq"] == 6


async def test_countdown_and_deadline_fire_once_with_both_nodes_holding_the_match(rig):
    host, guest = await crowd(rig, 2)
    code = await host.create(seats=2, rounds=2, countdown_seconds=0.05, round_seconds=0.1)
    await guest.do("join", match=code)
    await host.wait_for(type="match_ended")
    round = ["round_scheduled", "round_started", "round_ended"]
    assert [event["type"] for event in host.events()[3:]] == [*round, *round, "match_ended"]


async def test_both_asking_for_a_rematch_make_one_match_that_spectators_learn_of(rig):
    ana, bob, watcher = await crowd(rig, 3)
    code = await ana.create(seats=2, format="sprint")
    await bob.do("join", match=code)
    await watcher.do("watch", match=code)
    assert (await ana.ask("rematch", match=code))["code"] == "not_ended"
    await bob.guess(code, 37)
    first, second = await asyncio.gather(*(one.do("rematch", match=code) for one in (ana, bob)))
    offered = await watcher.wait_for(type="rematch_offered")
    assert first["match"] == second["match"] == offered["next"]
    created, *arrivals, started = await rig.export(offered["next"])
    assert {row["player"]: row["wins"] for row in created["tally"]} == {ana.id: 0, bob.id: 1}
    assert sorted(event["type"] for event in arrivals) == ["host_arrived", *["player_joined"] * 2]
    assert started["type"] == "round_started"


async def test_a_rolled_back_log_resets_subscribers_and_those_who_come_back(rig):
    ana, watcher = await crowd(rig, 2)
    code = await ana.create()
    await ana.guess(code, 1, 2)
    await watcher.do("watch", match=code)
    lost = ana.events()[-1]
    kept = await rig.redis(code, "XRANGE", keys.stream(code), "-", lost["seq"] - 1)
    restore = [("XADD", keys.stream(code), id, *fields) for id, fields in kept]
    await rig.store.shards.ask_all(
        [(keys.partition(code), one) for one in [("DEL", keys.stream(code)), *restore]]
    )
    rig.ahead_ms += 5
    await ana.guess(code, 3, 4)

    returning = await rig.player()
    await returning.do("watch", match=code, after=lost["seq"], after_at=lost["at"])
    for viewer in (ana, watcher, returning):
        await viewer.wait_for(value=4)
        since = viewer.heard[viewer.heard.index({"type": "reset", "match": code}) :]
        assert [m["seq"] for m in since if "at" in m] == [1, 2, 3, 4, 5, 6]
        assert [m["value"] for m in since if "value" in m] == [1, 3, 4]


async def test_thirty_pupils_play_five_rounds_with_one_late_one_removed_and_one_reloading(rig):
    teacher, *pupils = await crowd(rig, 31)
    late, removed = pupils.pop(), pupils[0]
    settings = {"seats": 30, "rounds": 5, "seat": False, "late_join": True, "manual_start": True}
    made = await teacher.do("create", countdown_seconds=0, invite_only=True, **settings)
    code, invitation = made["match"], made["invitation"]
    assert (await late.ask("join", match=code))["code"] == "not_invited"
    await asyncio.gather(*(one.do("join", match=code, invitation=invitation) for one in pupils))

    for round in range(1, 6):
        await teacher.do("start", match=code, round=round)
        if round == 1:
            await late.do("join", match=code, invitation=invitation.lower())
        elif round == 2:
            pupils.append(late)
        elif round == 3:
            await teacher.do("remove", match=code, player=pupils.pop(0).id)
        await asyncio.gather(*(pupil.guess(code, 50, round=round) for pupil in pupils))
        if round == 4:
            pupils[5].socket.transport.abort()
            pupils[5] = await rig.player(token=pupils[5].token)
            await pupils[5].do("join", match=code)
            assert await pupils[5].wait_for(type="clue", round=4, value=50)
        await asyncio.gather(*(pupil.guess(code, 37, round=round) for pupil in pupils))

    standings = (await teacher.wait_for(type="match_ended"))["standings"]
    found = {row["player"]: row["rounds_found"] for row in standings}
    assert (found.pop(late.id), found.pop(removed.id)) == (4, 2)
    assert list(found.values()) == [5] * 28
    assert invitation not in str(await rig.redis(code, "XRANGE", keys.stream(code), "-", "+"))
    _, _, table = await rig.get(f"/api/matches/{code}/rounds.csv")
    assert len(table.splitlines()) == 1 + 29 + 30 + 30 + 29 + 29


async def test_after_a_long_logs_rollback_an_ok_still_follows_its_clue(rig):
    ana = await rig.player()
    code = await ana.create(mode="hilo")
    await ana.guess(code, *range(-250, 0))
    await rig.redis(code, "XDEL", keys.stream(code), "{seq}-{at}".format(**ana.events()[-1]))
    rig.ahead_ms += 5
    await ana.guess(code, 0)
    assert {"type": "reset", "match": code} in ana.heard
    assert ana.heard[-2]["value"] == 0
