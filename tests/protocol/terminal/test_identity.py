import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from hotcold_protocol.terminal.connecting import connect_as, remember_name
from hotcold_protocol.terminal.identity import adopt, load_identity, load_token, new_identity

HERE = "http://127.0.0.1:8765"


def saved(tmp_path):
    (path,) = (tmp_path / "config/hotcold/identities").iterdir()
    return path


def test_every_spelling_of_a_server_is_one_identity():
    spellings = [HERE, "localhost", "localhost:8765", "ws://LOCALHOST:8765/ws", "[::1]:8765"]
    assert len({load_token(server, "Ana") for server in spellings}) == 1
    assert load_token("https://a.example", None) == load_token("wss://a.example:443/", None)


def test_each_name_and_each_server_has_its_own():
    people = [(HERE, None), (HERE, "Ana"), (HERE, "Ben"), ("localhost:9", "Ana")]
    people += [("http://a.example:1", "Ana"), ("https://a.example:1", "Ana")]
    assert len({load_token(*person) for person in people}) == len(people)


def test_a_name_is_the_same_however_it_was_typed():
    assert load_token(HERE, " Zoe\u0308 ") == load_token(HERE, "Zoë")


def test_the_file_is_private_and_has_a_version(tmp_path):
    token = load_token(HERE, "Ana")
    assert stat.S_IMODE(saved(tmp_path).stat().st_mode) == 0o600
    assert json.loads(saved(tmp_path).read_text()) == {
        "format": 1,
        "server": "http://localhost:8765",
        "name": "Ana",
        "token": token,
    }


def test_terminals_that_start_together_agree(tmp_path):
    with ThreadPoolExecutor(16) as pool:
        tokens = set(pool.map(lambda _: load_token(HERE, "Ana"), range(16)))
    assert tokens == {json.loads(saved(tmp_path).read_text())["token"]}


def test_a_file_saved_again_by_an_editor_reads_the_same(tmp_path):
    token = load_token(HERE, None)
    path = saved(tmp_path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_token(HERE, None) == token


@pytest.mark.parametrize(
    ("content", "says"), [(b"{", "damaged"), (b"\xff", "damaged"), (b'{"format": 2}', "newer")]
)
def test_a_file_that_cannot_be_used_is_named_and_kept(tmp_path, content, says):
    load_token(HERE, None)
    saved(tmp_path).write_bytes(content)
    with pytest.raises(OSError, match=f"{saved(tmp_path).name} is .*{says}"):
        load_token(HERE, None)
    assert saved(tmp_path).read_bytes() == content


def test_a_name_with_an_invisible_character_keeps_its_own_identity():
    assert load_token(HERE, "Ana\u200b") != load_token(HERE, "Ana")


def renamed(name, to, server=HERE):
    adopt(identity := replace(load_identity(server, name), plays_as=to))
    return identity


def test_a_new_name_selects_its_player_from_then_on():
    ivi = renamed("Ivi", "Ivy")
    adopt(replace(ivi, name=""))
    before = ivi.path.read_bytes()
    assert load_token(HERE, "Ivy") == load_token(HERE, "Ivi") == ivi.token
    assert ivi.path.read_bytes() == before
    for name in ("", "Ivi", "Ivy"):
        renamed(name, "Zed")
    assert load_token(HERE, "Ivy") == ivi.token


def test_a_new_name_selects_nobody_if_it_is_taken_shared_replaced_or_elsewhere():
    ana = load_token(HERE, "Ana")
    others = [renamed("a", "Ana"), renamed("b", "Bo"), renamed("c", "Bo"), renamed(None, "Cy")]
    others.append(renamed("d", "Di", "a.example"))
    adopt(new_identity(HERE, None))
    assert load_token(HERE, "Ana") == ana
    assert not {load_token(HERE, name) for name in ("Bo", "Cy", "Di")} & {o.token for o in others}


async def test_the_name_that_selects_a_player_does_not_undo_a_later_one(rig):
    async with connect_as(rig.url, load_identity(rig.url, "Ana"), "Ana") as first:
        assert first.name == "Ana"
        await first.set_name("Bea")
        remember_name(first)
    await (await rig.player(token=first.token)).do("set_name", name="Cat")
    async with connect_as(rig.url, load_identity(rig.url, "Ana"), "Ana") as again:
        assert (again.player, again.name) == (first.player, "Cat")
