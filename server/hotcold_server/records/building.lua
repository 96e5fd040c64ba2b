-- Takes one step with the generation of the records that is being built. Gives 0 if ARGV[1] is no
-- longer that generation, because another rebuild has begun or this one was given up.
--
-- ARGV[2]  "beat", "abandon" or "promote"
-- ARGV[3]  the time

local generations, generation, step = KEYS[1], ARGV[1], ARGV[2]

if redis.call("HGET", generations, "building") ~= generation then
  return 0
end
if step == "beat" then
  redis.call("HSET", generations, "beat", ARGV[3])
elseif step == "abandon" then
  -- The beat stays, as the sign that a rebuild is owed.
  redis.call("HSET", generations, "beat", "0")
  redis.call("HDEL", generations, "building")
else
  redis.call("HSET", generations, "live", generation)
  redis.call("HDEL", generations, "building", "beat")
end
return 1
