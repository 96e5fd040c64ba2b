-- Gives a projection's next entries of the journal to one node at a time. The lease lapses, so a
-- node that dies in the middle of a batch holds nothing up, and the batch is given out again.
--
-- ARGV[5], ARGV[6]  if the caller has finished a batch: the cursor before it, and after it
--
-- Gives the cursor, and the entries after it; nothing in their place if another node has the lease.

local journal, cursors, lease = KEYS[1], KEYS[2], KEYS[3]
local projection, node, lease_ms, most, done_from, done_to = unpack(ARGV)

local cursor = redis.call("HGET", cursors, projection) or "0-0"
local holder = redis.call("GET", lease)
if holder and holder ~= node then
  return { cursor, false }
end
if cursor == done_from then
  cursor = done_to
  redis.call("HSET", cursors, projection, cursor)
end

local entries = redis.call("XRANGE", journal, "(" .. cursor, "+", "COUNT", most)
if #entries > 0 then
  redis.call("SET", lease, node, "PX", lease_ms)
elseif holder then
  redis.call("DEL", lease)
end
return { cursor, entries }
