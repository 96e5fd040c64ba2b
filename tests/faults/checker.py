"""Compares what the players were told with what the store holds. No problems means a pass."""

from collections import Counter, defaultdict
from typing import NamedTuple

from hotcold_protocol.analysis.verify import verify
from hotcold_protocol.rules.evolve import fold
from hotcold_protocol.rules.game.counting import counted_rounds, counts_for_bests
from hotcold_protocol.rules.view import view_log
from hotcold_protocol.wire.codec import decode_event, encode
from hotcold_protocol.wire.refusal import Refusal
from tests.faults.tournament_checker import tournament_problems

# The fields that tell one event from another of its type. The bots join a match only once.
_IDENTITY = ("type", "round", "player", "value")
_EVENT_OF = {
    "create": "match_created",
    "join": "player_joined",
    "guess": "clue",
    "resign": "player_resigned",
}
_MAY_RECUR = ("photo_finish", "player_away", "player_back", "start_held", "table_decided")
_SUBSCRIBING = ("create", "join", "watch")


class Problem(NamedTuple):
    kind: str
    details: str


def check(evidence):
    return [
        *_logs(evidence),
        *_commands(evidence),
        *_seats(evidence),
        *_sockets(evidence),
        *_viewers(evidence),
        *_finished(evidence),
        *_records(evidence),
        *(Problem(*problem) for problem in tournament_problems(evidence)),
        *(Problem("mishap", mishap) for mishap in evidence.mishaps),
    ]


def exchanges(history):
    """Each time that a command was sent, with its reply on that socket or None."""
    replies = {(one.socket, one.message.get("re")): one.message for one in history if not one.sent}
    for socket, sent, command in history:
        if sent and "id" in command:
            yield command, replies.get((socket, command["id"]))


def _identity(event):
    return tuple(event.get(field) for field in _IDENTITY)


def _has_ended(log):
    return any(event["type"] == "match_ended" for event in log)


def _logs(evidence):
    """Each log is whole, holds nothing twice, follows the rules, ends, and is then not live."""
    for code, log in evidence.logs.items():
        for identity, times in Counter(map(_identity, log)).items():
            if times > 1 and identity[0] not in _MAY_RECUR:
                yield Problem("doubled", f"{code} has {identity} {times} times")
        if [event["seq"] for event in log] != list(range(1, len(log) + 1)):
            yield Problem("forked", f"{code} is numbered {[event['seq'] for event in log]}")
            continue
        first, last = evidence.between
        if astray := [event for event in log if not first - 1000 <= event["at"] <= last]:
            yield Problem("mistimed", f"{astray[0]} is not between {first:.0f} and {last:.0f}")
        events = [decode_event(encode(event)) for event in log]
        verdict = verify(view_log(events, None, fold(events), events[-1].at))
        if not verdict.ok:
            yield Problem("unverified", f"{code}: {verdict.message}")
        if not _has_ended(log):
            yield Problem("unfinished", f"{code} stops at {log[-1]}")
        elif code in evidence.listed:
            yield Problem("listed", f"{code} has ended, and is listed as live")


def _commands(evidence):
    """What had an `ok` is stored, once. A guess that was refused, or never sent, is not."""
    places = {
        (code, _identity(event)): event["seq"]
        for code, log in evidence.logs.items()
        for event in log
    }
    possible = set()
    for player, history in evidence.histories.items():
        counted, created = Counter(), defaultdict(set)
        for command, reply in exchanges(history):
            if command["type"] not in _EVENT_OF:
                continue
            event = {**command, "type": _EVENT_OF[command["type"]], "player": player}
            if command["type"] == "create":
                event = {"type": "match_created", "match": (reply or {}).get("match")}
            deed = event["match"], _identity(event)
            if reply is None or reply["type"] == "ok" or reply["code"] == "unavailable":
                possible.add(deed)
            if reply is None or reply["type"] != "ok":
                continue
            if deed not in places or (reply.get("repeat") and reply["seq"] != places[deed]):
                yield Problem("missing", f"{player} was told {reply} of {command}")
            if command["type"] == "create":
                created[command["key"]].add(reply["match"])
            elif command["type"] != "join" and not reply.get("repeat"):
                counted[deed] += 1
        for deed in (deed for deed, times in counted.items() if times > 1):
            yield Problem("doubled", f"{player} was twice told that {deed} was new")
        for codes in (codes for codes in created.values() if len(codes) > 1):
            yield Problem("doubled", f"one create of {player} gave {sorted(codes)}")
    for deed in places.keys() - possible:
        _, (type, _, player, _) = deed
        if type == "clue" and player in evidence.histories:
            yield Problem("invented", f"{deed} is stored, but was refused or never sent")


def _seats(evidence):
    """Whoever was sent to a quick match or a rematch sits there, and a match has one rematch."""
    rematches = defaultdict(set)
    for player, history in evidence.histories.items():
        for command, reply in exchanges(history):
            if command["type"] not in ("quick", "rematch") or not reply or reply["type"] != "ok":
                continue
            seat = ("player_joined", None, player, None)
            if seat not in map(_identity, evidence.logs.get(reply["match"], ())):
                yield Problem("missing", f"{player} was told {reply} of {command}")
            if command["type"] == "rematch":
                rematches[command["match"]].add(reply["match"])
    for code, following in rematches.items():
        if len(following) > 1:
            yield Problem("doubled", f"{code} has the rematches {sorted(following)}")


