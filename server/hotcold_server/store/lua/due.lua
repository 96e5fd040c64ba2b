-- The members of the sorted sets in KEYS whose time has come.
--
-- ARGV[1]  the time
-- ARGV[2]  the most to take from one set

local time, most = ARGV[1], ARGV[2]
local due = {}
for _, key in ipairs(KEYS) do
  for _, code in ipairs(redis.call("ZRANGEBYSCORE", key, "-inf", time, "LIMIT", "0", most)) do
    due[#due + 1] = code
  end
end
return due
