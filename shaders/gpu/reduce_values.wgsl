// What a reduction does with values, for one `op` and `dtype`. Every Value has zero as its identity:
// min, max, any and all become the maximum of an unsigned key, in which NaN is the largest.
#include "gpu/int128.wgsl"
#set is_float = "float" in dtype
#set is_double = dtype == "float64"

#if op == "sum" and is_double
alias Stored = f64;
#elif "64" in dtype
alias Stored = vec2u;
#else
alias Stored = u32;
#endif
var<storage, read> items: array<Stored>;

// An item's bits; 16-bit floats are widened to float32.
fn item(i: u32) -> Stored {
#if dtype == "bool"
    return u32(extractBits(items[i / 4u], 8u * (i % 4u), 8u) != 0u);
#elif dtype == "bfloat16"
    return (items[i / 2u] >> (16u * (i % 2u))) << 16u;
#elif dtype == "float16"
    // By hand, since unpack2x16float may flush subnormals and lose NaN.
    let bits = items[i / 2u] >> (16u * (i % 2u));
    let size = bits & 0x7FFFu;
    let normal = (size << 13u) + select(0x38000000u, 0x70000000u, size >= 0x7C00u);
    return select(normal, bitcast<u32>(f32(size) * 0x1p-24f), size < 0x400u) | ((bits & 0x8000u) << 16u);
#else
    return items[i];
#endif
}

#if op == "sum" and is_float
alias Value = {{ "f64" if is_double else "f32" }};
alias Result = Value;
fn load(i: u32) -> Value { return {{ "item(i)" if is_double else "bitcast<f32>(item(i))" }}; }
fn combine(a: Value, b: Value) -> Value { return a + b; }
fn result(value: Value) -> Result { return value; }

#elif op == "sum"
alias Value = vec2u;
alias Result = Value;
fn load(i: u32) -> Value {
    let bits = item(i);
#if "64" in dtype
    return bits;
#else
    return vec2u(bits, {{ "0u - (bits >> 31u)" if dtype == "int32" else "0u" }});
#endif
}
fn combine(a: Value, b: Value) -> Value { return add_64(a, b); }
fn result(value: Value) -> Result { return value; }
#if strategy == "subgroup"
fn combine_subgroup(value: Value) -> Value {
    let low = subgroupAdd(value.x & 0xFFFFu);
    let middle = subgroupAdd(value.x >> 16u);
    return add_64(vec2u(low, subgroupAdd(value.y)), vec2u(middle << 16u, middle >> 16u));
}
#endif

#elif is_double and op in ("min", "max")
alias Value = vec2u;
alias Result = Value;
const FLIP = vec2u({{ "0xFFFFFFFFu" if op == "min" else "0u" }});
fn load(i: u32) -> Value {
    let bits = item(i);
    let key = bits ^ select(vec2u(0u, 0x80000000u), vec2u(0xFFFFFFFFu), bits.y >= 0x80000000u) ^ FLIP;
    return select(key, vec2u(0xFFFFFFFFu), ((bits.y & 0x7FFFFFFFu) | u32(bits.x != 0u)) > 0x7FF00000u);
}
fn combine(a: Value, b: Value) -> Value { return select(a, b, b.y > a.y || (b.y == a.y && b.x > a.x)); }
fn result(value: Value) -> Result {
    let key = value ^ FLIP;
    return key ^ select(vec2u(0xFFFFFFFFu), vec2u(0u, 0x80000000u), key.y >= 0x80000000u);
}
#if strategy == "subgroup"
fn combine_subgroup(value: Value) -> Value {
    let high = subgroupMax(value.y);
    return vec2u(subgroupMax(select(0u, value.x, value.y == high)), high);
}
#endif

#else
alias Value = u32;
alias Result = Value;
const FLIP = {{ {"min": "0xFFFFFFFFu", "all": "1u"}.get(op, "0u") }};
const SIGN = {{ "0x80000000u" if is_float or dtype == "int32" else "0u" }};
fn load(i: u32) -> Value {
    let bits = item(i);
#if is_double
    return u32((bits.x | (bits.y & ~SIGN)) != 0u) ^ FLIP;
#elif op in ("any", "all")
    return u32({{ "(bits & ~SIGN)" if is_float else "bits" }} != 0u) ^ FLIP;
#elif is_float
    return select(select(bits ^ SIGN, ~bits, bits >= SIGN) ^ FLIP, 0xFFFFFFFFu, (bits & ~SIGN) > 0x7F800000u);
#else
    return bits ^ SIGN ^ FLIP;
#endif
}
fn combine(a: Value, b: Value) -> Value { return max(a, b); }
fn result(value: Value) -> Result {
    let key = value ^ FLIP;
#if op in ("any", "all")
    return key;
#else
    return {{ "select(~key, key ^ SIGN, key >= SIGN)" if is_float else "key ^ SIGN" }};
#endif
}
#if strategy == "subgroup"
fn combine_subgroup(value: Value) -> Value { return subgroupMax(value); }
#endif
#endif
