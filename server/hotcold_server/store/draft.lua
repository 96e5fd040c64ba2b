-- Adds a page to the draft of a long stream. Gives 0 if the draft has lost its earlier pages.
--
-- ARGV[1]  the entries that the draft should have so far
-- ARGV[2]  the edition that it will be
-- ARGV[3…] the entries, as id, event, id, event…

local draft, edition = KEYS[1], ARGV[2]

if redis.call("XLEN", draft) ~= tonumber(ARGV[1]) then
  return 0
end
for place = 3, #ARGV, 2 do
  if edition == "0" then
    redis.call("XADD", draft, ARGV[place], "e", ARGV[place + 1])
  else
    redis.call("XADD", draft, ARGV[place], "e", ARGV[place + 1], "edition", edition)
  end
end
return 1
