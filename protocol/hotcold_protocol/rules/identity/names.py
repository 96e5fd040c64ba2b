"""Players' names: made up, or typed and made harmless."""

import re
from functools import lru_cache

from hotcold_protocol.rules.identity.codes import digest
from hotcold_protocol.rules.identity.letters import legible, look
from hotcold_protocol.wire.replies import Refusal

LONGEST_NAME = 24
FORGOTTEN = "Forgotten player"

# Controls, and the marks that turn the direction of the text after them. Joiners stay: emoji and
# several scripts need them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]")

# What a client writes after a name.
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


def read_name(typed: str | None, player: str) -> str:
    """The name to store: a made-up one if nothing would show. Too long a name is refused."""
    name = legible(harmless(typed or ""))
    if len(name) > LONGEST_NAME:
        raise Refusal(
            "bad_message", f"A name has at most {LONGEST_NAME} characters; that has {len(name)}."
        )
    return name or made_up_name(player)


def shown_name(stored: str, player: str) -> str:
    """A name as it would be stored today. An older log, or a file, may hold anything."""
    return legible(harmless(stored))[:LONGEST_NAME].rstrip() or made_up_name(player)


@lru_cache(maxsize=16)
def told_apart(players: tuple[tuple[str, str], ...]) -> dict[str, str]:
    """For each (id, name), a name to show: numbered if it looks like an earlier one."""
    labels, taken = {}, set()
    for player, stored in players:
        label = name = shown_name(stored, player)
        number = 1
        while (seen := _MARK.sub("", look(label))) in taken:
            number += 1
            label = f"{name} ({number})"
        taken.add(seen)
        labels[player] = label
    return labels
