-- The listings of the public matches that were created at or after a time, in no order.
--
-- KEYS     for each partition, its `live` hash and then its `newest` sorted set
-- ARGV[1]  the time
-- ARGV[2]  the most to take from one partition

local since, most = ARGV[1], ARGV[2]
local listings = {}
for place = 1, #KEYS, 2 do
  local live, newest = KEYS[place], KEYS[place + 1]
  for _, code in ipairs(redis.call("ZREVRANGEBYSCORE", newest, "+inf", since, "LIMIT", "0", most)) do
    listings[#listings + 1] = redis.call("HGET", live, code) or nil
  end
end
return listings
