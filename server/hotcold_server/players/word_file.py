"""Reads a list of words in the forms in which such lists are published and saved."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress

_COMMENT = re.compile(r"(^|\s)#.*")
_BETWEEN_WORDS = re.compile("[,;\t，、；،]")
_MOST_WORDS_IN_A_LONE_PHRASE = 3


def read_words(saved: bytes) -> list[str]:
    """The words and phrases of a file. Raises a ValueError that says how to mend it."""
    wide = saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = saved.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("save it as UTF-8") from None
    lines = [_COMMENT.sub("", line) for line in text.splitlines()]
    if "".join(lines).lstrip().startswith(("[", "{")):
        with suppress(json.JSONDecodeError):
            lines = list(_json_words(json.loads("\n".join(lines))))
    words = [word.strip() for line in lines for word in _BETWEEN_WORDS.split(line) if word.strip()]
    if len(words) == 1 and len(words[0].split()) > _MOST_WORDS_IN_A_LONE_PHRASE:
        raise ValueError("it is all one phrase, so put commas or line breaks between its words")
    return words


def _json_words(value: object) -> Iterator[str]:
    """Takes a list of words, or an object of such lists, as when there is one for each language."""
    if isinstance(value, dict):
        lists = [one for one in value.values() if isinstance(one, list)]
        value = [word for one in lists for word in one] if lists else None
    if not isinstance(value, list) or not all(isinstance(one, str | int) for one in value):
        raise ValueError('as JSON it must be a list of words, such as ["turnip", "swede"]')
    return map(str, value)
