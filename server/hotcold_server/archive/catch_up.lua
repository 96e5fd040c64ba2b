-- Ends a tag's recovery, by raising its stamp to the archive's, which is ARGV[1].
--
-- The recovery set the key `recovering` as it began. If that is gone, either another node has
-- ended the recovery, or Redis has gone back again and the stamp must stay behind.

local stamp, recovering = KEYS[1], KEYS[2]

local behind = tonumber(redis.call("GET", stamp) or "0") < tonumber(ARGV[1])
if redis.call("DEL", recovering) == 1 and behind then
  redis.call("SET", stamp, ARGV[1])
end
