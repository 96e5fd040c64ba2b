"""After a round: the number, who won, everyone's path to it, and the standings."""

from hotcold_protocol.rules.ranking import standings
from hotcold_protocol.terminal import briefing, outcomes
from hotcold_protocol.terminal.screen import gauges
from hotcold_protocol.terminal.screen.board import steps
from hotcold_protocol.terminal.screen.lanes import label, name_width
from hotcold_protocol.terminal.screen.lines import BLANK, Line, fit, paragraphs, text, wrap
from hotcold_protocol.terminal.screen.scene import Scene
from hotcold_protocol.wire.events import RoundEnded

_WIDEST = 100


def results(scene: Scene, ended: RoundEnded, width: int) -> list[Line]:
    state, width = scene.state, min(width, _WIDEST)
    notes = [outcomes.tally(state, scene.earlier), *scene.records[:1]]
    if state.created.kind in briefing.KINDS:
        notes.append(briefing.KINDS[state.created.kind])
    tables = [_round_table(scene, ended, width)]
    if state.settings.rounds > 1 and not ended.outcome:
        tables.insert(0 if state.ended else 1, _standings(scene, width))
    blocks = [
        _headline(scene, ended, width),
        paragraphs(list(filter(None, notes)), width),
        *tables,
        paragraphs(list(scene.records[1:]), width),
    ]
    return [line for block in blocks if block for line in (BLANK, *block)][1:]


def _headline(scene: Scene, ended: RoundEnded, width: int) -> list[Line]:
    state, me = scene.state, scene.me
    round = state.round_numbered(ended.round)
    number = ended.secret
    if ended.outcome == "found" and round and round.answers:
        number = round.answers[-1].value
    room = width - gauges.banner_margin(number)
    said = [outcomes.own_result(ended, me), outcomes.reveal(ended)]
    if state.settings.seats > 1 or (state.ended and state.ended.reason == "abandoned"):
        said.insert(0, outcomes.winners(state, state.ended or ended, me))
    first, *rest = filter(None, said)
    won = me in (state.ended or ended).winners
    lines = wrap(first, room, "strong good" if won else "strong") + paragraphs(rest, room)
    if (fair := outcomes.fair_play(ended, scene.check)) == outcomes.VERIFIED:
        lines += wrap("✓ Fair play verified", room, "good")
    elif fair:
        lines += wrap(fair, room, "strong boiling")
    return gauges.banner(number, "good" if won else "accent", lines)


def _round_table(scene: Scene, ended: RoundEnded, width: int) -> list[Line]:
    round = scene.state.round_numbered(ended.round)
    if round is None or ended.outcome:
        return steps(round) if round else []
    names = name_width(scene, width // 4)
    verdicts = [outcomes.result(row).removeprefix("found in ") for row in ended.results]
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
        for row in (state.ended.standings if state.ended else standings(state))
    ]
