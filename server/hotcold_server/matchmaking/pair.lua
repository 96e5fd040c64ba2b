-- Pairs a player for a quick match. At most one player is ever waiting, because the second is
-- paired at once. The wait is a lease that the waiter's node renews by calling this again.
--
-- KEYS[1]  who is waiting, with `+listed` if they allow their match to be public
-- KEYS[2]  a hash of each player's latest pairing
-- KEYS[3]  when each of those was made, so that old ones can be dropped
-- ARGV[1]  a JSON object with the fields of `_Seeking` in lobby.py
--
-- Gives the player's pairing, or nothing while they wait.

local waiting, pairings, paired_at = KEYS[1], KEYS[2], KEYS[3]
local seeking = cjson.decode(ARGV[1])

local function pair(player, pairing)
  redis.call("HSET", pairings, player, pairing)
  redis.call("ZADD", paired_at, seeking.now, player)
end

-- Gives the player's pairing, and whether an earlier one of theirs is to be dropped.
local function seek()
  local waiter, waiter_allows = string.match(redis.call("GET", waiting) or "", "^([^+]+)(.*)$")
  local allows = seeking.listed and "+listed" or ""
  local current = redis.call("HGET", pairings, seeking.player)
  local since = tonumber(redis.call("ZSCORE", paired_at, seeking.player) or "0")

  if seeking.stop then
    if waiter == seeking.player then
      redis.call("DEL", waiting)
    end
    return false, false
  end
  if current and current ~= seeking.spent and since > seeking.now - seeking.pairing_ms then
    return current, false
  end

  local rival = waiter ~= seeking.player and waiter
  if not rival and not seeking.with_bot then
    redis.call("SET", waiting, seeking.player .. allows, "PX", seeking.lease_ms)
    return false, true
  end

  -- A person who is waiting is better than the bot that was asked for.
  local ticket = seeking.ticket .. ((not rival or waiter_allows == allows) and allows or "")
  local pairing = rival and ticket or ticket .. ":" .. seeking.with_bot
  pair(seeking.player, pairing)
  if rival then
    pair(rival, pairing)
  end
  redis.call("DEL", waiting)
  return pairing, false
end

local pairing, drop_own = seek()

-- Removed last and at once: see "Removing from a key" in scripts.py.
local long_ago = seeking.now - seeking.pairing_ms
local old = redis.call("ZRANGEBYSCORE", paired_at, "-inf", long_ago, "LIMIT", "0", "8")
if drop_own then
  old[#old + 1] = seeking.player
end
if #old > 0 then
  redis.call("HDEL", pairings, unpack(old))
  redis.call("ZREM", paired_at, unpack(old))
end
return pairing
