// Counting set bits: across the lanes of a quad, or for each lane across many words.

fn count_quad(words: vec4u) -> u32 {
    let counts = countOneBits(words);
    return counts.x + counts.y + counts.z + counts.w;
}

// A count of up to 255 for each of 32 lanes, as 8 bit planes, least significant first. LaneCounts() is zero.
struct LaneCounts { low: vec4u, high: vec4u }

// A full adder in every lane: the sum in x, the carry in y.
fn add_three_planes(a: u32, b: u32, c: u32) -> vec2u {
    return vec2u(a ^ b ^ c, (a & b) | (c & (a ^ b)));
}

{# Adds the carry to the counts from plane `first` on. `low` has the planes below that. #}
#macro carried(first, low)
#set planes = ["low.x", "low.y", "low.z", "low.w", "high.x", "high.y", "high.z", "high.w"]
#for k in range(first, 7)
    let carry{{ k + 1 }} = carry{{ k }} & counts.{{ planes[k] }};
#endfor
    return LaneCounts(
        vec4u({{ low }}{% for k in range(first, 4) %}, counts.{{ planes[k] }} ^ carry{{ k }}{% endfor %}),
        counts.high ^ vec4u(carry4, carry5, carry6, carry7),
    );
#endmacro

// Four words added to the two lowest planes: those, and the carry.
fn add_four_words(planes: vec2u, words: vec4u) -> vec3u {
    let first = add_three_planes(planes.x, words.x, words.y);
    let ones = add_three_planes(first.x, words.z, words.w);
    return vec3u(ones.x, add_three_planes(planes.y, first.y, ones.y));
}

// Add four words' bits to their lanes' counts.
fn count_lanes(counts: LaneCounts, words: vec4u) -> LaneCounts {
    let sums = add_four_words(counts.low.xy, words);
    let carry2 = sums.z;
{{ carried(2, "sums.xy") }}
}

fn count_eight(counts: LaneCounts, words: vec4u, more: vec4u) -> LaneCounts {
    let first = add_four_words(counts.low.xy, words);
    let second = add_four_words(first.xy, more);
    let fours = add_three_planes(counts.low.z, first.z, second.z);
    let carry3 = fours.y;
{{ carried(3, "second.xy, fours.x") }}
}

// The counts as bytes: byte k of word w, of the 8, is the count of lane w + 8k.
// This transposes four 8 x 8 bit matrices, by swapping blocks of 4, 2 and 1.
fn lane_bytes(counts: LaneCounts) -> array<vec4u, 2> {
    let fours = ((counts.low >> vec4u(4u)) ^ counts.high) & vec4u(0x0F0F0F0Fu);
    let a = counts.low ^ (fours << vec4u(4u));
    let b = counts.high ^ fours;
    let twos = ((vec4u(a.xy, b.xy) >> vec4u(2u)) ^ vec4u(a.zw, b.zw)) & vec4u(0x33333333u);
    let c = vec4u(a.xy, b.xy) ^ (twos << vec4u(2u));  // words 0, 1, 4, 5
    let d = vec4u(a.zw, b.zw) ^ twos;                 // words 2, 3, 6, 7
    let ones = ((vec4u(c.xz, d.xz) >> vec4u(1u)) ^ vec4u(c.yw, d.yw)) & vec4u(0x55555555u);
    let even = vec4u(c.xz, d.xz) ^ (ones << vec4u(1u));  // words 0, 4, 2, 6
    let odd = vec4u(c.yw, d.yw) ^ ones;                  // words 1, 5, 3, 7
    return array(vec4u(even.x, odd.x, even.z, odd.z), vec4u(even.y, odd.y, even.w, odd.w));
}
