import re
import subprocess
import sys
from urllib.request import urlopen

from hotcold_protocol.client import connect
from hotcold_protocol.client.address import DEFAULT_SERVER
from hotcold_protocol.rules.identity.names import LONGEST_TITLE
from hotcold_protocol.rules.tournaments import evolve, settings
from hotcold_protocol.rules.tournaments.running import advance, entering, organising
from hotcold_protocol.rules.tournaments.systems import SYSTEMS
from hotcold_protocol.terminal.session.session import PlayOptions
from hotcold_protocol.terminal.tournaments.commands import Commands
from hotcold_server.sockets.tournaments import MOST_FOLLOWED
from tests.docs.pages import DOCS, fenced, page, table_headed
from tests.support.processes import HOTCOLD

PAGE = page("tournaments.md")


def words_in(heading, column):
    rows = table_headed(PAGE, heading)[1:]
    return {word for row in rows for word in re.findall(r"`(?:await )?(\w+)[^`]*`", row[column])}


def test_the_library_example_prints_what_the_page_shows(server):
    source = fenced(PAGE, "python")[0].replace(DEFAULT_SERVER, server)
    printed = subprocess.check_output([sys.executable, "-c", source], text=True, timeout=90)
    assert printed == fenced(PAGE, "text")[0]


async def test_the_first_command_gives_a_link_with_the_listed_names_words_and_routes(server):
    words = fenced(PAGE, "sh")[0].partition("#")[0].split()[1:]
    link = subprocess.check_output([HOTCOLD, *words, "--server", server], text=True).strip()
    async with connect(server) as client:
        cup = await client.enter(link)
        assert words_in("On `Tournament`", 0) == {name for name in dir(cup) if name[0] != "_"}
        typed = {command.word for command in Commands(client, cup, None, PlayOptions()).all()}
        assert words_in("Who", 1) | {"help"} == typed
        for route, _ in table_headed(PAGE, "Route")[1:]:
            path = route.strip("`").replace("CODE", cup.code).replace("PLAYER", client.player)
            with urlopen(server + path, timeout=60) as response:
                assert response.read()


def test_the_limits_are_the_rules_own_and_every_file_that_is_linked_exists():
    sizes = {row[0].strip("`"): row[1] for row in table_headed(PAGE, "System")[1:]}
    assert sizes == {name: f"{one.fewest}–{one.most}" for name, one in SYSTEMS.items()}
    values = " ".join(value for _, value in table_headed(PAGE, "Limit")[1:])
    assert [int(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d+)*", values)] == [
        LONGEST_TITLE,
        settings.SHORTEST_WAIT,
        settings.LONGEST_WAIT,
        1,
        settings.LONGEST_RACE // 86_400,
        organising.MOST_TABLES,
        entering.MOST_REQUESTS,
        entering.MOST_EVER_ENTERED,
        entering.MOST_EVENTS,
        evolve.UNMET_KEPT,
        MOST_FOLLOWED,
        advance.IDLE_DAYS,
        advance.LADDER_IDLE_DAYS,
    ]
    assert [path for path in re.findall(r"\]\(([^)#]+)", PAGE) if not (DOCS / path).exists()] == []
