-- Makes a rebuilt generation of the records the live one, unless another rebuild has begun since.

local generations, built = KEYS[1], ARGV[1]

if redis.call("HGET", generations, "building") ~= built then
  return 0
end
redis.call("HSET", generations, "live", built)
return redis.call("HDEL", generations, "building")
