"""Opening a match over HTTP, and waiting for its result."""

import asyncio
import json
import re

import jsonschema
import pytest

from hotcold_protocol.rules.game.clock import DAY_MS
from hotcold_protocol.rules.identity.codes import player_id
from hotcold_server.web import app as web_app
from hotcold_server.web import matches, new_match
from tests.support import api
from tests.support.nodes import eventually


async def seated(rig, opened, place, name="Somebody else"):
    player, seat = await rig.player(name), opened["seats"][place]
    await player.do("join", match=opened["match"], invitation=seat["invitation"])
    return player


async def test_each_invitation_seats_one_identity_under_its_name_and_the_winner_is_named(rig):
    opened = await api.opened(rig.url, players=["  Ana ", "Zoë"], mode="hilo")
    code, (first, second) = opened["match"], opened["seats"]
    assert (first["name"], second["name"]) == ("Ana", "Zoë")
    assert first["link"] == f"{rig.url}/m/{code}#invite={first['invitation']}"

    zoe, eve = await seated(rig, opened, 1), await rig.player("Ana")
    assert (await eve.ask("join", match=code))["code"] == "match_full"
    stolen = await eve.ask("join", match=code, invitation=second["invitation"])
    assert stolen["code"] == "not_invited"
    ana = await seated(rig, opened, 0)
    await zoe.guess(code, 37)
    await ana.guess(code, 50, 37)

    summary = await rig.json(f"/api/matches/{code.lower()}")
    assert summary["host"] == player_id(api.TOKEN)
    assert [(seat["player"], seat["guest"]) for seat in summary["players"]] == [
        (zoe.id, 1),
        (ana.id, 0),
    ]
    result = summary["result"]
    assert (result["winners"], result["winner_names"]) == ([zoe.id], ["Zoë"])
    assert [(row["name"], row["guesses"]) for row in result["standings"]] == [
        ("Zoë", 1),
        ("Ana", 2),
    ]
    public = json.dumps([summary, await rig.export(code)])
    assert first["invitation"] not in public and "digest" not in public


async def test_one_key_gives_one_match_on_any_node_and_over_the_socket_too(redis_rig):
    other = f"http://127.0.0.1:{(await redis_rig.start()).port}"
    asked = (api.opened(url, players=["Ana", "Bob"], key="k") for url in (redis_rig.url, other))
    first, second = await asyncio.gather(*asked)
    assert json.dumps(second).replace(other, redis_rig.url) == json.dumps(first)
    assert await api.opened(redis_rig.url, players=["Cat"], key="k") == first
    assert await (await redis_rig.player(token=api.TOKEN)).create(key="k") == first["match"]
    assert (await api.opened(other, token="x" * 16, key="k"))["match"] != first["match"]
    assert (await api.opened(other))["match"] != (await api.opened(other))["match"]


@pytest.mark.parametrize(
    ("fields", "seats", "taken"),
    [
        ({}, 1, 1),
        ({"players": ["Ana"], "seat": True}, 2, 1),
        ({"players": ["Ana", "Bob"], "format": "sprint", "first_to": 5}, 2, 0),
        ({"players": ["Ana"], "seats": 5, "invite_only": True}, 5, 0),
    ],
)
async def test_the_fields_are_those_of_create(rig, fields, seats, taken):
    opened = await api.opened(rig.url, **fields)
    summary = await rig.json(f"/api/matches/{opened['match']}")
    assert (summary["settings"]["seats"], len(summary["players"])) == (seats, taken)
    assert ("invitation" in opened) == ("invite_only" in fields)


async def test_bad_input_is_refused_with_its_cause_and_opens_nothing(rig):
    for body, token, status, cause in [
        ({}, None, 401, "Bearer"),
        ({}, "short", 401, "16 to 128"),
        (b"players=Ana", api.TOKEN, 400, "JSON"),
        (b"\xff", api.TOKEN, 400, "utf-8"),
        ([], api.TOKEN, 400, "object"),
        ({"player": ["Ana"]}, api.TOKEN, 400, "unknown field `player`"),
        ({"players": "Ana"}, api.TOKEN, 400, "$.players"),
        ({"low": None}, api.TOKEN, 400, "`low` is null"),
        ({"players": ["Ana", " \u200b"]}, api.TOKEN, 400, "`players[1]` is blank"),
        ({"players": ["Ana", "\u0410na"]}, api.TOKEN, 400, "two of them"),
        ({"players": ["ANI", "ani"]}, api.TOKEN, 400, "`players[1]`: two of them"),
        ({"mode": "rush"}, api.TOKEN, 400, "classic, expert"),
        ({"format": "Rush"}, api.TOKEN, 400, "duel, sprint. A Rush is"),
        ({"spectators_see": "all"}, api.TOKEN, 400, "everything"),
        ({"players": ["A" * 25]}, api.TOKEN, 400, "`players[0]`: A name has at most 24"),
        ({"players": ["Ana", "Bob"], "seats": 1}, api.TOKEN, 400, "seats"),
        ({"players": [f"P{n}" for n in range(101)]}, api.TOKEN, 400, "100"),
        (b" " * (new_match.BODY_BYTES + 1), api.TOKEN, 413, "at most"),
    ]:
        answer = await api.post(rig.url, body, token)
        assert answer[0] == status and cause in answer[1]["message"], (body, answer)
    assert await rig.store.events.codes() == []
    for body in (b"", b'\xef\xbb\xbf{"seats": 2}\r\n'):
        assert (await api.post(rig.url, body))[0] == 200


