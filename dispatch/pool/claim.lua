-- Claims each of KEYS for the token at the same place in ARGV; the last of ARGV is the expiry in
-- milliseconds. Answers 1 or 0 for each. Safe to repeat: a token keeps a claim it already has.
local expiry_ms = ARGV[#ARGV]
local granted = {}
for i, key in ipairs(KEYS) do
    -- Two calls, since Redis 6 refuses a SET with both NX and GET.
    local is_new = redis.call("SET", key, ARGV[i], "NX", "PX", expiry_ms)
    granted[i] = (is_new or redis.call("GET", key) == ARGV[i]) and 1 or 0
end
return granted
