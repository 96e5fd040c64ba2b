-- Counts one seat of one finished match into the records, once.
--
-- Every step gives the same result in whatever order matches arrive, which is why a rebuild
-- equals the records that grew live.
--
-- ARGV[1]  a JSON object with the fields of `Entry` in entries.py. KEYS lists the keys it names.

local entry = cjson.decode(ARGV[1])

-- The line in the player's history is also the mark that this seat has been counted.
if redis.call("ZLEXCOUNT", entry.history, "[" .. entry.stamp, "(" .. entry.stamp .. "~") > 0 then
  return 0
end
redis.call("ZADD", entry.history, "0", entry.stamp .. " " .. entry.played)

local naming = entry.naming
local claim, forgotten_at = unpack(redis.call("HMGET", entry.profile, "claim", "forgotten_at"))
if naming.claim > (claim or "") then
  redis.call("HSET", entry.profile, "claim", naming.claim, "bot", entry.bot)
  -- A node may have held this match, with the name in it, while the name was erased.
  if naming.since > tonumber(forgotten_at or "0") then
    redis.call("HSET", entry.profile, "name", naming.name)
  end
end

-- `runs` has for each loss the number of wins before the next loss. "!" is the start of time.
local function count_streaks(bests)
  local rounds = {}
  for key, stamps in pairs({ [bests.wins] = bests.won, [bests.losses] = bests.lost }) do
    for _, stamp in ipairs(stamps) do
      redis.call("ZADD", key, "0", stamp)
      rounds[#rounds + 1] = stamp
    end
  end

  -- Other matches' rounds may lie between these, so each one's own run is counted again.
  local changed = {}
  for _, stamp in ipairs(rounds) do
    local before = redis.call("ZREVRANGEBYLEX", bests.losses, "(" .. stamp, "-", "LIMIT", "0", "1")
    changed[before[1] or "!"] = true
  end
  for _, stamp in ipairs(bests.lost) do
    changed[stamp] = true
  end

  local empty = {}
  for loss in pairs(changed) do
    local following = redis.call("ZRANGEBYLEX", bests.losses, "(" .. loss, "+", "LIMIT", "0", "1")[1]
    local wins = redis.call("ZLEXCOUNT", bests.wins, "(" .. loss, following and "(" .. following or "+")
    if wins > 0 then
      redis.call("ZADD", bests.runs, wins, loss)
    else
      empty[#empty + 1] = loss
    end
  end
  -- Removed last and at once: see "Removing from a key" in scripts.py.
  if #empty > 0 then
    redis.call("ZREM", bests.runs, unpack(empty))
  end
end

if entry.bests then
  local bests = entry.bests
  redis.call("SADD", bests.boards, bests.board)
  for field, amount in pairs(bests.counts) do
    redis.call("HINCRBY", bests.totals, field, amount)
  end
  if bests.score and bests.score > tonumber(redis.call("HGET", bests.totals, "score") or "0") then
    redis.call("HSET", bests.totals, "score", bests.score)
  end
  count_streaks(bests)
end

if entry.ranked then
  local ranked = entry.ranked
  for _, board in ipairs(ranked.boards) do
    local rounds = redis.call("HINCRBY", board.sums, entry.player .. ":rounds", board.rounds)
    local cost = redis.call("HINCRBY", board.sums, entry.player .. ":cost", board.cost)
    if rounds >= ranked.least_rounds then
      local rating = (cost + ranked.prior_cost) / (rounds + ranked.least_rounds)
      redis.call("ZADD", board.ranks, rating, entry.player)
    end
  end
end

if entry.daily then
  local daily = entry.daily
  redis.call("HSET", daily.days, daily.day, daily.guesses)
  if entry.bot == 0 then
    redis.call("HINCRBY", daily.spread, daily.guesses, "1")
  end
end
return 1
