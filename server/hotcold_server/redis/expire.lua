-- Deletes those of some keys whose time is still up. One may have been renewed since it was listed.
--
-- KEYS[1]   each key's time, by its name
-- KEYS[2…]  the keys
-- ARGV[1]   the time now

local expired = {}
for place = 2, #KEYS do
  local at = redis.call("ZSCORE", KEYS[1], KEYS[place])
  if at and tonumber(at) <= tonumber(ARGV[1]) then
    expired[#expired + 1] = KEYS[place]
  end
end
if #expired > 0 then
  redis.call("DEL", unpack(expired))
  redis.call("ZREM", KEYS[1], unpack(expired))
end
return #expired
