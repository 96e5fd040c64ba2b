-- Counts one seat of one finished match into the records, once.
--
-- Every step gives the same result in whatever order matches arrive, which is why a rebuild
-- equals the records that grew live.
--
-- ARGV[1]  a JSON object that gives each of KEYS a name
-- ARGV[2]  a JSON object with the fields of `SeatRecord` in writing.py
-- ARGV[3]  the rounds that put a player on a leaderboard
-- ARGV[4]  a rating starts as if its player had played that many rounds of this many guesses

local key, seat = cjson.decode(ARGV[1]), cjson.decode(ARGV[2])
local least_rounds, prior_guesses = tonumber(ARGV[3]), tonumber(ARGV[4])

-- The line in the player's history is also the mark that this seat has been counted.
local line = seat.stamp .. " " .. seat.played
local counted = redis.call("ZRANGEBYLEX", key.history, "[" .. seat.stamp, "(" .. seat.stamp .. "~")[1]

-- A tournament's later verdict replaces the line. The rounds count as they were played.
if seat.verdict_seq
  and seat.verdict_seq > tonumber(redis.call("HGET", key.verdicts, seat.stamp) or "0")
then
  redis.call("HSET", key.verdicts, seat.stamp, seat.verdict_seq)
  if counted and counted ~= line then
    redis.call("ZADD", key.history, "0", line)
    redis.call("ZREM", key.history, counted)
  end
end
if counted then
  return 0
end
redis.call("ZADD", key.history, "0", line)

local naming = seat.naming
local claim, forgotten_at, last_day =
  unpack(redis.call("HMGET", key.profile, "claim", "forgotten_at", "last_day"))
if naming.claim > (claim or "") then
  redis.call("HSET", key.profile, "claim", naming.claim, "bot", seat.bot and "1" or "0")
  -- A node may have held this match, with the name in it, while the name was erased.
  if naming.since > tonumber(forgotten_at or "0") then
    redis.call("HSET", key.profile, "name", naming.name)
  end
end

-- A player is counted on the day of their latest match. So only the latest day's count is the same
-- in every order, and only that one is read. A stamp starts with the time of the match's end.
local day = math.floor(tonumber(string.sub(seat.stamp, 1, 13)) / 86400000)
if not seat.hosted and day > tonumber(last_day or "-1") then
  redis.call("HSET", key.profile, "last_day", day)
  redis.call("HINCRBY", key.activity, string.format("%d:players", day), "1")
end
if seat.first then
  redis.call("HINCRBY", key.activity, string.format("%d:matches", day), "1")
end

-- `runs` has for each loss the number of wins before the next loss. "!" is the start of time.
local function count_streaks(bests)
  local rounds = {}
  for set, stamps in pairs({ [key.wins] = bests.won, [key.losses] = bests.lost }) do
    for _, stamp in ipairs(stamps) do
      redis.call("ZADD", set, "0", stamp)
      rounds[#rounds + 1] = stamp
    end
  end

  -- Other matches' rounds may lie between these, so each one's own run is counted again.
  local changed = {}
  for _, stamp in ipairs(rounds) do
    local before = redis.call("ZREVRANGEBYLEX", key.losses, "(" .. stamp, "-", "LIMIT", "0", "1")
    changed[before[1] or "!"] = true
  end
  for _, stamp in ipairs(bests.lost) do
    changed[stamp] = true
  end

  local empty = {}
  for loss in pairs(changed) do
    local following = redis.call("ZRANGEBYLEX", key.losses, "(" .. loss, "+", "LIMIT", "0", "1")[1]
    local wins = redis.call("ZLEXCOUNT", key.wins, "(" .. loss, following and "(" .. following or "+")
    if wins > 0 then
      redis.call("ZADD", key.runs, wins, loss)
    else
      empty[#empty + 1] = loss
    end
  end
  -- Removed last and at once: see "Removing from a key" in scripts.py.
  if #empty > 0 then
    redis.call("ZREM", key.runs, unpack(empty))
  end
end

if seat.bests then
  local bests = seat.bests
  for field, amount in pairs(bests.counts) do
    redis.call("HINCRBY", key.totals, field, amount)
  end
  -- The score is negative so that the most played range comes first.
  local rounds = redis.call("HGET", key.totals, "rounds")
  redis.call("ZADD", key.ranges, "-" .. rounds, bests.board)
  if bests.score and bests.score > tonumber(redis.call("HGET", key.totals, "score") or "0") then
    redis.call("HSET", key.totals, "score", bests.score)
  end
  count_streaks(bests)
end

for number, board in ipairs(seat.ranked or {}) do
  local sums, ranks = key["sums" .. number], key["ranks" .. number]
  local rounds = redis.call("HINCRBY", sums, seat.player .. ":rounds", board.rounds)
  local cost = redis.call("HINCRBY", sums, seat.player .. ":cost", board.cost)
  if rounds >= least_rounds then
    local rating = (cost + least_rounds * prior_guesses) / (rounds + least_rounds)
    redis.call("ZADD", ranks, rating, seat.player)
  end
end

if seat.daily then
  local daily = seat.daily
  redis.call("HSET", key.days, daily.day, daily.guesses)
  if not seat.bot then
    redis.call("HINCRBY", key.spread, daily.guesses, "1")
  end
end
return 1
