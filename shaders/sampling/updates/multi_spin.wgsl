// Any local update of two-state spins in multi-spin coding, for a quad. See field_classes.py.
// Each lane's class is counted in bit planes; the spin ends up down if its own random number is below
// the class's threshold, or up if the class is mirrored.
#include "gpu/bernoulli.wgsl"
#include "sampling/neighbours/packed.wgsl"

const CLASSES = {{ classes }}u;
// For each pattern of temperatures over a word's lanes, and each class: the thresholds' top 8 bits as planes,
// and their low 32 bits by lane. llvmpipe reads uniform buffers far quicker, and a card storage buffers.
#if uniform_rows
var<uniform> top_planes: array<vec4u, {{ 2 * uniform_rows }}>;
var<uniform> low_bits: array<vec4u, {{ 8 * uniform_rows }}>;

fn low_at(entry: u32) -> u32 { return low_bits[entry / 4u][entry % 4u]; }
#else
var<storage, read> top_planes: array<vec4u>;
var<storage, read> low_bits: array<u32>;

fn low_at(entry: u32) -> u32 { return low_bits[entry]; }
#endif

alias Digits = array<vec4u, {{ class_bits | length }}>;

fn count_digits(word: u32, quad: u32) -> Digits {
    var digits = Digits();
#for shell in shells
#for k in range(shell.degree)
#set planes = ((k + 1) * (2 if shell.gaps else 1)).bit_length()
    {
        var carry = seen(word, quad, {{ shell.first_link + k }}u);
#if shell.gaps
        // An absent bond counts 1 and a neighbour that is down 2.
        let gap = absent(word, quad, {{ shell.first_link + k }}u);
        carry = (carry & ~gap) | (digits[{{ shell.first_bit }}] & gap);
        digits[{{ shell.first_bit }}] ^= gap;
#endif
#for bit in range(shell.first_bit + shell.gaps, shell.first_bit + planes)
        digits[{{ bit }}] ^= carry;
        carry &= ~digits[{{ bit }}];
#endfor
    }
#endfor
#endfor
#if with_own_spin
    digits[{{ class_bits | length - 1 }}] = load_quad(word, quad);
#endif
    return digits;
}

fn lanes_in_class(digits: Digits, index: u32) -> vec4u {
    var lanes = vec4u(NONE);
#for place, base, bit in class_bits
    lanes &= digits[{{ loop.index0 }}] ^ vec4u(select(NONE, 0u, ((index / {{ place }}u % {{ base }}u >> {{ bit }}u) & 1u) == 1u));
#endfor
    return lanes;
}

#set distinct = classes // 2 if symmetric else classes
#set index_bits = (distinct - 1).bit_length()
// For each lane: the top of its threshold and the index of its class as planes, and whether it is mirrored.
struct Thresholds { planes: array<vec4u, 8>, index: array<vec4u, {{ index_bits or 1 }}>, mirrored: vec4u }

// Class 0 comes first, and goes to every lane.
fn set_class(before: Thresholds, digits: Digits, row: u32, index: u32) -> Thresholds {
    var result = before;
    var lanes = lanes_in_class(digits, index);
#if symmetric
    let mirror = lanes_in_class(digits, CLASSES - 1u - index);
    result.mirrored |= mirror;
    lanes |= mirror;
#endif
    lanes = select(lanes, vec4u(NONE), index == 0u);
    let top = array(top_planes[2u * (row + index)], top_planes[2u * (row + index) + 1u]);
#for plane in range(8)
    result.planes[{{ plane }}] = choose_bits(lanes, top[{{ plane // 4 }}].{{ "xyzw"[plane % 4] * 4 }}, result.planes[{{ plane }}]);
#endfor
#for bit in range(index_bits)
    result.index[{{ bit }}] |= select(vec4u(0u), lanes, (index & {{ 2 ** bit }}u) != 0u);
#endfor
    return result;
}

fn update(word: u32, quad: u32, step: u32, key: vec2u) {
    let digits = count_digits(word, quad);
    let row = {{ "0u" if one_pattern else "pattern_of(word) * CLASSES" }};
    var thresholds = Thresholds();
#if distinct <= 10
#for index in range(distinct)
    thresholds = set_class(thresholds, digits, row, {{ index }}u);
#endfor
#else
    for (var index = 0u; index < {{ distinct }}u; index++) { thresholds = set_class(thresholds, digits, row, index); }
#endif

    // In this order of the counter, Philox's first three rounds are shared by all blocks or by all invocations.
    let address = vec3u(step, word * job.quads + quad, 0u);
    var draw = draw_plane(draw_start(), address, key, 7u, thresholds.planes[7]);
#if symmetric and classes % 2
    draw.equal &= ~lanes_in_class(digits, CLASSES / 2u);  // with no field at all, the first bit decides
#endif
#for plane in range(7) | reverse
    draw = draw_plane(draw, address, key, {{ plane }}u, thresholds.planes[{{ plane }}]);
#endfor
    var down = draw_below(draw) ^ thresholds.mirrored;

    // One lane in 256 is still tied. The k-th of each word, from the lowest, takes that word's part of block 8 + k.
    var tied = draw.equal;
    for (var rank = 0u; (tied.x | tied.y | tied.z | tied.w) != 0u; rank++) {
        let bit = tied & (vec4u(0u) - tied);
        var entry = 32u * row + firstLeadingBit(bit);  // any entry will do for a word with no tie
#for k in range(index_bits)
        entry = select(entry, entry + {{ 32 * 2 ** k }}u, (thresholds.index[{{ k }}] & bit) != vec4u(0u));
#endfor
        let limit = vec4u(low_at(entry.x), low_at(entry.y), low_at(entry.z), low_at(entry.w));
        down = select(down, down ^ bit, draw_low_bits(address, key, rank) < limit);
        tied ^= bit;
    }
    store_quad(word, quad, down);
}
