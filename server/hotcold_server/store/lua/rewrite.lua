-- Replaces a stream's events under the same ids, if it has not grown since it was read, and
-- tells the nodes to read it again. This is how a name is erased.
--
-- ARGV[1]  the expected head
-- ARGV[2…] all the entries, as id, event, id, event…

local stream, head = KEYS[1], ARGV[1]

local top = redis.call("XREVRANGE", stream, "+", "-", "COUNT", "1")[1]
if not top or top[1] ~= head then
  return 0
end
if not (redis.acl_check_cmd("XSETID", stream, "0-0") and redis.acl_check_cmd("XADD", stream, "*", "e", "")) then
  return redis.error_reply("NOPERM erasing a name needs the commands XTRIM, XSETID and XADD")
end
-- Emptied, not deleted: see "Removing from a key" in scripts.py.
redis.call("XTRIM", stream, "MAXLEN", "0")
redis.call("XSETID", stream, "0-0")
for place = 2, #ARGV, 2 do
  redis.call("XADD", stream, ARGV[place], "e", ARGV[place + 1])
end
redis.call("SPUBLISH", stream, "rewritten")
return 1
