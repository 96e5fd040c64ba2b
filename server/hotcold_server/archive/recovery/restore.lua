-- Makes the archive's log of a match stand: whatever Redis has of it gives way to a marker.
--
-- KEYS     the stream, the markers, and then the indexes, in the order of `Index` in keys.py
-- ARGV[2]  the version that Redis was seen to have, in the stream or else the marker; "" for neither
-- ARGV[3]  the archive's version
-- ARGV[4]  "1" if the projections must be given the match
--
-- Gives 1, or 0 if Redis has changed since it was read.

local stream, markers, deadlines, live, newest, outbox, ended = unpack(KEYS)
local code, expected, archived, project = unpack(ARGV)

local top = redis.call("XREVRANGE", stream, "+", "-", "COUNT", "1")[1]
local version = top and (top[2][4] and top[1] .. "/" .. top[2][4] or top[1])
if (version or redis.call("HGET", markers, code) or "") ~= expected then
  return 0
end

redis.call("HSET", markers, code, archived)
if project == "1" then
  redis.call("ZADD", outbox, 0, code)
end
if top then
  redis.call("UNLINK", stream)
  redis.call("HDEL", live, code)
  for _, index in ipairs({ deadlines, newest, ended }) do
    redis.call("ZREM", index, code)
  end
end
redis.call("SPUBLISH", stream, "rewritten")
return 1
