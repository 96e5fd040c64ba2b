-- Carries out a batch of appends and reads. An append goes in only if its stream is at the version
-- that the caller expects. In the same step it updates the indexes and tells the other nodes.
--
-- ARGV[1]  a JSON list of requests. Each has the `stream`'s key and a `version`.
--          An append has the `count` of its events, perhaps an `index` entry, and whether the
--          caller is itself `listening` to the stream. A read has the most events to `read`.
-- ARGV[2]  the calling node's id
-- ARGV[3…] the entries of all the appends, as id, event, id, event…
--
-- Gives for each append 1, or 0 for a conflict. Gives for each read:
--   {"page", version, last, event…}   these events follow the version that was given
--   {"rolled_back"}                   the stream does not hold that version
--   {"rewritten"}                     it is in a later edition
--   {"moved", version}                it has left Redis, and a marker stands in its place
--   {"damaged"}                       the key is no stream

local requests, node = cjson.decode(ARGV[1]), ARGV[2]

-- An entry is {id, {"e", event}}. Erasing a name rewrites a stream, and its entries are then
-- {id, {"e", event, "edition", n}}, where n counts the rewrites.
local function version_at(entry)
  local edition = entry[2][4]
  return edition and entry[1] .. "/" .. edition or entry[1]
end

local function edition_of(version)
  return tonumber(string.match(version, "/(%d+)$") or "0")
end

-- The markers' key is in the stream's slot, but is not among KEYS. It may not exist, and a cluster
-- would then refuse every append for as long as the slot is moving.
local function marker_of(stream)
  local partition, code = string.match(stream, "^(.-}:)%a+:(.*)")
  return redis.call("HGET", partition .. "archived", code)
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
  if index.news then
    redis.call("ZADD", partition .. "news", unpack(index.news))
  end
end

local function publish(request, first, last, edition)
  -- The caller has its own events already, so they are published only if somebody else listens.
  local listeners = redis.call("PUBSUB", "SHARDNUMSUB", request.stream)[2]
  if listeners > (request.listening and 1 or 0) then
    local version = edition and ARGV[last - 1] .. "/" .. edition or ARGV[last - 1]
    local lines = { request.version .. " " .. version .. " " .. node }
    for place = first + 1, last, 2 do
      lines[#lines + 1] = ARGV[place]
    end
    redis.call("SPUBLISH", request.stream, table.concat(lines, "\n"))
  end
end

-- `top` is the stream's last entry, and its new entries are ARGV[first] to ARGV[last].
local function append(request, top, first, last)
  if (top and version_at(top) or "") ~= request.version then
    return 0
  end
  local edition = top and top[2][4]
  for place = first, last, 2 do
    if edition then
      redis.call("XADD", request.stream, ARGV[place], "e", ARGV[place + 1], "edition", edition)
    else
      redis.call("XADD", request.stream, ARGV[place], "e", ARGV[place + 1])
    end
  end
  if request.index then
    keep_indexes(request.stream, request.index)
  end
  if last > first then
    publish(request, first, last, edition)
  end
  return 1
end

local function read(request, top)
  local version = top and version_at(top) or ""
  if version == request.version then
    return { "page", version, 1 }
  end
  local id = string.match(request.version, "^[^/]+")
  if id and edition_of(version) > edition_of(request.version) then
    return { "rewritten" }
  end
  -- The range begins with the caller's last entry, to show that the stream still has it.
  local count = id and request.read + 1 or request.read
  local entries = redis.call("XRANGE", request.stream, id or "-", "+", "COUNT", count)
  if id and (#entries == 0 or entries[1][1] ~= id) then
    return { "rolled_back" }
  elseif id and version_at(entries[1]) ~= request.version then
    return { "rewritten" }
  end
  local reached = version_at(entries[#entries])
  local page = { "page", reached, reached == version and 1 or 0 }
  for place = id and 2 or 1, #entries do
    page[#page + 1] = entries[place][2][2]
  end
  return page
end

local results, first = {}, 3
for number, request in ipairs(requests) do
  local last = first + 2 * (request.count or 0) - 1
  local tops = redis.pcall("XREVRANGE", request.stream, "+", "-", "COUNT", "1")
  local marker = not (tops.err or tops[1]) and marker_of(request.stream)
  if tops.err or marker then
    results[number] = request.read and (marker and { "moved", marker } or { "damaged" }) or 0
  elseif request.read then
    results[number] = read(request, tops[1])
  else
    results[number] = append(request, tops[1], first, last)
  end
  first = last + 1
end
for _, removal in pairs(removals) do
  redis.call(unpack(removal))
end
return results