def _sockets(evidence):
    """On a socket, a match's events come one by one from where a subscription asked for them."""
    for player, history in evidence.histories.items():
        last, asked, unstarted = {}, {}, defaultdict(dict)
        for socket, sent, message in history:
            type, where = message["type"], (socket, message.get("match"))
            if sent and type in _SUBSCRIBING:
                asked[socket, message["id"]] = where, message.get("after", 0)
                unstarted[where][message["id"]] = message.get("after", 0)
            elif type == "reset":
                last[where] = 0
            elif (socket, message.get("re")) in asked:
                began, after = asked.pop((socket, message["re"]))
                unstarted[began].pop(message["re"], None)
                if type == "ok":
                    if message["seq"] not in (after, last.get(where)):
                        yield Problem("gap", f"{player} got {message} after {last.get(where)}")
                    last[where] = message["seq"]
            elif "at" in message:
                before = message["seq"] - 1
                # A `create` names no match, and its backlog comes before the `ok` that does.
                waiting = [unstarted[where], unstarted[socket, None]]
                starts = [(ids, id) for ids in waiting for id in ids if ids[id] == before]
                if before != last.get(where):
                    if starts:
                        del starts[0][0][starts[0][1]]
                    else:
                        yield Problem("gap", f"{player} got {message} after {last.get(where)}")
                last[where] = message["seq"]


def _is_view_of(seen, log, forgotten):
    """Whether an event is the stored one, less the fields that were kept from its viewer."""
    if seen["seq"] > len(log):
        return False
    stored = log[seen["seq"] - 1]
    return unnamed(seen, forgotten).items() <= unnamed(stored, forgotten).items()


def unnamed(value, forgotten):
    """Without the names of these players, wherever they stand."""
    if isinstance(value, list):
        return [unnamed(one, forgotten) for one in value]
    if not isinstance(value, dict) or not forgotten:
        return value
    erased = "name" if value.get("player") in forgotten else None
    return {field: unnamed(one, forgotten) for field, one in value.items() if field != erased}


def _viewers(evidence):
    """Every viewer ends with the whole stored log, on the wire and in the client library."""
    for player, history in evidence.histories.items():
        views = defaultdict(list)
        for _, _, message in history:
            if message["type"] == "reset":
                views[message["match"]].clear()
                seated = {event.get("player") for event in evidence.logs.get(message["match"], ())}
                if not seated & evidence.forgotten:
                    yield Problem("different", f"{player} got {message}, with no cause")
            elif "at" in message:
                views[message["match"]].append(message)
        held = evidence.held.get(player, {})
        for where, (code, view) in [
            *(("was sent", view) for view in views.items()),
            *(("holds", view) for view in held.items()),
        ]:
            log = evidence.logs.get(code, [])
            if wrong := [seen for seen in view if not _is_view_of(seen, log, evidence.forgotten)]:
                yield Problem("different", f"{player} {where} {wrong[0]}, which is not stored")
            elif lacking := set(range(1, len(log) + 1)) - {seen["seq"] for seen in view}:
                yield Problem("behind", f"{player} {where} {code} without {sorted(lacking)}")


def _finished(evidence):
    """A match that has ended stays as it was then, whatever `reset` may follow."""
    ends = [("the store had", code, log) for code, log in evidence.finished.items()]
    for player, history in evidence.histories.items():
        views = defaultdict(list)
        for _, _, message in history:
            if message["type"] == "reset":
                views[message["match"]] = []
            elif "at" in message:
                views[code := message["match"]].append(message)
                if message["type"] == "match_ended":
                    ends.append((f"{player} saw", code, views[code][:]))
    for who, code, then in ends:
        log = evidence.logs.get(code, [])
        if lost := [event for event in then if not _is_view_of(event, log, evidence.forgotten)]:
            yield Problem("changed", f"{who} {code} finished, with {lost[0]}")


def _records(evidence):
    """Each finished match is once in the history of each who played, and in their totals."""
    matches, rounds = defaultdict(Counter), Counter()
    for code, log in evidence.logs.items():
        levels = {event["player"]: f"bot-{event['level']}" for event in log if "level" in event}
        try:
            state = fold([decode_event(encode(event)) for event in log])
        except (ValueError, KeyError, Refusal):
            continue
        for seat in {seat for round in state.rounds for seat in round.hunts} if state.ended else ():
            # Which rounds count is the rules' affair. That they count once is what is checked.
            if not (played := counted_rounds(state, seat)):
                continue
            count = sum(counts_for_bests(state, round, seat) for round in played)
            # Others are not shown the code of a match that was not public.
            shown = code if log[0]["settings"].get("public") else None
            end = next(event["at"] for event in log if event["type"] == "match_ended")
            matches[levels.get(seat, seat)][shown, end] += 1
            rounds[levels.get(seat, seat)] += count
    for player, profile in evidence.profiles.items():
        recorded = Counter((line.get("match"), line["at"]) for line in profile["history"])
        for match in matches[player] - recorded:
            yield Problem("miscounted", f"{player}'s records lack {match}")
        for match in recorded - matches[player]:
            yield Problem("miscounted", f"{player}'s records have a {match} too many")
        total = sum(bests["rounds"] for bests in profile["bests"])
        if total != rounds[player]:
            yield Problem("miscounted", f"{player} has {total} rounds, not {rounds[player]}")
