-- Writes what one stream means to one player, and tells the nodes on which they have a socket.
--
-- Nodes may write in any order, and twice. So a player's `called` and `places` keep the number of
-- the event that was written, and what is older changes neither. `places` goes by its time first:
-- it is kept for good, and a later tournament may get the same code and count from 1 again.
--
-- KEYS     expiring, called, and then a match's `seated`, or a tournament's `entered` and `places`
-- ARGV[1]  a JSON object with the fields of `Entry` in directory.py
-- ARGV[2]  the player's channel, or nothing to tell nobody
-- ARGV[3]  the most matches to keep in `seated`

local expiring, called, list, places = unpack(KEYS)
local entry, channel, most_seats = cjson.decode(ARGV[1]), ARGV[2], tonumber(ARGV[3])

local function keep(key)
  redis.call("ZADD", expiring, "GT", entry.keep_until, key)
  -- A key that hotcold 0.2 wrote has a TTL.
  redis.call("PERSIST", key)
end

if entry.called then
  keep(called)
  redis.call("ZADD", called, "GT", entry.seq, entry.code)
elseif entry.seq >= tonumber(redis.call("ZSCORE", called, entry.code) or entry.seq + 1) then
  redis.call("ZREM", called, entry.code)
end

if not places then
  if entry.listed_at then
    keep(list)
    redis.call("ZADD", list, entry.listed_at, entry.code)
    redis.call("ZREMRANGEBYRANK", list, 0, -most_seats - 1)
  elseif entry.unlisted then
    redis.call("ZREM", list, entry.code)
  end
elseif entry.listed_at or entry.unlisted then
  local at, seq = string.match(redis.call("HGET", places, entry.code) or "", "^(%d+)-(%d+)")
  if not at or entry.at > tonumber(at) or (entry.at == tonumber(at) and entry.seq >= tonumber(seq)) then
    local written = string.format("%.0f-%d %s", entry.at, entry.seq, entry.place or "")
    redis.call("HSET", places, entry.code, written)
    if entry.listed_at then
      redis.call("ZADD", list, entry.listed_at, entry.code)
    else
      redis.call("ZREM", list, entry.code)
    end
  end
end

if channel ~= "" then
  redis.call("SPUBLISH", channel, "")
end
return 1
