import gzip
import re
import shutil

import pytest

from hotcold_server.web.assets.bundle import SOURCES, bundle


@pytest.mark.parametrize("path", ["style/wall.css", "watch/tv.js", "icon.svg"])
def test_a_change_to_any_file_gives_a_new_folder(tmp_path, path):
    shutil.copytree(SOURCES, tmp_path / "same")
    shutil.copytree(SOURCES, tmp_path / "changed")
    with (tmp_path / "changed" / path).open("a") as file:
        file.write(";")
    assert bundle(tmp_path / "same").folder == bundle().folder
    assert bundle(tmp_path / "changed").folder != bundle().folder


async def test_the_pages_files_are_kept_for_ever_and_another_versions_are_not_found(rig):
    _, headers, page = await rig.get("/")
    assert headers["Cache-Control"] == "no-cache"
    paths = re.findall(r'(?:href|src)="(static[^"]+)"', page.decode())
    assert len(paths) > 3
    for path in paths:
        status, headers, plain = await rig.get(f"/{path}", headers={"Accept-Encoding": "gzip;q=0"})
        assert status == 200 and "immutable" in headers["Cache-Control"]
        _, headers, sent = await rig.get(f"/{path}", headers={"Accept-Encoding": "br, gzip"})
        assert (gzip.decompress(sent) if "Content-Encoding" in headers else sent) == plain
        assert len(sent) <= len(plain) and headers["Vary"] == "Accept-Encoding"
    for path in ("static-000000000000/main.js", f"{bundle().folder}/nothing.js"):
        status, headers, _ = await rig.get(f"/{path}")
        assert (status, headers["Cache-Control"]) == (404, "no-store")


async def test_any_site_may_import_the_client_and_is_not_sent_it_twice(rig):
    _, headers, _ = await rig.get("/hotcold.js")
    assert headers["Content-Type"].startswith("text/javascript")
    assert headers["Access-Control-Allow-Origin"] == "*"
    assert (await rig.get("/hotcold.js", headers={"If-None-Match": headers["ETag"]}))[0] == 304
