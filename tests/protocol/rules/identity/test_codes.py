from hotcold_protocol.rules.identity.codes import is_code, match_code, read_code


def test_a_code_is_six_characters_with_no_look_alikes():
    codes = {match_code("origin", attempt) for attempt in range(300)}
    assert len(codes) == 300
    assert all(len(code) == 6 and is_code(code) for code in codes)
    assert not set("".join(codes)) & set("0O1IL")


def test_a_code_is_read_as_people_type_it():
    assert read_code(" abC234\n") == read_code("ＡＢＣ２３４") == "ABC234"
    assert not any(map(is_code, ["ABC23", "ABC2345", "ABC230", ""]))
