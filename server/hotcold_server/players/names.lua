-- Changes one player's stored name. Gives their entry as it then is; for "erase", 1 if one went.
--
-- KEYS[1]  the names: for each player "TIME NAME", and under "" a mark that every change replaces
-- KEYS[2]  when each forgotten player's name was erased
-- ARGV[1]  "set"      stores the name, with a time later than all that went before
--          "first"    the same, unless the player has a name or has been forgotten
--          "restore"  stores a dump's name, unless a name or an erasure here is as new
--          "erase"    removes a name that was given by that time

local names, erasures = KEYS[1], KEYS[2]
local how, player, at, name, mark = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4], ARGV[5]

local entry = redis.call("HGET", names, player)
local named_at = entry and tonumber(string.match(entry, "^%S+"))
local erased_at = tonumber(redis.call("ZSCORE", erasures, player))

if how == "erase" then
  if not named_at or named_at > at then
    return 0
  end
  redis.call("HSET", names, "", mark)
  return redis.call("HDEL", names, player)
end

local latest = math.max(named_at or 0, erased_at or 0)
if (how == "first" and latest > 0) or (how == "restore" and latest >= at) then
  return entry
end
entry = string.format("%.0f %s", math.max(at, latest + 1), name)
redis.call("HSET", names, player, entry, "", mark)
return entry
