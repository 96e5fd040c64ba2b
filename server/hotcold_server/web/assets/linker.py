"""Joins ES modules into few files, since each request costs a far visitor a round trip.

This is no JavaScript parser. It relies on the layout that Biome enforces: an `import` or `export`
begins its line. It takes named imports and exports of constants, functions and classes, and refuses
other forms and cycles. It drops indentation, blank lines and comments that begin a line, also
inside a template string.

Each module becomes a function that gives its exports. A module that is named in an `import()` gets
a file of its own, with all that it needs and the page may still lack.
"""

import json
import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_COMMENT = re.compile(r"\n//.*|\n/\*(?:[^*]|\*(?!/))*\*/(?=\n)")
_IMPORT = re.compile(r'^(import|export) (?:\{([^}]*)\}|\* as (\w+)) from "(.+?)";', re.MULTILINE)
_EXPORT_LIST = re.compile(r"^export \{([^}]*)\};", re.MULTILINE)
_DECLARATION = re.compile(
    r"^export (?=(?:const|class|(?:async )?function\*?) ([\w$]+))", re.MULTILINE
)
_LAZY_IMPORT = re.compile(r'import\(\s*"(\.[^"]+)"\s*\)')
_INLINE_TYPE = re.compile(r"/\*\* @.*?\*/ ")
_LEFT_OVER = re.compile(r"\n(?:import|export) .*|import\(.*")

_USE = """const made = {};
const use = (path) => (made[path] ??= modules[path](use, later, import.meta.url));
"""
_LATER = """const later = async (path) => {
  if (!modules[path]) Object.assign(modules, (await import(`./${path}`)).default);
  return use(path);
};
"""


class LinkError(Exception):
    """A module cannot be joined to the others."""


@dataclass(frozen=True)
class _Module:
    function: str
    imports: list[str]
    lazy_imports: list[str]


class Linker:
    def __init__(self, sources: Mapping[str, str]) -> None:
        """`sources` has each module's text, by its path from the page's folder."""
        self._modules = {path: _read(path, text) for path, text in sources.items()}
        self._needs: dict[str, set[str]] = {}

    def program(self, entry: str) -> dict[str, str]:
        """The file that runs `entry`, and those that it may load later, by path."""
        first = self._needed_by(entry)
        # What is surely loaded when a module is asked for: what every module that asks has.
        loaded: dict[str, set[str]] = {}
        for path, module in self._modules.items():
            for lazy in module.lazy_imports:
                here = self._needed_by(path)
                loaded[lazy] = loaded.get(lazy, here) & here
        files = {
            lazy: f"export default {self._table(self._needed_by(lazy) - first - had)};\n"
            for lazy, had in loaded.items()
        }
        start = f"const modules = {self._table(first)};\n{_USE}{_LATER}use({json.dumps(entry)});\n"
        return files | {entry: start}

    def library(self, entry: str, names: Iterable[str]) -> str:
        """One module that needs no other, with these exports of `entry`."""
        table = self._table(self._needed_by(entry))
        exports = f"export const {{ {', '.join(names)} }} = use({json.dumps(entry)});\n"
        return f"const modules = {table};\n{_USE}const later = undefined;\n{exports}"

    def _table(self, paths: set[str]) -> str:
        rows = (f"{json.dumps(path)}: {self._modules[path].function},\n" for path in sorted(paths))
        return "{\n" + "".join(rows) + "}"

    def _needed_by(self, path: str, way: tuple[str, ...] = ()) -> set[str]:
        """A module and all that it imports, however indirectly."""
        if path in way or path not in self._modules:
            fault = "a cycle" if path in way else "no such module"
            raise LinkError(f"{' imports '.join((*way, path))}: {fault}.")
        if path not in self._needs:
            others = (self._needed_by(other, (*way, path)) for other in self._modules[path].imports)
            self._needs[path] = {path}.union(*others)
        return self._needs[path]


def _read(path: str, text: str) -> _Module:
    imports: list[str] = []
    lazy_imports: list[str] = []
    exports: list[str] = []

    def note(relative: str, among: list[str]) -> str:
        among.append(posixpath.normpath(posixpath.join(posixpath.dirname(path), relative)))
        return json.dumps(among[-1])

    def imported(found: re.Match[str]) -> str:
        keyword, listed, whole, source = found.groups()
        used = f"$use({note(source, imports)})"
        if keyword == "export":
            pairs = _pairs(listed) if listed else []
            exports.extend([f"{whole}: {used}"] if whole else [])
            exports.extend(f"{alias}: {used}.{name}" for name, alias in pairs)
            return ""
        names = whole or "{ " + ", ".join(_field(*pair) for pair in _pairs(listed)) + " }"
        return f"const {names} = {used};"

    def listed(found: re.Match[str]) -> str:
        exports.extend(_field(alias, name) for name, alias in _pairs(found[1]))
        return ""

    def declared(found: re.Match[str]) -> str:
        exports.append(found[1])
        return ""

    text = "".join(f"\n{line.lstrip(' ')}" for line in text.split("\n") if line)
    text = _INLINE_TYPE.sub("", _COMMENT.sub("", text))
    text = _DECLARATION.sub(declared, _EXPORT_LIST.sub(listed, _IMPORT.sub(imported, text)))
    text = _LAZY_IMPORT.sub(lambda found: f"$later({note(found[1], lazy_imports)})", text)
    if unknown := _LEFT_OVER.search(text):
        raise LinkError(f"{path} has a form that cannot be linked: {unknown[0].strip()}")
    text = text.replace("import.meta.url", f"new URL({json.dumps(path)}, $root).href")
    function = f"($use, $later, $root) => {{{text}\nreturn {{ {', '.join(exports)} }};\n}}"
    return _Module(function, imports, lazy_imports)


def _pairs(listed: str) -> list[tuple[str, str]]:
    """Each name and its alias, from the likes of `a, b as c`."""
    entries = (entry.split() for entry in listed.split(","))
    return [(words[0], words[-1]) for words in entries if words]


def _field(key: str, value: str) -> str:
    return key if key == value else f"{key}: {value}"
