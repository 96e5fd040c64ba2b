"""Checks of the page's source. Its folders are layers: each imports only from those before it."""

import re
from importlib.resources import files
from pathlib import Path

PAGE = Path(str(files("hotcold_clients") / "page"))
LAYERS = [
    *("match", "client", "net", "ui", "board", "stage", "records", "review", "room"),
    *("play", "watch", "start", "anytime", "tournaments", "."),
]
MODULES = {path: path.read_text("utf-8") for path in PAGE.rglob("*.js")}


def layer(path):
    return LAYERS.index(str(path.resolve().parent.relative_to(PAGE.resolve())))


def test_no_import_points_up():
    imports = [
        (path, path.parent / target)
        for path, source in MODULES.items()
        for target in re.findall(r'(?:from |import ?\(?)"(\.[^"]+)"', source)
    ]
    assert len(imports) > len(MODULES)
    assert [(path, target) for path, target in imports if layer(target) > layer(path)] == []


def test_the_layers_below_ui_never_touch_the_document():
    dom = re.compile(r"\b(document|window)\.\w|\b(HTML\w*|SVG\w*)?Element\b")
    touching = {layer(path) for path, source in MODULES.items() if dom.search(source)}
    assert min(touching) == LAYERS.index("ui")


def test_the_client_needs_nothing_that_node_lacks():
    dom = re.compile(r"(?<![.\w])(location|history|localStorage|navigator|addEventListener)[.(]")
    for path, source in MODULES.items():
        assert layer(path) > LAYERS.index("client") or not dom.search(source), path


def test_no_folder_has_more_than_a_dozen_files():
    for folder in {path.parent for path in PAGE.rglob("*.*")}:
        assert len(list(folder.glob("*.*"))) <= 12, folder


def test_the_styles_need_nothing_that_the_chromium_103_of_obs_30_lacks():
    """`:has()` and container queries only add to a layout that works without them."""
    newer = re.compile(
        r"^\s*(translate|scale|rotate):|\d[dsl]v[hw]\b|color-mix\(|oklch\(|subgrid|^\s*&"
        r"|@media[^{]*[<>]",
        re.MULTILINE,
    )
    found = {path.name: newer.search(path.read_text("utf-8")) for path in PAGE.glob("style/*.css")}
    assert found
    assert not any(found.values()), found
