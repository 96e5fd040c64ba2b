-- Puts a marker in the place of a finished match's stream, if the archive has exactly what the
-- stream has. Gives 1 if the match is now out of Redis.
--
-- ARGV[2]  the version that the archive has on disk

local stream, markers, ended, outbox = unpack(KEYS)
local code, archived = ARGV[1], ARGV[2]

local top = redis.call("XREVRANGE", stream, "+", "-", "COUNT", "1")[1]
if not top then
  redis.call("ZREM", ended, code)
  return 1
end
local edition = top[2][4]
local version = edition and top[1] .. "/" .. edition or top[1]
if version ~= archived or redis.call("ZSCORE", outbox, code) then
  return 0
end
-- The removal comes first. A Redis that is out of memory refuses a script whose first write adds.
if redis.call("ZREM", ended, code) == 0 then
  return 0
end
redis.call("HSET", markers, code, version)
redis.call("UNLINK", stream)
return 1
