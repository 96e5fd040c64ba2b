-- Saves a snapshot, if its stream still holds the version that it was taken at. So a node that has
-- not yet heard of a deletion, or of an erased name, cannot bring either back.
--
-- ARGV[1]  the version
-- ARGV[2]  the snapshot

local stream, key = KEYS[1], KEYS[2]
local version, snapshot = ARGV[1], ARGV[2]

local id = string.match(version, "^[^/]+")
local entry = redis.call("XRANGE", stream, id, id)[1]
local edition = entry and entry[2][4]
if not entry or (edition and id .. "/" .. edition or id) ~= version then
  return 0
end
redis.call("SET", key, snapshot)
return 1
