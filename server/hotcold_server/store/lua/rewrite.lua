-- Replaces a stream's events under the same ids, if it is still at the expected version. They are
-- of a new edition, so that every node and cache finds its own copy out of date.
--
-- ARGV[1]  the expected version
-- ARGV[2…] all the entries, as id, event, id, event…

local stream, expected = KEYS[1], ARGV[1]

local top = redis.call("XREVRANGE", stream, "+", "-", "COUNT", "1")[1]
local edition = top and top[2][4]
if not top or (edition and top[1] .. "/" .. edition or top[1]) ~= expected then
  return 0
end
if not (redis.acl_check_cmd("XSETID", stream, "0-0") and redis.acl_check_cmd("XADD", stream, "*", "e", "")) then
  return redis.error_reply("NOPERM erasing a name needs the commands XTRIM, XSETID and XADD")
end
-- Emptied, not deleted: see "Removing from a key" in scripts.py.
redis.call("XTRIM", stream, "MAXLEN", "0")
redis.call("XSETID", stream, "0-0")
for place = 2, #ARGV, 2 do
  redis.call("XADD", stream, ARGV[place], "e", ARGV[place + 1], "edition", (edition or 0) + 1)
end
redis.call("SPUBLISH", stream, "rewritten")
return 1
