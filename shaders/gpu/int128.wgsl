// Integers of several words, low word first.

// The full product of two words: the low word in x, the high in y.
fn mul_wide(a: u32, b: u32) -> vec2u {
#if "int64" in features
    let product = u64(a) * u64(b);
    return vec2u(u32(product), u32(product >> 32u));
#else
    let inner = (a >> 16u) * (b & 0xFFFFu) + (((a & 0xFFFFu) * (b & 0xFFFFu)) >> 16u);
    let outer = (a & 0xFFFFu) * (b >> 16u) + (inner & 0xFFFFu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (inner >> 16u) + (outer >> 16u));
#endif
}

// The sum of two 64-bit integers, signed or not.
fn add_64(a: vec2u, b: vec2u) -> vec2u {
    let sum = a + b;
    return vec2u(sum.x, sum.y + u32(sum.x < a.x));
}

// 128 bits, in two's complement.
alias Wide = vec4u;

fn wide_add(a: Wide, b: Wide) -> Wide {
    let low = add_64(a.xy, b.xy);
    let carry = low.y < a.y || (low.y == a.y && low.x < a.x);
    return Wide(low, add_64(add_64(a.zw, b.zw), vec2u(u32(carry), 0u)));
}

fn wide_from_i32(v: i32) -> Wide {
    return Wide(bitcast<u32>(v), vec3u(bitcast<u32>(v >> 31u)));
}

fn wide_from_u64(v: vec2u) -> Wide {
    return Wide(v, 0u, 0u);
}

// The full product of two unsigned 64-bit integers.
fn wide_mul(a: vec2u, b: vec2u) -> Wide {
    let ends = Wide(mul_wide(a.x, b.x), mul_wide(a.y, b.y));
    return wide_add(wide_add(ends, Wide(0u, mul_wide(a.x, b.y), 0u)), Wide(0u, mul_wide(a.y, b.x), 0u));
}
