"""Quick matches, daily numbers and ghosts, and what each keeps hidden by every route."""

import asyncio
import json
import re

import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.game.counting import MOST_OPEN_RANKED
from hotcold_protocol.rules.identity import codes
from hotcold_server.matchmaking import opening
from hotcold_server.redis import keys
from tests.support.nodes import eventually


async def waiting(rig):
    return await rig.store.shards.ask(keys.LOBBY, ("GET", keys.key(keys.LOBBY, "waiting")))


async def test_a_code_that_another_match_has_gives_way_to_the_next(rig, monkeypatch):
    def crowded(origin, attempt):
        return codes.match_code(origin, attempt) if attempt else "ABC234"

    monkeypatch.setattr(opening, "match_code", crowded)
    ana, bob = await rig.player(), await rig.player()
    assert await ana.create() == "ABC234"
    assert await bob.create(key="k") == await bob.create(key="k") != "ABC234"


async def test_quick_match_pairs_strangers_and_never_a_player_with_themselves(rig):
    ana, bob = await rig.player(), await rig.player()
    tab = await rig.player(token=ana.token)
    asked = [await one.send("quick") for one in (ana, tab)]
    await eventually(lambda: waiting(rig))
    code = (await bob.do("quick"))["match"]
    assert [
        (await one.wait_for(re=id))["match"] for one, id in zip((ana, tab), asked, strict=True)
    ] == [code] * 2
    log = await rig.export(code)
    assert log[0]["settings"]["rounds"] == 3
    assert {event["player"] for event in log if "name" in event} == {ana.id, bob.id}
    assert (await ana.do("quick"))["match"] == code


async def test_quick_match_passes_over_someone_who_has_gone(rig):
    ana, bob = await rig.player(), await rig.player()
    # A waiter whose node has died leaves its lease behind.
    await rig.store.shards.ask(keys.LOBBY, ("SET", keys.key(keys.LOBBY, "waiting"), "gone"))
    asked = await ana.send("quick")

    async def waits_again():
        return await waiting(rig) == ana.id.encode()

    await eventually(waits_again)
    assert (await bob.do("quick"))["match"] == (await ana.wait_for(re=asked))["match"]


async def test_a_waiter_can_take_a_bot_or_stop(rig):
    ana = await rig.player()
    asked = await ana.send("quick")
    await eventually(lambda: waiting(rig))
    await ana.do("cancel_quick")
    assert (await ana.wait_for(re=asked))["code"] == "cancelled"
    assert await waiting(rig) is None

    asked = await ana.send("quick")
    code = (await ana.do("quick", bot="easy"))["match"]
    assert (await ana.wait_for(re=asked))["match"] == code
    assert (await rig.export(code))[1]["level"] == "easy"
    await ana.do("leave", match=code)
    assert (await ana.do("quick", bot="easy"))["match"] != code


async def everything_told(rig, watcher, code):
    """All that a stranger can get of a match, by every route."""
    await watcher.do("watch", match=code)
    for command in ("get_review", "offer_ghost", "join", "rematch"):
        await watcher.ask(command, match=code)
    parts = ("events", "review", "guesses.csv", "rounds.csv")
    paths = [f"/api/matches/{code}/{part}" for part in parts] + ["/api/matches", "/metrics"]
    return json.dumps(watcher.heard) + str([(await rig.get(path))[2] for path in paths])


async def test_an_open_rounds_secret_and_salt_leave_by_no_route(rig, capfd):
    rig.secret_index = 731_582_946_116
    ana, bob, watcher = [await rig.player() for _ in range(3)]
    settings = {
        "mode": "both",
        "high": 10**12,
        "seats": 2,
        "rivals_see": "everything",
        "public": True,
    }
    code = await ana.create(**settings)
    await bob.do("join", match=code)
    await ana.guess(code, 5, 731_582_946_117)
    await bob.ask("guess", match=code, round=1, value=0)
    salt = rig.node.matches.held[code].history.state.round.started.salt
    told = await everything_told(rig, watcher, code) + json.dumps(bob.heard)
    told += "".join(capfd.readouterr())
    for secret in ("731582946117", "731,582,946,117", salt, ana.token):
        assert secret not in told

    await bob.do("resign", match=code, round=1)
    told = await everything_told(rig, watcher, code)
    assert "731582946117" in told and salt in told


