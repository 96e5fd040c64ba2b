"""Reads a list of words in the forms in which such lists are published and saved."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress

_COMMENT = re.compile(r"(^|\s)#.*")
_BETWEEN_WORDS = re.compile(r"[,;\t，、；،]|(?<=\w\w) ?\| ?(?=\w\w)")
"""A bar inside a word is a disguised letter, as in `ka|e`."""
_NO_WORD = re.compile(r"^\s*\d+[.)]\s|^[\w\s.:]+=\s*(?=[\[(])")
"""A line's number, or the start of a program that holds the list."""
_MOST_WORDS_IN_A_SURE_PHRASE = 2


def read_words(saved: bytes) -> list[str]:
    """The words and phrases of a file. Raises a ValueError that says how to mend it."""
    wide = saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = saved.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("save it as UTF-8") from None
    lines = [_COMMENT.sub("", line) for line in text.splitlines()]
    # JSON comes first, since a word in it may have what looks like a comment.
    for listed in (text, "\n".join(lines)):
        with suppress(json.JSONDecodeError):
            if listed.lstrip().startswith(("[", "{")):
                lines = list(_json_words(json.loads(listed)))
                break
    else:
        lines = [_NO_WORD.sub("", line) for line in lines]
        _require_separators([line for line in lines if line.strip()])
    return [word.strip() for line in lines for word in _BETWEEN_WORDS.split(line) if word.strip()]


def _require_separators(lines: list[str]) -> None:
    """Words with only spaces between them would be taken for phrases, and block nothing."""
    long = all(len(line.split()) > _MOST_WORDS_IN_A_SURE_PHRASE for line in lines)
    if lines and long and not any(map(_BETWEEN_WORDS.search, lines)):
        raise ValueError("each line is one long phrase, so put a comma after each word or phrase")


def _json_words(value: object) -> Iterator[str]:
    """Takes a list of words, or an object of such lists, as when there is one for each language."""
    if isinstance(value, dict):
        lists = [one for one in value.values() if isinstance(one, list)]
        value = [word for one in lists for word in one] if lists else None
    if not isinstance(value, list) or not all(isinstance(one, str | int) for one in value):
        raise ValueError('as JSON it must be a list of words, such as ["turnip", "swede"]')
    return map(str, value)
