-- Takes a stream out of its outbox, unless it has grown since the version that was relayed.
--
-- KEYS     the outbox, and the stream
-- ARGV[1]  the stream's code
-- ARGV[2]  that version: an entry's id, and perhaps a slash and an edition

local last = redis.call("XREVRANGE", KEYS[2], "+", "-", "COUNT", "1")[1]
if last and last[1] ~= string.match(ARGV[2], "^[^/]*") then
  return 0
end
return redis.call("ZREM", KEYS[1], ARGV[1])
