"""The plain tables, the manual's queries of them, and finding matches."""

import io
import re
from urllib.parse import quote

import pytest

from hotcold_protocol.rules.state import Player
from hotcold_server.archive.location import read_location
from hotcold_server.storage import StoreConfig, open_store
from tests.docs.pages import fenced, page, table_headed
from tests.server.archive.site import Site
from tests.support.databases import sql
from tests.support.nodes import eventually
from tests.support.processes import free_port
from tests.support.seasons import played

MANUAL = page("archive.md")


async def test_the_manuals_query_gives_what_it_says(site):
    bot = Player("b", "Bot", bot=True)
    await site.add(
        played(1, {"ana": [3, 5], "bob": [4, 6]}),
        played(2, {"ana": [7], "bob": [2], bot: [1]}, mode="hilo"),
        played(3, {"bob": [0], "ana": [4]}),
        played(2000, {"ana": [2]}),
    )
    await site.archiver.follow()
    (table,) = (site.sql(query) for query in fenced(MANUAL, "sql"))
    assert [(*rest, float(average)) for *rest, average in table] == [
        ("Ana", 3, 3, 3.5),
        ("Bob", 2, 0, 5.0),
    ]


async def test_the_plain_tables_are_as_the_manual_lists_them_and_hold_nothing_hidden(site):
    site.secret_index = 86
    ana = await site.player("Robert'); DROP TABLE x;")
    daily = (await ana.do("daily"))["match"]
    await ana.guess(daily, 61, 87)
    await site.node.projections.caught_up("records", 30)
    await site.archiver.follow()
    hidden = (await site.store.read(daily)).state.created.hidden
    for table in ("matches", "results"):
        listed = [row[0] for row in table_headed(MANUAL, f"In `{table}`")[1:]]
        (row,) = site.sql(
            f"SELECT {', '.join(re.findall('`(.+?)`', ''.join(listed)))} FROM {table}"
        )
        assert [row] == site.sql(f"SELECT * FROM {table}")
        values = row[:-1] if table == "results" else row
        assert not {87, 61, hidden.origin} & set(values)
    assert site.sql("SELECT name, guesses FROM results") == [("Robert'); DROP TABLE x;", 2)]


async def test_matches_are_found_in_both_stores_by_code_id_or_name(site):
    odd = Player("odd", "100% O'Zoë :x")
    old = [played(1, {odd: [2]}), played(2, {"bob": [2]})]
    await site.add(*old)
    await site.an_hour_later()
    await site.add(recent := played(3, {"bob": [3], odd: [2]}))
    await site.archiver.follow()
    live = await (await site.player("Zoë")).create()

    async def found(search, most=20, live_only=False):
        return [one.match for one in await site.admin.find(search, most, live_only)]

    assert await found("") == [live, recent.code, old[1].code, old[0].code]
    assert await found("", most=3) == [live, recent.code, old[1].code]
    assert await found("ZOE\u0308") == await found("zoe") == [live, recent.code, old[0].code]
    assert await found("zoë", live_only=True) == [live]
    assert await found("odd") == await found("% o'") == [recent.code, old[0].code]
    assert await found(old[1].code.lower()) == [old[1].code]
    assert await found("_") == []


@pytest.mark.parametrize(
    "url",
    [
        "archive.db",
        "mysql://u:hush@h/d",
        "sqlite://",
        "postgresql://u:hu/sh@h/d",
        "postgres://u:hu@sh@h/d",
        "postgres://u:12/sh@h/d",
        "postgres://u:hu%zzsh@h/d",
        "postgres://u:hush@h/d?sslmood=require",
    ],
)
def test_a_url_that_cannot_be_read_is_refused_and_not_repeated(url):
    with pytest.raises(OSError, match="archive's URL") as refusal:
        read_location(url)
    assert "sh@" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("u:hush@db:6432/games?sslmode=require", "db:6432/games"),
        ("u:hush@one:1,[::1]:2/games?target_session_attrs=read-write", "one:1,::1:2/games"),
        ("%2Fvar%2Frun%2Fpostgresql/games", "/var/run/postgresql/games"),
        ("/games?host=/tmp&password=hu@sh", "/tmp/games"),
        ("db?password=hu@sh&dbname=games", "db/games"),
        ("u:hu?s#h@db/games", "db/games"),
        ("/games", "this machine/games"),
    ],
)
def test_a_url_is_read_as_libpq_reads_it(url, place):
    assert read_location(f"postgresql://{url}").description == f"PostgreSQL at {place}"


async def test_postgresql_is_reached_by_its_second_host_and_by_its_socket_folder(postgres):
    for place in (f"127.0.0.1:{free_port()},127.0.0.1", quote(str(postgres.folder), safe="")):
        url = postgres.new_database().replace("127.0.0.1", place) + "&password=a@b"
        async with open_store(StoreConfig(memory=True, archive=url)) as store:
            assert store.warnings == () and await store.archive.in_use()


async def test_a_latin1_database_takes_every_name(postgres):
    sql(postgres.url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0")
    async with Site(None, postgres.url.removesuffix("postgres") + "latin") as site:
        site.store_config = site.store_config._replace(memory=True)
        await site.start()
        await site.add(game := played(1, {Player("l", "Łukasz 🎲"): [3], Player("z", "Zoë"): [4]}))
        await site.an_hour_later()
        assert (await site.store.read(game.code)).events == game.events
        names = site.sql("SELECT name FROM results ORDER BY player")
        assert names == [(r"\u0141ukasz \U0001f3b2",), ("Zoë",)]
        assert [one.match for one in await site.admin.find("łukasz", 5)] == [game.code]


async def test_a_node_starts_while_postgresql_is_away_and_says_so_without_the_password():
    url = f" postgres+psycopg2://u:hush@127.0.0.1:{free_port()}/games?password=hush "
    async with open_store(StoreConfig(memory=True, archive=url)) as store:
        (warning,) = store.warnings
    assert "PostgreSQL at 127.0.0.1" in warning and "refused" in warning and "hush" not in warning


async def test_a_tournaments_code_finds_its_tables_in_either_store(site):
    ana, bob = await site.player(), await site.player()
    await site.won(ana)
    asked = {"system": "knockout", "entrants": 2, "game": {"countdown_seconds": 0}}
    code = (await ana.do("create_tournament", **asked))["tournament"]
    for player in (ana, bob):
        await player.do("enter", tournament=code)
    (table,) = await eventually(lambda: site.admin.find(code.lower(), 20))
    for player in (ana, bob):
        await player.do("join", match=table.match)
    await ana.guess(table.match, 37)
    await bob.do("leave", match=table.match)
    await site.an_hour_later()
    assert table.match not in site.in_redis()
    assert [one.match for one in await site.admin.find(code, 20)] == [table.match]
    assert await site.admin.dump(io.BytesIO()) == (2, 1)