async def test_past_a_limit_it_is_refused_at_once(rig, monkeypatch):
    monkeypatch.setattr("hotcold_server.limits.OPEN_MATCHES", 1)
    monkeypatch.setattr(matches, "MOST_WAITING", 0)
    code = (await api.opened(rig.url))["match"]
    assert (await api.post(rig.url, {}))[0] == 429
    for wait, status in {"1": 429, "301": 400, "-1": 400, "nan": 400, "soon": 400, "": 200}.items():
        assert (await rig.get(f"/api/matches/{code}?wait={wait}"))[0] == status


async def test_a_wait_ends_with_the_match_on_any_node_or_at_its_time_or_as_the_node_stops(
    redis_rig,
):
    rig, routes = redis_rig, redis_rig.node._match_routes
    ana = await rig.player(node=await rig.start())
    code, unfinished = await ana.create(), await ana.create()
    assert (await rig.json(f"/api/matches/{code}?wait=0.05"))["ended"] is False
    waits = [
        asyncio.create_task(rig.json(f"/api/matches/{one}?wait=300")) for one in (code, unfinished)
    ]
    await eventually(lambda: routes._waiting == 2)
    await ana.guess(code, 37)
    assert (await waits[0])["result"]["winners"] == [ana.id]
    await rig.node.stop()
    assert (await waits[1])["ended"] is False


async def test_a_summary_has_no_open_secret_and_no_daily_number_before_its_day_ends(rig):
    async def summaries(secret):
        rig.secret_index = secret - 1
        player = await rig.player("Ana")
        code, daily = await player.create(), (await player.do("daily"))["match"]
        await player.guess(code, 50)
        await player.guess(daily, 50)
        await player.do("resign", match=daily, round=1)
        seen = json.dumps([await rig.json(f"/api/matches/{one}") for one in (code, daily)])
        for own in (code, daily, player.id):
            seen = seen.replace(own, "")
        rig.ahead_ms += DAY_MS
        assert (await rig.json(f"/api/matches/{daily}"))["rounds"][0]["secret"] == secret
        return re.sub(r"\d{13}", "", seen)

    assert await summaries(37) == await summaries(81)


async def test_the_openapi_document_has_every_route_and_describes_what_they_give(rig, monkeypatch):
    apps = []
    monkeypatch.setattr(web_app, "guard_origins", lambda app, _: apps.append(app) or app)
    await rig.start()
    document = await rig.json("/api/openapi.json")
    served = {route.path for route in apps[0].routes}
    assert {path for path in served if path.startswith("/api/")} == {
        *document["paths"],
        "/api/openapi.json",
    }
    names = [one["operationId"] for path in document["paths"].values() for one in path.values()]
    assert len(set(names)) == len(names)

    def check(content, value):
        schema = {**content["application/json"]["schema"], "components": document["components"]}
        jsonschema.validate(value, schema)

    asked = {"players": ["Ana"], "countdown_seconds": 0, "public": True}
    opening, opened = document["paths"]["/api/matches"]["post"], await api.opened(rig.url, **asked)
    assert opening["security"]
    check(opening["requestBody"]["content"], asked)
    with pytest.raises(jsonschema.ValidationError):
        check(opening["requestBody"]["content"], {"mode": "chess"})
    check(opening["responses"]["200"]["content"], opened)
    check(opening["responses"]["default"]["content"], (await api.post(rig.url, []))[1])

    ana = await seated(rig, opened, 0)
    await ana.guess(opened["match"], 50, 37)
    await ana.create(public=True)
    await ana.do("get_stats")
    tournament = (await ana.do("create_tournament", system="ladder"))["tournament"]
    await ana.do("enter", tournament=tournament)
    for path, operations in document["paths"].items():
        code = tournament if "tournaments" in path else opened["match"]
        status, headers, body = await rig.get(path.format(code=code, player=ana.id))
        assert (status == 401) == ("security" in operations["get"])
        if status == 401:
            continue
        content = operations["get"]["responses"]["200"]["content"]
        assert status == 200 and headers["Content-Type"].partition(";")[0] in content
        assert operations["get"]["description"]
        if "application/json" in content:
            check(content, json.loads(body))


async def test_names_that_only_differ_as_i_and_l_do_are_two_people(rig):
    assert len((await api.opened(rig.url, players=["Ian", "Lan", "Ali", "All"]))["seats"]) == 4
    for twins in (["Ian", "lan"], ["BOB", "Bob"], ["Bob", "\u0412\u041e\u0412"]):
        assert (await api.post(rig.url, {"players": twins}))[0] == 400


async def test_a_client_made_from_the_openapi_document_works_behind_two_proxies(rig):
    headers = {"X-Forwarded-Prefix": "/games/, /hotcold", "X-Forwarded-Proto": "https, http"}
    public = rig.url.replace("http", "https") + "/games/hotcold"
    document = json.loads((await rig.get("/api/openapi.json", headers=headers))[2])
    assert document["servers"] == [{"url": public}]
    assert (await rig.json("/api/openapi.json"))["servers"] == [{"url": rig.url}]
    fields = document["components"]["schemas"]["NewMatch"]["properties"]
    defaults = {name: field["default"] for name, field in fields.items() if "default" in field}
    _, opened = await api.post(rig.url, defaults | {"players": ["Ana", "Bob"]}, headers=headers)
    assert opened["link"] == f"{public}/m/{opened['match']}" and len(opened["seats"]) == 2
