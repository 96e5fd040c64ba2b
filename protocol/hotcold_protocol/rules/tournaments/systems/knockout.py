"""A knockout: a bracket in which the winners of slots 2n and 2n + 1 meet in slot n of the next
round. A pairing is made as soon as both are known, so nobody waits for the other half."""

from hotcold_protocol.rules.tournaments.draft import Draft
from hotcold_protocol.rules.tournaments.state import Pairing, Tournament
from hotcold_protocol.rules.tournaments.systems.base import Merit, SystemRules

PLAY_OFFS = 2

_LAST_ROUNDS = {2: "Final", 4: "Semi-final", 8: "Quarter-final"}


class Knockout(SystemRules):
    title, fewest, most = "Knockout", 2, 128
    has_draws = False

    def pair(self, draft: Draft) -> None:
        seeds, last = draft.state.seeds or (), _depth(draft.state)
        if not draft.state.pairings:
            order = seed_order(last)
            for slot in range(len(order) // 2):
                places = order[2 * slot : 2 * slot + 2]
                draft.pair(tuple(seeds[place] for place in places if place < len(seeds)), 1, slot)
        bracket = _bracket(draft.state)
        for (round, slot), upper in bracket.items():
            lower = None if slot % 2 else bracket.get((round, slot + 1))
            if lower and upper.decided and lower.decided and (round + 1, slot // 2) not in bracket:
                draft.pair(tuple(filter(None, (upper.winner, lower.winner))), round + 1, slot // 2)

    def is_complete(self, state: Tournament) -> bool:
        final = _bracket(state).get((_depth(state), 0))
        return bool(final and final.decided)

    def merits(self, state: Tournament) -> dict[str, Merit]:
        """The round that each has reached. Winning the final reaches one more."""
        reached = dict.fromkeys(state.seeds or (), 0)
        for pairing in state.pairings.values():
            for player in pairing.players:
                reached[player] = max(reached[player], pairing.round + (player == pairing.winner))
        return {player: (round,) for player, round in reached.items()}

    def rounds(self, state: Tournament) -> list[str]:
        sizes = (2**left for left in range(_depth(state), 0, -1))
        return [_LAST_ROUNDS.get(size, f"Round of {size}") for size in sizes]

    def stake(self, state: Tournament, pairing: Pairing, player: str) -> str:
        ahead = self.rounds(state)[pairing.round :]
        prize = f"goes on to the {ahead[0].lower()}" if ahead else "is the champion"
        lot = " Another tie is decided by lot." if state.ties(pairing) == PLAY_OFFS else ""
        return f"The winner {prize}.{lot}"

    def knocked_out(self, state: Tournament) -> set[str]:
        decided = (pairing for pairing in state.pairings.values() if pairing.decided)
        return {player for one in decided for player in one.players if player != one.winner}

    def why_final(self, state: Tournament, pairing: Pairing) -> str | None:
        # Nobody played for a bye or a walkover, so from revision 2 on a ruling can undo one.
        undone = ("bye", "walkover") if state.revision > 1 else ()
        if any(p.decided and p.decided.how not in undone for p in self.led_to(state, pairing)):
            return "The next round has been decided on this result, so it stands."
        return None

    def led_to(self, state: Tournament, pairing: Pairing) -> list[Pairing]:
        later = (p for p in state.pairings.values() if p.round > pairing.round)
        return [p for p in later if p.slot == pairing.slot >> (p.round - pairing.round)]


def seed_order(depth: int) -> list[int]:
    """The seeds down a bracket of 2**depth, from 0: for eight, 0 7 3 4 1 6 2 5.

    Each seed faces its mirror image. So the places that nobody fills, which are the last, are
    spread evenly, and no two of them meet.
    """
    order = [0]
    for _ in range(depth):
        order = [seed for upper in order for seed in (upper, 2 * len(order) - 1 - upper)]
    return order


def _depth(state: Tournament) -> int:
    return (len(state.seeds or ()) - 1).bit_length()


def _bracket(state: Tournament) -> dict[tuple[int, int], Pairing]:
    return {(pairing.round, pairing.slot): pairing for pairing in state.pairings.values()}
