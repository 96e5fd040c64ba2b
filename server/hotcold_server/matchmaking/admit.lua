-- Counts a match among those that a player has open, if there is room.
-- Gives 1, or else the matches and their times, so that the caller can drop the finished ones.

local open = KEYS[1]
local code, now, most = ARGV[1], ARGV[2], tonumber(ARGV[3])

if not redis.call("ZSCORE", open, code) and redis.call("ZCARD", open) >= most then
  return redis.call("ZRANGE", open, "0", "-1", "WITHSCORES")
end
redis.call("ZADD", open, now, code)
return 1
