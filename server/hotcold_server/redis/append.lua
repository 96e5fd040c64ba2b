-- Appends to each stream if it is at the version that the caller expects, and in the same step
-- keeps the partition's indexes and publishes the events to other nodes.
--
-- ARGV[1]  a JSON list of appends, with the fields of `Append` in batches.py
-- ARGV[2]  the most events to give back for one stream
-- ARGV[3]  the calling node's id
-- ARGV[4…] the entries of all the appends, as id, event, id, event…
--
-- Gives for each append:
--   1                                           it was as expected, and the entries (if any) are in
--   {"behind", version, reaches_end, event…}    these events follow the expected version
--   {"rolled_back"}                             the stream does not hold the expected version
--   {"rewritten"}                               it is in a later edition
--   {"archived", version}                       it has left Redis, and the caller needs its events
--   {"damaged"}                                 the key is no stream

local appends, page, node = cjson.decode(ARGV[1]), tonumber(ARGV[2]), ARGV[3]

-- An entry is {id, {"e", event}}. Erasing a name rewrites a stream, and its entries are then
-- {id, {"e", event, "edition", n}}, where n counts the rewrites.
local function version_at(entry)
  local edition = entry[2][4]
  return edition and entry[1] .. "/" .. edition or entry[1]
end

local function edition_of(version)
  return tonumber(string.match(version, "/(%d+)$") or "0")
end

local function conflict(append, version)
  local id = string.match(append.expected, "^[^/]+")
  if id and edition_of(version) > edition_of(append.expected) then
    return { "rewritten" }
  end
  local entries = redis.call("XRANGE", append.stream, id or "-", "+", "COUNT", id and page + 1 or page)
  if id and (#entries == 0 or entries[1][1] ~= id) then
    return { "rolled_back" }
  elseif id and version_at(entries[1]) ~= append.expected then
    return { "rewritten" }
  end
  local reached = version_at(entries[#entries])
  local result = { "behind", reached, reached == version and 1 or 0 }
  for place = id and 2 or 1, #entries do
    result[#result + 1] = entries[place][2][2]
  end
  return result
end

-- Removals wait for the end of the script: see "Removing from a key" in scripts.py.
local removals = {}

local function remove_later(command, key, code)
  removals[key] = removals[key] or { command, key }
  table.insert(removals[key], code)
end

-- The keys are those of `index_keys` in indexes.py.
local function keep_indexes(stream, index)
  local partition, code = string.match(stream, "^(.-}:)%a+:(.*)")
  if index.wake_at then
    redis.call("ZADD", partition .. "deadlines", index.wake_at, code)
  else
    remove_later("ZREM", partition .. "deadlines", code)
  end
  if index.listing then
    redis.call("HSET", partition .. "live", code, index.listing)
    redis.call("ZADD", partition .. "newest", index.created_at, code)
  else
    remove_later("HDEL", partition .. "live", code)
    remove_later("ZREM", partition .. "newest", code)
  end
  if index.ended_at then
    redis.call("ZADD", partition .. "outbox", index.ended_at, code)
    redis.call("ZADD", partition .. "ended", index.ended_at, code)
  end
end

local function publish(append, first, last, edition)
  -- The caller has its own events already, so they are published only if somebody else listens.
  local listeners = redis.call("PUBSUB", "SHARDNUMSUB", append.stream)[2]
  if listeners > (append.listening and 1 or 0) then
    local version = edition and ARGV[last - 1] .. "/" .. edition or ARGV[last - 1]
    local lines = { append.expected .. " " .. version .. " " .. node }
    for place = first + 1, last, 2 do
      lines[#lines + 1] = ARGV[place]
    end
    redis.call("SPUBLISH", append.stream, table.concat(lines, "\n"))
  end
end

-- The key is that of `markers` in keys.py. It is in the stream's slot, and is not among KEYS: it
-- may not exist, and a cluster would then refuse every append for as long as the slot is moving.
local function marker_of(stream)
  local partition, code = string.match(stream, "^(.-}:)%a+:(.*)")
  return redis.call("HGET", partition .. "archived", code)
end

local function carry_out(append, first, last)
  local top = redis.pcall("XREVRANGE", append.stream, "+", "-", "COUNT", "1")
  if top.err then
    return { "damaged" }
  end
  local marker = not top[1] and marker_of(append.stream)
  local version = marker or top[1] and version_at(top[1]) or ""
  if marker and (last > first or version ~= append.expected) then
    return { "archived", version }
  elseif version ~= append.expected then
    return conflict(append, version)
  end
  local edition = top[1] and top[1][2][4]
  for place = first, last, 2 do
    if edition then
      redis.call("XADD", append.stream, ARGV[place], "e", ARGV[place + 1], "edition", edition)
    else
      redis.call("XADD", append.stream, ARGV[place], "e", ARGV[place + 1])
    end
  end
  if append.index then
    keep_indexes(append.stream, append.index)
  end
  if last > first then
    publish(append, first, last, edition)
  end
  return 1
end

local results, first = {}, 4
for number, append in ipairs(appends) do
  local last = first + 2 * append.count - 1
  results[number] = carry_out(append, first, last)
  first = last + 1
end
for _, removal in pairs(removals) do
  redis.call(unpack(removal))
end
return results
