"""After a round: the number, who won, everyone's path to it, and the standings."""

from hotcold_protocol.terminal.text import briefing, commentary, outcomes
from hotcold_protocol.terminal.views import gauges
from hotcold_protocol.terminal.views.board import steps
from hotcold_protocol.terminal.views.lanes import columns, label, name_width
from hotcold_protocol.terminal.views.lines import BLANK, Line, fit, paragraphs, text, wrap
from hotcold_protocol.terminal.views.scene import Scene
from hotcold_protocol.wire.events import RoundEnded

_WIDEST = 100
_NARROWEST_PLACE = 18


def results(scene: Scene, ended: RoundEnded, width: int, height: int) -> list[Line]:
    state, width = scene.state, min(width, _WIDEST)
    why = commentary.why(state, scene.summary, scene.me) if scene.summary else []
    notes = [*why, outcomes.tally(state), *scene.records[:1], *briefing.about_kind(state)]
    top = _spaced(_headline(scene, ended, width), paragraphs(list(filter(None, notes)), width))
    tables = [_round_table(scene, ended, width)]
    # The tug of war above is the whole table of a Rush between two.
    tug_of_war = state.settings.goal and len(state.seats) == 2
    if state.settings.rounds > 1 and not (ended.outcome or tug_of_war):
        # Where not everything fits, the standings are what shows without scrolling.
        standings = _standings(scene, width)
        both_fit = len(_spaced(top, *tables, standings)) <= height
        tables.insert(1 if both_fit and not state.ended else 0, standings)
        # The last row says how much more there is.
        if len(_spaced(top, standings)) > height - 1:
            tables.insert(0, _places(scene, width, max(height - len(top) - 3, 1)))
    return _spaced(top, *tables, paragraphs(list(scene.records[1:]), width))


def _spaced(*blocks: list[Line]) -> list[Line]:
    return [line for block in blocks if block for line in (BLANK, *block)][1:]


def _headline(scene: Scene, ended: RoundEnded, width: int) -> list[Line]:
    state, me = scene.state, scene.me
    round = state.round_numbered(ended.round)
    number = ended.secret
    if ended.outcome == "found" and round and round.answers:
        number = round.answers[-1].value
    room = width - gauges.banner_margin(number)
    first, *rest = filter(None, _said(scene, ended))
    won = me in (state.ended or ended).winners
    if not state.ended and state.settings.format == "duel" and state.settings.seats > 1:
        won = any(row.player == me and row.rank == 1 for row in outcomes.table(state))
    lines = wrap(first, room, "strong good" if won else "strong") + paragraphs(rest, room)
    if (fair := outcomes.fair_play(ended, scene.check)) == outcomes.VERIFIED:
        lines += wrap("✓ Fair play verified", room, "good")
    elif fair:
        lines += wrap(fair, room, "strong boiling")
    return gauges.banner(number, "good" if won else "accent", lines)


def _said(scene: Scene, ended: RoundEnded) -> list[str | None]:
    """The headline's sentences, the one that matters most first."""
    state, me, stage = scene.state, scene.me, scene.stages.get(ended.round)
    own, reveal = outcomes.own_result(state, ended, me), outcomes.reveal(state, ended)
    standing = outcomes.own_standing(state, me)
    if state.ended:
        contested = state.settings.seats > 1 or state.ended.reason == "abandoned"
        winners = outcomes.winners(state, state.ended, me) if contested else None
        # The last screen is about the match. The last round's place is in its table.
        details = [standing, f"Round {ended.round}: {reveal}"] if standing else [own, reveal]
        return [winners, *details]
    if state.settings.seats == 1:
        return [own, reveal]
    result = commentary.sentence(state, stage.result if stage else None)
    outlook = commentary.sentence(state, stage.outlook if stage else None)
    if state.settings.goal:
        return [outcomes.winners(state, ended, me), result or reveal]
    if state.settings.format == "sprint":
        return [outcomes.winners(state, ended, me), result or own, reveal, outlook, standing]
    # A duel is decided by its totals, so there a round's winner would mislead.
    return [outlook, standing, own, reveal]


def _round_table(scene: Scene, ended: RoundEnded, width: int) -> list[Line]:
    round = scene.state.round_numbered(ended.round)
    if round is None or ended.outcome:
        return steps(round) if round else []
    names = name_width(scene, width // 4)
    said = (outcomes.result(scene.state, ended, row) for row in ended.results)
    verdicts = [one.removeprefix("found in ") for one in said]
    verdict_width = max(map(len, verdicts), default=0) + 2
    lines = [text(f"Round {ended.round}", "faint")]
    for row, verdict in zip(ended.results, verdicts, strict=True):
        line = text(f"{row.rank:>2}  ", "faint") + fit(label(scene, row.player, names), names + 2)
        line += fit(text(verdict, "" if row.found else "faint"), verdict_width)
        if hunt := round.hunts.get(row.player):
            line += gauges.trail(hunt, width - names - verdict_width - 5)
        lines.append(line)
    return lines


def _standings(scene: Scene, width: int) -> list[Line]:
    state, names = scene.state, name_width(scene, width // 4)
    return [text("Standings", "faint")] + [
        text(f"{row.rank:>2}  ", "faint")
        + fit(label(scene, row.player, names), names + 2)
        + text(outcomes.standing(state, row))
        for row in outcomes.table(state)
    ]


def _places(scene: Scene, width: int, rows: int) -> list[Line]:
    """The standings as a place and a name each, in columns, so that a whole class fits."""
    table = outcomes.table(scene.state)
    count = max(1, min(-(-len(table) // rows), width // _NARROWEST_PLACE))
    cell = width // count
    cells = [
        text(f"{row.rank:>2}  ", "faint") + label(scene, row.player, cell - 5) for row in table
    ]
    return [text("Places", "faint"), *columns(cells, count, cell)]
