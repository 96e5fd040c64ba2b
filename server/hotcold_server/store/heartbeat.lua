-- A tournament's heartbeat. Nodes beat while they attend to its tables, so a gap between two beats
-- is an outage. Gives the latest outages as one string of times: "from to from to …".
--
-- KEYS[1]  the tournament's stream
-- KEYS[2]  its heartbeat
-- ARGV[1]  the time, as it is stamped on events
-- ARGV[2]  the milliseconds with no beat that make an outage
-- ARGV[3]  "beat", or "read" to leave a gap open

local now, longest_gap, beats = ARGV[1], tonumber(ARGV[2]), ARGV[3] == "beat"
local NUMBERS_KEPT = 40

-- The gap is timed here, so that it does not matter which node's clock gave `now`.
local time = redis.call("TIME")
local here = time[1] * 1000 + math.floor(time[2] / 1000)
local last_here, last_now, outages =
  unpack(redis.call("HMGET", KEYS[2], "here", "now", "outages"))

-- With no earlier beat, as after a restore, all the time until now was an outage.
local times = {}
for number in string.gmatch(outages or "", "%d+") do
  times[#times + 1] = number
end
if not last_here or here - tonumber(last_here) > longest_gap then
  times[#times + 1] = last_now or "0"
  times[#times + 1] = now
end
outages = table.concat(times, " ", math.max(1, #times - NUMBERS_KEPT + 1))

if beats and redis.call("EXISTS", KEYS[1]) == 1 then
  redis.call("HSET", KEYS[2], "here", string.format("%d", here), "now", now, "outages", outages)
end
return outages
