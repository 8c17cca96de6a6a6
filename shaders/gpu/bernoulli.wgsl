// The packed Bernoulli draw. An address (a, b, c) covers a quad: 4 words (j) of 32 lanes (l).
// Each lane owns a 40-bit number U, and draws the bit U < threshold:
//   bit 32 + p of U (p = 0..7) is bit l of philox((a, b, c, p))[j];
//   the low 32 bits are philox((a, b, c, 8 + l))[j], and matter to one lane in 256.
#include "gpu/philox.wgsl"

// How each lane's U compares with its threshold, over the planes seen so far. `deciding` is U's bit at the first
// plane that differs, or at the latest if all are equal. Each step is then two three-input operations.
struct Draw { deciding: vec4u, equal: vec4u }

fn draw_start() -> Draw {
    return Draw(vec4u(0u), vec4u(0xFFFFFFFFu));
}

fn choose_bits(mask: vec4u, if_set: vec4u, if_clear: vec4u) -> vec4u {
    return (if_set & mask) | (if_clear & ~mask);
}

// Call for planes 7 to 0, most significant first. `threshold` has each lane's bit 32 + plane.
fn draw_plane(draw: Draw, random: vec4u, threshold: vec4u) -> Draw {
    return Draw(choose_bits(draw.equal, random, draw.deciding), draw.equal & ~(random ^ threshold));
}

fn draw_below(draw: Draw) -> vec4u {
    return ~(draw.deciding | draw.equal);
}

// The low bits of one lane in each of the four words, for lanes still equal after plane 0.
fn draw_low_bits(address: vec3u, key: vec2u, lane: u32) -> vec4u {
    return philox(vec4u(address, 8u + lane), key);
}

// All 128 lanes at one threshold: x has its low 32 bits and y its top 8, or 256 for always.
fn bernoulli(address: vec3u, key: vec2u, threshold: vec2u) -> vec4u {
    var draw = draw_start();
    for (var plane = 7u; plane < 8u; plane--) {
        draw = draw_plane(draw, philox(vec4u(address, plane), key), vec4u(0u - ((threshold.y >> plane) & 1u)));
    }
    var below = draw_below(draw);
    var tied = select(draw.equal.x | draw.equal.y | draw.equal.z | draw.equal.w, 0u, threshold.x == 0u);
    for (; tied != 0u; tied &= tied - 1u) {
        let lane = firstTrailingBit(tied);
        let is_below = draw_low_bits(address, key, lane) < vec4u(threshold.x);
        below |= draw.equal & select(vec4u(0u), vec4u(1u << lane), is_below);
    }
    return select(below, vec4u(0xFFFFFFFFu), threshold.y > 255u);
}
