"""Players' names: made up, or typed and made harmless."""

import re
import unicodedata

from hotcold_protocol.rules.codes import digest
from hotcold_protocol.wire.replies import Refusal

LONGEST_NAME = 24
FORGOTTEN = "Forgotten player"

# Controls, and the marks that turn the direction of the text after them. Joiners stay: emoji and
# several scripts need them.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]")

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
    name = unicodedata.normalize("NFC", harmless(typed or ""))
    if len(name) > LONGEST_NAME:
        raise Refusal(
            "bad_message", f"A name has at most {LONGEST_NAME} characters; that has {len(name)}."
        )
    shows = any(unicodedata.category(letter) not in ("Cf", "Zs") for letter in name)
    return name if shows else made_up_name(player)
