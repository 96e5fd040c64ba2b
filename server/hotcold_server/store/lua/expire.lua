-- Deletes a finished match, unless it has yet to reach the projections.

local stream, outbox, ended = KEYS[1], KEYS[2], KEYS[3]
local code = ARGV[1]

if redis.call("ZSCORE", outbox, code) then
  return 0
end
redis.call("UNLINK", stream)
return redis.call("ZREM", ended, code)
