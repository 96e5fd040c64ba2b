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

local function count_streaks(bests)
  -- `runs` has for each loss the number of wins before the next loss. "!" is the start of time.
  local function recount(loss)
    local following = redis.call("ZRANGEBYLEX", bests.losses, "(" .. loss, "+", "LIMIT", "0", "1")[1]
    local wins = redis.call("ZLEXCOUNT", bests.wins, "(" .. loss, following and "(" .. following or "+")
    if wins > 0 then
      redis.call("ZADD", bests.runs, wins, loss)
    else
      redis.call("ZREM", bests.runs, loss)
    end
  end

  local before = redis.call("ZREVRANGEBYLEX", bests.losses, "(" .. entry.stamp, "-", "LIMIT", "0", "1")
  for _, round in ipairs(bests.won) do
    redis.call("ZADD", bests.wins, "0", round)
  end
  for _, round in ipairs(bests.lost) do
    redis.call("ZADD", bests.losses, "0", round)
  end
  recount(before[1] or "!")
  for _, round in ipairs(bests.lost) do
    recount(round)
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
    local rounds = redis.call("HINCRBY", board.sums, entry.player .. ":rounds", ranked.rounds)
    local cost = redis.call("HINCRBY", board.sums, entry.player .. ":cost", ranked.cost)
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
