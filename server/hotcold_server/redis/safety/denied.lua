-- Those of some commands that this connection's user may not run.
--
-- KEYS[1]  any key of ours, which is not touched
-- ARGV     the commands, each with its arguments after spaces

local denied = {}
for _, command in ipairs(ARGV) do
  local words = {}
  for word in string.gmatch(command, "%S+") do
    words[#words + 1] = word
  end
  if not redis.acl_check_cmd(unpack(words)) then
    denied[#denied + 1] = command
  end
end
return denied
