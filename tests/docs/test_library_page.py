import ast
import inspect
import re

from hotcold_protocol import client
from hotcold_protocol.client.address import DEFAULT_SERVER
from tests.docs.pages import fenced, page, table_headed

PAGE = page("library.md")


async def test_the_examples_print_what_the_page_shows(server, capsys):
    names = {}
    for example in fenced(PAGE, "python"):
        source = example.replace(DEFAULT_SERVER, server)
        running = eval(compile(source, "library.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(running):
            await running
    assert capsys.readouterr().out == "".join(fenced(PAGE, "text"))


def listed(heading):
    rows = table_headed(PAGE, heading)[1:]
    return {name for row in rows for name in re.findall(r"`(?:await )?(\w+)[^`]*`", row[0])}


async def test_the_public_names_are_the_listed_ones(server):
    assert listed("In `hotcold_protocol.client`") == set(client.__all__)
    async with client.connect(server) as player:
        game = await player.create()
        for heading, instance in (("On `Client`", player), ("On `Game`", game)):
            assert listed(heading) == {name for name in dir(instance) if name[0] != "_"}
        await game.leave()
