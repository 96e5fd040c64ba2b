"""Players' names: made up, or typed and made harmless."""

import re
from functools import lru_cache

from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.identity.letters import legible, look
from hotcold_protocol.wire.replies import Refusal

LONGEST_NAME = 24
LONGEST_TYPED = 5 * LONGEST_NAME
"""Before accents are joined to their letters, and what is invisible is dropped."""
LONGEST_TITLE = 40
FORGOTTEN = "Forgotten player"

# Controls, and the marks that turn the direction of the text after them. Joiners stay: emoji and
# several scripts need them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]")

# Clients write these after a name, so "Ana (bot)" could pass for Ana.
_MARK = re.compile(r"( \((you|bot|ghost)\))+$")

_TRAITS = """Amber Bold Brave Breezy Bright Calm Cheery Clever Cosy Curious Daring Dizzy Eager Fancy
Frosty Gentle Glowing Golden Happy Honest Jolly Keen Kind Lively Lucky Merry Mighty Misty Nimble
Noble Plucky Polar Proud Quick Quiet Rosy Snowy Speedy Sunny Swift Toasty Witty Zesty"""
_ANIMALS = """Alpaca Badger Bison Camel Crane Dingo Dolphin Falcon Ferret Finch Fox Gecko Heron Ibis
Jaguar Koala Lemur Llama Lynx Magpie Marmot Moose Narwhal Newt Ocelot Orca Otter Owl Panda Penguin
Puffin Quokka Raven Robin Seal Sparrow Tapir Tiger Toucan Turtle Walrus Wombat Yak Zebra"""


def made_up_name(player: str) -> str:
    """A friendly name, always the same one for this player."""
    traits, animals = _TRAITS.split(), _ANIMALS.split()
    number, animal = divmod(int(digest("name", player), 16), len(animals))
    return f"{traits[number % len(traits)]} {animals[animal]}"


def harmless(text: str) -> str:
    """The text on one line, without the characters that act on a screen instead of showing."""
    return " ".join(filter(None, (_ACTIVE.sub("", word) for word in text.split())))


def typed_name(typed: str) -> str:
    """The name to store, which is empty if nothing would show. Too long a name is refused."""
    name = harmless(typed)
    if len(name) <= LONGEST_TYPED:
        name = legible(name)
    if len(name) > LONGEST_NAME:
        raise Refusal(
            "bad_message", f"A name has at most {LONGEST_NAME} characters; that has {len(name)}."
        )
    return name


def read_name(typed: str | None, player: str) -> str:
    """The same, with a made-up name in place of an empty one."""
    return typed_name(typed or "") or made_up_name(player)


def shown_name(stored: str, player: str) -> str:
    """A name as it would be stored today. An older log, or a file, may hold anything."""
    return _cleaned(stored[:LONGEST_TYPED]) or made_up_name(player)


def typed_title(typed: str | None) -> str | None:
    """A tournament's name to store, or None if nothing would show. Too long a one is refused."""
    title = harmless(typed or "")
    if len(title) <= 5 * LONGEST_TITLE:
        title = legible(title)
    if len(title) > LONGEST_TITLE:
        why = f"A tournament's name has at most {LONGEST_TITLE} characters; that has {len(title)}."
        raise Refusal("bad_settings", why)
    return title or None


@lru_cache(maxsize=256)
def shown_title(stored: str | None) -> str | None:
    """A tournament's name as it would be stored today. An imported log may hold anything."""
    return legible(harmless((stored or "")[: 5 * LONGEST_TITLE]))[:LONGEST_TITLE].rstrip() or None


# The same players come again and again, and a ladder's board shows hundreds of names.
@lru_cache(maxsize=16_384)
def _cleaned(stored: str) -> str:
    return legible(harmless(stored))[:LONGEST_NAME].rstrip()


@lru_cache(maxsize=16)
def told_apart(players: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """For each (id, name), a name to show: numbered if it looks like an earlier one.

    The page has the same function in match/names.js, and a test holds the two together."""
    labels, taken = {}, set()
    last_number: dict[str, int] = {}
    for player, stored in players:
        label = name = shown_name(stored, player)
        while (seen := _MARK.sub("", look(label))) in taken:
            number = last_number[look(name)] = last_number.get(look(name), 1) + 1
            label = f"{name} ({number})"
        taken.add(seen)
        labels[player] = label
    return labels
