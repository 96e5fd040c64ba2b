-- Puts new entries in the place of a stream, or of its marker, if that is at the expected version.
--
-- ARGV[1]  a JSON object with the fields of `_Rewrite` in rewriting.py
-- ARGV[2…] all the entries, as id, event, id, event…, unless they are in a draft, which is KEYS[2]
--
-- Gives 1 if it was done.

local stream, asked = KEYS[1], cjson.decode(ARGV[1])
-- The other keys are those of `markers` and `index` in keys.py.
local partition = string.match(stream, "^.-}:")

local top = redis.call("XREVRANGE", stream, "+", "-", "COUNT", "1")[1]
local version
if top then
  version = top[2][4] and top[1] .. "/" .. top[2][4] or top[1]
else
  version = asked.restored_edition and "" or redis.call("HGET", partition .. "archived", asked.code)
end
if not version or (asked.expected and asked.expected ~= version) or (top and asked.unchanged) then
  return 0
end

-- A rewrite raises the edition, which tells every node and cache that its copy is out of date.
local edition = asked.restored_edition
  or tonumber(string.match(version, "/(%d+)$") or "0") + (asked.unchanged and 0 or 1)

if asked.drafted then
  if redis.call("XLEN", KEYS[2]) ~= asked.drafted then
    return 0
  end
  redis.call("RENAME", KEYS[2], stream)
elseif top and not redis.acl_check_cmd then
  -- This is the store in memory. It lacks XSETID, but has no slots, so deleting the key is safe.
  redis.call("DEL", stream)
elseif top then
  if not (redis.acl_check_cmd("XSETID", stream, "0-0") and redis.acl_check_cmd("XADD", stream, "*", "e", "")) then
    return redis.error_reply("NOPERM rewriting a log needs the commands XTRIM, XSETID and XADD")
  end
  -- Emptied, not deleted: see "Removing from a key" in scripts.py.
  redis.call("XTRIM", stream, "MAXLEN", "0")
  redis.call("XSETID", stream, "0-0")
end
for place = 2, #ARGV, 2 do
  if edition > 0 then
    redis.call("XADD", stream, ARGV[place], "e", ARGV[place + 1], "edition", edition)
  else
    redis.call("XADD", stream, ARGV[place], "e", ARGV[place + 1])
  end
end

if asked.unlisted then
  redis.call("HDEL", partition .. "live", asked.code)
  for _, index in ipairs({ "deadlines", "newest", "outbox", "ended" }) do
    redis.call("ZREM", partition .. index, asked.code)
  end
elseif asked.restored_edition then
  redis.call("ZADD", partition .. "deadlines", 0, asked.code)
elseif asked.ended_at or not top then
  -- A match that has come back from the archive is among the finished ones, and so moves again.
  local last = redis.call("XREVRANGE", stream, "+", "-", "COUNT", "1")[1]
  local time = asked.ended_at or string.match(last[1], "%d+$")
  redis.call("ZADD", partition .. "ended", time, asked.code)
end
if not asked.unchanged then
  redis.call("SPUBLISH", stream, "rewritten")
end
return 1