async def test_the_daily_number_is_shared_tried_once_and_sealed_until_the_day_ends(rig):
    rig.ahead_ms = DAY_MS - rig.clock() % DAY_MS
    ana, bob, watcher = [await rig.player() for _ in range(3)]
    code = (await ana.do("daily"))["match"]
    rig.secret_index = 80
    await ana.guess(code, 50, 37)
    await bob.guess((await bob.do("daily"))["match"], 37)
    assert (await ana.do("daily"))["match"] == code
    assert (await ana.do("get_review", match=code))["review"]["secret"] == 37
    assert (await ana.ask("offer_ghost", match=code))["code"] == "sealed"

    told = await everything_told(rig, watcher, code)
    # The mode's rules are public, and say that its clues have a temperature.
    told = re.sub('"temperature": ?"fixed"', "", told)
    assert not any(f'{field}":' in told for field in ("secret", "value", "temperature", "possible"))
    assert ",37," not in told and ",50," not in told
    assert (await ana.do("get_stats"))["profile"]["daily_streak"] == 1
    assert (await rig.json("/api/daily"))["spread"] == [[1, 1], [2, 1]]

    rig.ahead_ms += DAY_MS
    assert (await rig.export(code))[-2]["secret"] == 37
    await ana.guess((await ana.do("daily"))["match"], 81)
    assert (await ana.do("get_stats"))["profile"]["daily_streak"] == 2
    rig.ahead_ms += 2 * DAY_MS
    profile = (await ana.do("get_stats"))["profile"]
    assert (profile["daily_streak"], profile["best_daily_streak"]) == (0, 2)


async def test_a_ghost_link_leads_neither_to_the_secret_nor_to_its_source(rig):
    rig.secret_index = 731_582_946_116
    ana, bob, cat = await rig.player("Ana"), await rig.player(), await rig.player()
    source = await ana.create(mode="hilo", high=10**12)
    await ana.guess(source, 5, 731_582_946_117)
    offer = (await ana.do("offer_ghost", match=source))["match"]
    rig.secret_index = 0

    races = await asyncio.gather(*(one.do("race_ghost", match=offer) for one in (bob, cat)))
    race = races[0]["match"]
    assert len({source, offer, race, races[1]["match"]}) == 4
    told = await everything_told(rig, bob, offer) + await everything_told(rig, bob, race)
    assert not any(secret in told for secret in (source, ana.id, "731582946117"))

    await bob.wait_for(type="round_started", match=race)
    await bob.guess(race, 731_582_946_117)
    ended = await bob.wait_for(type="round_ended", match=race)
    assert [result["guesses"] for result in ended["results"]] == [1, 2]
    profile = (await bob.do("get_stats"))["profile"]
    assert (profile["history"][0]["kind"], profile["bests"]) == ("ghost_race", [])


async def test_nobody_who_played_a_round_races_a_ghost_of_it(rig):
    ana, bob = await rig.player(), await rig.player()
    source = await ana.create(seats=2)
    await bob.do("join", match=source)
    for player in (ana, bob):
        await player.guess(source, 37)
    offer = (await ana.do("offer_ghost", match=source))["match"]
    for player in (ana, bob):
        assert (await player.ask("race_ghost", match=offer))["code"] == "not_allowed"
    await (await rig.player()).do("race_ghost", match=offer)


@pytest.mark.parametrize("skew_ms", [2_100, -2_100, 45_000])
async def test_quick_match_pairs_across_nodes_whose_clocks_differ(redis_rig, skew_ms):
    rig = redis_rig
    skewed = await rig.start(clock=lambda: rig.clock() + skew_ms)
    for nodes in [(rig.node, skewed), (skewed, rig.node), (rig.node, rig.node)]:
        first, second = [await rig.player(node=node) for node in nodes]
        asked = await first.send("quick")
        await eventually(lambda: waiting(rig))
        assert (await second.do("quick"))["match"] == (await first.wait_for(re=asked))["match"]
    assert len(await rig.store.events.codes()) == 3


async def test_no_leaderboard_place_comes_from_leaving_the_misses_open(rig):
    ana = await rig.player()
    missed = [await ana.create() for _ in range(MOST_OPEN_RANKED)]
    for code in missed:
        await ana.guess(code, 50)
    code = await ana.create()
    for _ in range(5):
        await ana.guess(code, 37)
        code = (await ana.do("rematch", match=code))["match"]
    assert not (await ana.do("get_stats"))["profile"].get("ratings")

    await ana.do("leave", match=missed[0])
    await ana.guess(await ana.create(), 37)
    (rating,) = (await ana.do("get_stats"))["profile"]["ratings"]
    assert rating["rounds"] == 2


async def test_a_host_holds_a_rematch_that_their_rival_opened_and_changes_its_race(rig):
    ana, bob = await rig.player(), await rig.player()
    code = await ana.create(seats=2)
    await bob.do("join", match=code)
    await ana.do("end_match", match=code)
    following = (await bob.do("rematch", match=code))["match"]
    await ana.do("rematch", match=code, hold_start=True)
    await ana.do("set_race", match=following, format="sprint", first_to=3)
    await ana.do("start", match=following)
    *_, changed, started = await rig.export(following)
    assert (changed["settings"]["first_to"], started["type"]) == (3, "round_started")
