-- How far a projection is behind: the journal's entries after its cursor, counted up to a limit,
-- and the milliseconds since the first of them was added.

local journal, cursors = KEYS[1], KEYS[2]
local projection, most = ARGV[1], ARGV[2]

local cursor = redis.call("HGET", cursors, projection) or "0-0"
local entries = redis.call("XRANGE", journal, "(" .. cursor, "+", "COUNT", most)
if #entries == 0 then
  return { 0, 0 }
end
local time = redis.call("TIME")
local now = tonumber(time[1]) * 1000 + math.floor(tonumber(time[2]) / 1000)
return { #entries, math.max(now - tonumber(string.match(entries[1][1], "^%d+")), 0) }
