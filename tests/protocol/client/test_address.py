import pytest

from hotcold_protocol.client.address import Target, read_server, read_target, socket_url


@pytest.mark.parametrize(
    ("typed", "socket"),
    [
        ("localhost:9000", "ws://localhost:9000/ws"),
        (" Den.local ", "ws://den.local:8765/ws"),
        ("[::1]:9000", "ws://[::1]:9000/ws"),
        ("http://den/", "ws://den/ws"),
        ("ws://den:9000/ws", "ws://den:9000/ws"),
        ("HTTPS://games.example/Hot/", "wss://games.example/Hot/ws"),
        ("wss://games.example/hot/ws", "wss://games.example/hot/ws"),
    ],
)
def test_every_spelling_of_a_server_finds_its_socket(typed, socket):
    assert socket_url(read_server(typed)) == socket


@pytest.mark.parametrize("typed", ["", "ftp://den", "den:port", "den:99999", "my den", "http://["])
def test_what_is_no_server_is_said_to_be_none(typed):
    with pytest.raises(ValueError, match="not a server address"):
        read_server(typed)


@pytest.mark.parametrize(
    ("typed", "target"),
    [
        (" abc234\n", ("ABC234", None, None)),
        ("abc 234.", ("ABC234", None, None)),
        ("ＡＢＣ２３４", ("ABC234", None, None)),
        ("den:9000/m/abc234/", ("ABC234", "http://den:9000", None)),
        ("https://x.example/hot/m/ABC234?view=overlay", ("ABC234", "https://x.example/hot", None)),
        ("http://den/m/ABC234#invite=XYZ", ("ABC234", "http://den", "XYZ")),
        ("http://den/m/ABC234#overlay&view=V", ("ABC234", "http://den", None, "V")),
    ],
)
def test_codes_and_links_are_read_as_pasted(typed, target):
    assert read_target(typed) == Target(*target)


@pytest.mark.parametrize("typed", ["ABC23", "ABC230", "http://den/m/"])
def test_what_is_no_code_is_said_to_be_none(typed):
    with pytest.raises(ValueError, match="not a match code"):
        read_target(typed)
