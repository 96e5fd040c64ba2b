-- Appends to each match's stream if its head is the one that the caller decided on, and in the
-- same step announces the events and keeps the partition's indexes.
--
-- ARGV[1]  a JSON list of appends, with the fields of `Append` in log.py
-- ARGV[2]  the most entries to give back for one match
-- ARGV[3…] the entries of all the appends, as id, event, id, event…
--
-- Gives for each append:
--   1                       the head was as expected, and the entries (if any) are in
--   {"behind", entries}     nothing was written: these entries follow the expected head
--   {"rolled_back"}         nothing was written: the stream does not hold the expected head
--   {"damaged"}             the key is no stream

local appends, page = cjson.decode(ARGV[1]), ARGV[2]

local function missed(append)
  if append.head == "" then
    return { "behind", redis.call("XRANGE", append.stream, "-", "+", "COUNT", page) }
  end
  local entries = redis.call("XRANGE", append.stream, append.head, "+", "COUNT", page)
  if #entries == 0 or entries[1][1] ~= append.head then
    return { "rolled_back" }
  end
  table.remove(entries, 1)
  return { "behind", entries }
end

-- Removals wait for the end of the script: see "Removing from a key" in scripts.py.
local removals = {}

local function remove_later(command, key, code)
  removals[key] = removals[key] or { command, key }
  table.insert(removals[key], code)
end

local function keep_indexes(index)
  if index.wake then
    redis.call("ZADD", index.deadlines, index.wake, index.code)
  else
    remove_later("ZREM", index.deadlines, index.code)
  end
  if index.listing then
    redis.call("HSET", index.live, index.code, index.listing)
    redis.call("ZADD", index.newest, index.created_at, index.code)
  else
    remove_later("HDEL", index.live, index.code)
    remove_later("ZREM", index.newest, index.code)
  end
  if index.ended_at then
    redis.call("ZADD", index.outbox, index.ended_at, index.code)
    redis.call("ZADD", index.ended, index.ended_at, index.code)
  end
end

local function announce(append, first, last)
  -- The caller has its own events already, so they are published only if somebody else listens.
  local listeners = redis.call("PUBSUB", "SHARDNUMSUB", append.stream)[2]
  if listeners > (append.listening and 1 or 0) then
    local lines = { append.head }
    for place = first + 1, last, 2 do
      lines[#lines + 1] = ARGV[place]
    end
    redis.call("SPUBLISH", append.stream, table.concat(lines, "\n"))
  end
end

local function carry_out(append, first, last)
  local top = redis.pcall("XREVRANGE", append.stream, "+", "-", "COUNT", "1")
  if top.err then
    return { "damaged" }
  end
  local head = top[1] and top[1][1] or ""
  if head ~= append.head then
    return missed(append)
  end
  for place = first, last, 2 do
    redis.call("XADD", append.stream, ARGV[place], "e", ARGV[place + 1])
  end
  if append.index then
    keep_indexes(append.index)
  end
  if last > first then
    announce(append, first, last)
  end
  return 1
end

local results, first = {}, 3
for number, append in ipairs(appends) do
  local last = first + 2 * append.count - 1
  results[number] = carry_out(append, first, last)
  first = last + 1
end
for _, removal in pairs(removals) do
  redis.call(unpack(removal))
end
return results
