import subprocess

import pytest

from hotcold_server.web.assets.linker import Linker, LinkError
from tests.support.processes import require

SOURCES = {
    "main.js": """// A comment, with import("./nowhere.js") in it.
import * as all from "./lib/all.js";
import {
  count as bump,
  where,
} from "./lib/counter.js";

/** @param {import("./nowhere.js").Type} name */
const link = "https://example.org/* no comment */";
const [one, two] = [ran(import("./one.js")), ran(import("./two.js"))];
function ran(module) {
  return module.then(({ run }) => run());
}
Promise.all([one, two]).then((got) => {
  const names = Object.keys(all).sort();
  console.log(JSON.stringify([got.sort(), bump(), names, link, where.slice(-15)]));
});
""",
    "lib/counter.js": """let total = 0;
export function count() {
  return ++total;
}
export const where = import.meta.url;
""",
    "lib/all.js": """export { count as next } from "./counter.js";
const a = 1;
export { a as b };
""",
    "lib/shared.js": "export const calls = [];\n",
    **dict.fromkeys(
        ("one.js", "two.js"),
        """import { count } from "./lib/counter.js";
import { calls } from "./lib/shared.js";
export async function run() {
  return [count(), calls.push(0)];
}
""",
    ),
}


def run(folder, files):
    for path, text in {**files, "package.json": '{"type": "module"}'}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return subprocess.check_output([require("node"), folder / "main.js"], text=True)


def test_linked_modules_do_what_their_sources_do_and_each_runs_once(tmp_path):
    linked = Linker(SOURCES).program("main.js")
    assert set(linked) == {"main.js", "one.js", "two.js"}
    assert "total" not in linked["one.js"] and "A comment" not in linked["main.js"]
    said = run(tmp_path / "linked", linked)
    assert said == run(tmp_path / "sources", SOURCES)
    assert said.startswith("[[[1,1],[2,2]],3,")


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("export let score = 0;", "export let score"),
        ("export default 1;", "export default"),
        ('import other from "./other.js";', "import other"),
        ("const part = (name) => import(name);", r"import\(name\)"),
        ('import { a } from "./gone.js";', "main.js imports gone.js: no such module"),
        ('const part = () => import("./gone.js");', "gone.js: no such module"),
        ('import { a } from "./other.js";', "other.js imports main.js: a cycle"),
    ],
)
def test_what_would_behave_differently_is_refused_by_name(source, fault):
    with pytest.raises(LinkError, match=fault):
        Linker({"main.js": source, "other.js": 'import { b } from "./main.js";'}).program("main.js")
