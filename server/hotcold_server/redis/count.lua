-- How many matches the sorted sets in KEYS have.
--
-- ARGV[1]  if given, only members of this length count

local length, count = tonumber(ARGV[1]), 0
for _, key in ipairs(KEYS) do
  if length then
    for _, code in ipairs(redis.call("ZRANGE", key, "0", "-1")) do
      count = count + (#code == length and 1 or 0)
    end
  else
    count = count + redis.call("ZCARD", key)
  end
end
return count
