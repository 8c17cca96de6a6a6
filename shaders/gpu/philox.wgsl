// Philox4x32-10 (Salmon et al., SC11).
#include "gpu/int128.wgsl"

fn philox_round(c: vec4u, key: vec2u) -> vec4u {
    let p = mul_wide(0xD2511F53u, c.x);
    let q = mul_wide(0xCD9E8D57u, c.z);
    return vec4u(q.y ^ c.y ^ key.x, q.x, p.y ^ c.w ^ key.y, p.x);
}

#if one_key is defined
// A kernel that uses one key throughout reads its ten round keys from here, and saves the registers for them.
var<uniform> round_keys: array<vec4u, 5>;
#endif

#for name, rounds in (("philox_head", range(3)), ("philox_tail", range(3, 10)))
fn {{ name }}(counter: vec4u, key: vec2u) -> vec4u {
    var c = counter;
#for round in rounds
#if one_key is defined
    c = philox_round(c, round_keys[{{ round // 2 }}].{{ "zw" if round % 2 else "xy" }});
#else
    c = philox_round(c, key + vec2u({{ round * 0x9E3779B9 % 2**32 }}u, {{ round * 0xBB67AE85 % 2**32 }}u));
#endif
#endfor
    return c;
}

#endfor
fn philox(counter: vec4u, key: vec2u) -> vec4u { return philox_tail(philox_head(counter, key), key); }
