"""The settings that follow from a `create_tournament`."""

from msgspec.structs import asdict, replace

from hotcold_protocol.rules.game.modes import resolve_settings, settings_fault
from hotcold_protocol.rules.tournaments.systems import SYSTEMS
from hotcold_protocol.wire.commands import Create
from hotcold_protocol.wire.replies import Refusal
from hotcold_protocol.wire.tournaments.commands import CreateTournament, TableGame
from hotcold_protocol.wire.tournaments.vocabulary import TournamentSettings
from hotcold_protocol.wire.vocabulary import Settings

RUSH = TableGame(format="sprint", first_to=5)
BOTS_DUEL = TableGame(rounds=5, countdown_seconds=1, round_seconds=60)

SHORTEST_WAIT = 1
LONGEST_WAIT = 60 * 60

OWN_PACE_ROUNDS = 5
WEEK = 7 * 24 * 60 * 60
LONGEST_RACE = 90 * 24 * 60 * 60


def resolve_tournament(asked: CreateTournament) -> TournamentSettings:
    """The settings with their defaults filled in, or a `bad_settings` refusal."""
    closes_in = asked.closes_in_seconds
    if asked.system == "own_pace":
        game = bot_game = _own_game(asked.game or TableGame())
        closes_in = WEEK if closes_in is None else closes_in
    else:
        game, bot_game = _resolve_game(asked.game or RUSH), _resolve_game(asked.game or BOTS_DUEL)
    settings = TournamentSettings(
        asked.system, game, bot_game, asked.wait_seconds, asked.entrants, closes_in
    )
    if fault := tournament_fault(settings):
        raise Refusal("bad_settings", fault)
    return settings


def tournament_fault(settings: TournamentSettings) -> str | None:
    """Why no tournament can be run with these settings, if there is a reason."""
    system, entrants, wait = SYSTEMS[settings.system], settings.entrants, settings.wait_seconds
    if settings.system == "own_pace":
        return _own_pace_fault(settings)
    if settings.closes_in_seconds is not None:
        return "Only an own_pace race takes closes_in_seconds."
    if entrants is not None and not system.fewest <= entrants <= system.most:
        span = f"from {system.fewest} to {system.most}"
        return f"This system takes {span} entrants, not {entrants:,}."
    if not SHORTEST_WAIT <= wait <= LONGEST_WAIT:
        span = f"from {SHORTEST_WAIT} to {LONGEST_WAIT:,}"
        return f"A table can wait {span} seconds, not {wait:,}."
    return _game_fault(settings.game) or _game_fault(settings.bot_game)


def _resolve_game(game: TableGame) -> Settings:
    return resolve_settings(Create(**asdict(game)))


def _own_game(game: TableGame) -> Settings:
    seats = 1 if game.seats == TableGame().seats else game.seats
    rounds = OWN_PACE_ROUNDS if game.rounds is None else game.rounds
    return _resolve_game(replace(game, seats=seats, rounds=rounds, spectators_see="progress"))


def _own_pace_fault(settings: TournamentSettings) -> str | None:
    game, seconds = settings.game, settings.closes_in_seconds or 0
    if fault := settings_fault(game):
        return fault
    if not 1 <= seconds <= LONGEST_RACE:
        return f"A race can stay open from 1 second to 90 days, not {seconds:,} seconds."
    if settings.entrants is not None:
        return "An own-pace race is open at once, so it waits for no number of entrants."
    if game.rules.reverse:
        return f"In {game.mode} the computer guesses, so there is no number to share."
    if game.round_seconds or game.format != "duel":
        return "Time counts for nothing in an own-pace race, so it has no round clock or sprint."
    if game.seats != 1 or game != settings.bot_game:
        return "An own-pace table has one seat, and the same game for everybody."
    for setting in ("public", "invite_only", "late_join", "manual_start"):
        if getattr(game, setting):
            return f"An own-pace table has no host and no listing, so it takes no {setting}."
    return None


def _game_fault(game: Settings) -> str | None:
    if game.seats != 2:
        return f"A table has 2 seats, not {game.seats}."
    if not game.round_seconds:
        return "A table needs a round clock, or one player could hold up everyone."
    for setting in ("invite_only", "late_join", "manual_start"):
        if getattr(game, setting):
            return f"A table has no host, and is for two who are paired, so it takes no {setting}."
    return settings_fault(game)
