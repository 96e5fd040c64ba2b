-- The members of the sorted sets in KEYS whose time has come.
--
-- ARGV[1]  the earliest time to look at
-- ARGV[2]  the time
-- ARGV[3]  the most to take from one set

local since, time, most = unpack(ARGV)
local due = {}
for _, key in ipairs(KEYS) do
  for _, code in ipairs(redis.call("ZRANGEBYSCORE", key, since, time, "LIMIT", "0", most)) do
    due[#due + 1] = code
  end
end
return due
