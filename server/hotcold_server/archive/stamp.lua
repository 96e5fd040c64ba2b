-- Gives a tag a new stamp, unless Redis has gone back in time.
--
-- KEYS     the stamp, and then the streams that are about to be written to the archive
-- ARGV[1]  the stamp that the archive has for this tag
-- ARGV[2…] the version at which each of those streams was read
--
-- Gives the new stamp, and then the key of each stream that has changed since it was read. Gives
-- nothing if the archive's stamp is ahead.

local stamp = tonumber(redis.call("GET", KEYS[1]) or "0")
if stamp < tonumber(ARGV[1]) then
  return {}
end

-- The time, and not a count: a count would give the same stamp twice after Redis had gone back.
local time = redis.call("TIME")
stamp = string.format("%.0f", math.max(stamp + 1, time[1] * 1000 + math.floor(time[2] / 1000)))
-- A Redis that is out of memory lets a script use more only once the script has begun to write.
redis.call("PERSIST", KEYS[1])
redis.call("SET", KEYS[1], stamp)

local reply = { stamp }
for place = 2, #KEYS do
  local top = redis.call("XREVRANGE", KEYS[place], "+", "-", "COUNT", "1")[1]
  local version = top and (top[2][4] and top[1] .. "/" .. top[2][4] or top[1])
  if version ~= ARGV[place] then
    reply[#reply + 1] = KEYS[place]
  end
end
return reply
