-- For each partition with a public match, when its newest one was created.
--
-- KEYS  for each partition, its `live` hash and then its `newest` sorted set

-- A store that hotcold 0.1 wrote has the listings, but not their order.
local function sort_again(live, newest)
  for _, listing in ipairs(redis.call("HVALS", live)) do
    local fields = cjson.decode(listing)
    redis.call("ZADD", newest, string.format("%.0f", fields.created_at), fields.match)
  end
  -- At least one listing stays, so the set is never emptied: see "Removing from a key" in scripts.py.
  for _, code in ipairs(redis.call("ZRANGE", newest, "0", "-1")) do
    if redis.call("HEXISTS", live, code) == 0 then
      redis.call("ZREM", newest, code)
    end
  end
end

local times = {}
for place = 1, #KEYS, 2 do
  local live, newest = KEYS[place], KEYS[place + 1]
  local listed = redis.call("HLEN", live)
  if listed > 0 then
    if listed ~= redis.call("ZCARD", newest) then
      sort_again(live, newest)
    end
    times[#times + 1] = { newest, redis.call("ZREVRANGE", newest, "0", "0", "WITHSCORES")[2] }
  end
end
return times
