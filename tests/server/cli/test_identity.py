import re
import shlex
import shutil
import stat
import subprocess
from pathlib import Path

import pytest

from hotcold_protocol.client.address import IdentityLink, identity_link, read_identity_link
from hotcold_protocol.rules.identity.codes import player_id
from hotcold_protocol.terminal.identity import find_identity, load_token, saved_identities
from tests.docs.pages import fenced, page
from tests.support.processes import HOTCOLD
from tests.support.terminal import ENTER, Piped, Terminal

HERE = "http://127.0.0.1:8765"
TOKEN = "from-the-phone_0123456789"
LINK = f"{HERE}/#identity={TOKEN}&name=Zo%C3%AB%20%26%20co"
RELEASED = Path(__file__).parents[2] / "release/format1/identities"


def hotcold(*words, typed="", status=0):
    """Its stdout and stderr. It has no terminal."""
    done = subprocess.run(
        [HOTCOLD, *words], input=typed.encode(), capture_output=True, start_new_session=True
    )
    out, errors = done.stdout.decode(), done.stderr.decode()
    assert (done.returncode, "Traceback" in errors) == (status, False), errors
    return out, errors


def test_a_link_is_written_and_read_as_people_paste_it():
    identity = IdentityLink(HERE, TOKEN, "Zoë & co")
    assert identity_link(identity) == LINK
    for pasted in (LINK, f" <{LINK}>\r\n", f"'{LINK}'", LINK.replace("%20", "+")):
        assert read_identity_link(pasted) == identity
    assert read_identity_link(f"https://a.example/games/#identity={TOKEN}") == (
        ("https://a.example/games", TOKEN, None)
    )


def test_a_released_identity_is_shown_without_its_token_and_exported_unchanged(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "config/hotcold/identities")
    token = "cb-LChFjsxpLJF7tKU9FXC92bxkJTGqg"
    for words in (["--name", "Ana"], []):
        shown = "".join(hotcold("identity", *words))
        assert f"Ana (id {player_id(token)})" in shown and token not in shown
    link = f"{HERE}/#identity={token}&name=Ana\n"
    assert hotcold("identity", "--name", "Ana", "export")[0] == link
    drawn, _ = hotcold("identity", "export", "--name", "Ana", "--qr", "--address", "10.0.0.2")
    assert "█" in drawn and drawn.endswith(link.replace("127.0.0.1", "10.0.0.2"))
    assert "No identity is saved" in hotcold("identity", "export", status=1)[1]
    assert [file.read_bytes() for file in folder.iterdir()] == [
        file.read_bytes() for file in RELEASED.iterdir()
    ]


def test_an_import_keeps_the_identity_that_it_replaces_and_can_be_undone():
    before = load_token(HERE, None)
    out, asked = hotcold("identity", "import", typed=f"\ufeff{LINK}\r\nYes\r\n")
    assert TOKEN not in out + asked
    assert load_token(HERE, None) == load_token(HERE, "Zoë & co") == TOKEN
    assert {stat.S_IMODE(one.path.stat().st_mode) for one in saved_identities()} == {0o600}
    link, _ = hotcold("identity", "export", "--name", re.search(r"--name (old-\w+)", asked)[1])
    hotcold("identity", "import", typed=f"{link}y\n")
    assert load_token(HERE, None) == before


def test_an_import_takes_no_name_from_another_player_and_with_a_name_leaves_the_default():
    namesake = load_token(HERE, "Zoë & co")
    hotcold("identity", "import", "--name", "Phone", typed=f"{LINK}\ny\n")
    assert (load_token(HERE, "Phone"), find_identity(HERE, None)) == (TOKEN, None)
    assert "you are still" in hotcold("identity", "import", typed=f"{LINK}\ny\n")[0]
    assert load_token(HERE, "Zoë & co") == namesake


@pytest.mark.parametrize(
    ("words", "typed", "status", "says"),
    [
        (["identity", "import"], f"{LINK}\nno\n", 1, "Nothing was imported"),
        (["identity", "import"], LINK, 1, "no terminal to ask"),
        (["identity", "import"], f"{TOKEN}\ny\n", 1, "not an identity link"),
        (["identity", "import"], f"{LINK[:40]}\ny\n", 1, "cut short"),
        (["identity", "import"], f"http://127.0.0.1:1/#identity={'t' * 31}\ny\n", 1, "cut short"),
        (["identity", "import", TOKEN], "y\n", 2, "command line"),
        (["identity", "import", LINK], "y\n", 2, "command line"),
        (["play", LINK], "", 2, "command line"),
    ],
)
def test_a_refusal_saves_nothing_and_never_repeats_the_token(words, typed, status, says):
    said = "".join(hotcold(*words, typed=typed, status=status))
    assert says in said and TOKEN not in said
    assert saved_identities() == []


def test_a_link_pasted_at_the_prompt_stays_hidden_and_its_player_plays(server):
    with Terminal("identity", "import") as terminal:
        terminal.see("Paste the identity link")
        terminal.type(LINK.replace(HERE, server) + ENTER)
        terminal.see(r"\[y/N\]")
        terminal.type("y" + ENTER)
        assert terminal.finish() == 0
        assert TOKEN.encode() not in terminal.raw
    with Piped("play", "--server", server) as player:
        player.hear(r"Zoë & co \(you\) joined")


def test_the_manuals_move_to_a_new_address_asks_on_the_terminal():
    (example,) = (text for text in fenced(page("terminal.md"), "sh") if "identity export" in text)
    token = load_token("old.example", None)
    command = example.replace("hotcold", shlex.quote(str(HOTCOLD)))
    with Terminal("-c", command, program="/bin/sh") as terminal:
        terminal.see(r"(?s)would be sent to http://new.example.*\[y/N\]")
        terminal.type("y" + ENTER)
        assert terminal.finish() == 0
    assert load_token("new.example", None) == load_token("old.example", None) == token
