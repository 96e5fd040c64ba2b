import json
import re
from urllib.request import urlopen

import msgspec
from websockets.sync.client import connect

from hotcold_protocol.client.address import socket_url
from hotcold_protocol.reference import generate
from hotcold_protocol.rules.game.modes import resolve_settings
from hotcold_protocol.rules.identity.names import LONGEST_NAME
from hotcold_protocol.wire.commands import Create
from hotcold_protocol.wire.vocabulary import Settings
from hotcold_server import limits
from tests.docs.pages import DOCS, fenced, page, table_headed
from tests.protocol.wire.schemas import validator

PAGE = page("protocol.md")


def test_the_generated_files_are_current():
    stale = [path.name for path, text in generate(DOCS).items() if path.read_text("utf-8") != text]
    assert not stale, "run: python -m hotcold_protocol.reference docs"


def test_the_conversation_is_what_a_server_says(server):
    code = None
    with connect(socket_url(server)) as socket:
        for line in fenced(PAGE, "text")[0].splitlines():
            if line.startswith(">"):
                socket.send(line[2:].replace("CODE", json.dumps(code)))
                continue
            received = json.loads(socket.recv(timeout=30))
            code = code or received.get("match")
            shown = json.loads(line[2:].replace("CODE", json.dumps(code)).replace("…", "null"))
            validator().validate(received)
            assert received == {
                field: received[field] if value is None else value for field, value in shown.items()
            }


def test_every_setting_is_listed_with_its_default():
    rows = table_headed(PAGE, "Setting")[1:]
    listed = [name for row in rows for name in re.findall(r"`(\w+)`", row[0])]
    assert listed == [field for field in Settings.__struct_fields__ if field != "mode_rules"]
    race = msgspec.to_builtins(resolve_settings(Create(seats=2)))
    race |= {field: getattr(Create(), field) for field in ("seats", "first_to", "reactions")}
    for names, default, _ in rows:
        if names not in ("`low`, `high`", "`spectators_see`"):
            assert default.split(";")[0].strip("`") == str(race[names.strip("`")]).lower()


def test_the_limits_are_the_servers():
    text = " ".join(PAGE.split())
    assert f"at most {limits.MESSAGE_BYTES // 1024} KiB" in text
    assert f"hold {limits.SUBSCRIPTIONS} subscriptions" in text
    assert f"within {limits.HELLO_SECONDS} seconds" in text
    assert f"at most {LONGEST_NAME} characters" in text


def test_every_route_answers_with_the_object_that_it_names(server):
    with connect(socket_url(server)) as socket:

        def ask(**command):
            socket.send(json.dumps({"id": 1, **command}))
            while (reply := json.loads(socket.recv(timeout=30))).get("re") != 1:
                pass
            validator("reply").validate(reply)
            assert reply["type"] != "error", reply
            return reply

        player = ask(type="hello")["player"]
        code = ask(type="create", mode="hilo", high=2)["match"]
        ask(type="guess", match=code, round=1, value=0)
        ask(type="resign", match=code, round=1)
        ask(type="get_stats")
        lobby = ask(type="create", seats=2, public=True)["match"]

        for paths, gives in table_headed(PAGE, "Path")[1:]:
            for path in re.findall("`(.*?)`", paths):
                url = server + path.replace("CODE", code).replace("PLAYER", player)
                with urlopen(url, timeout=30) as response:
                    assert response.status == 200
                    if named := re.search(r"\[(\w+)\]\(#", gives):
                        body = json.load(response)
                        report = body["matches"][0] if named[1] == "Listing" else body
                        validator(named[1]).validate(report)
        ask(type="leave", match=lobby)
