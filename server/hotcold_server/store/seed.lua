-- Begins the journal with the matches in ARGV, which the records have counted already.

local journal, cursors = KEYS[1], KEYS[2]

if redis.call("EXISTS", journal) == 1 then
  return 0
end
local last
for _, code in ipairs(ARGV) do
  last = redis.call("XADD", journal, "*", "match", code)
end
return redis.call("HSET", cursors, "records", last)
