// Any local update of two-state spins in multi-spin coding, for a quad. See field_classes.py.
// Each lane's class is counted in bit planes; the spin ends up down if its own random number is below
// the class's threshold, or up if the class is mirrored.
#include "gpu/bernoulli.wgsl"
#include "sampling/dispatch/blocks.wgsl"
#include "sampling/neighbours/packed.wgsl"

const CLASSES = {{ logic.distinct }}u;
// For each pattern of temperatures over a word's lanes: the thresholds' top 8 bits as [plane][class], and their low
// 32 bits as [class][lane]. llvmpipe reads uniform buffers far quicker, and a card storage buffers.
#if uniform_rows
var<uniform> top_planes: array<vec4u, {{ 2 * uniform_rows }}>;
var<uniform> low_bits: array<vec4u, {{ 8 * uniform_rows }}>;

fn low_at(entry: u32) -> u32 { return low_bits[entry / 4u][entry % 4u]; }
#else
var<storage, read> top_planes: array<vec4u>;
var<storage, read> low_bits: array<u32>;

fn low_at(entry: u32) -> u32 { return low_bits[entry]; }
#endif

// The circuits are bit_logic.py's.
#set inputs = []
#macro chosen(choice, bits, leaves)
{%- if choice is number %}{{ leaves[choice] }}
{%- else %}choose_bits({{ bits }}[{{ choice[0] }}], {{ chosen(choice[2], bits, leaves) }}, {{ chosen(choice[1], bits, leaves) }})
{%- endif %}
{%- endmacro %}
#set truth = ("vec4u(0u)", "vec4u(NONE)")
alias Digits = array<vec4u, {{ logic.bits | length }}>;
struct Class { digits: Digits, mirrored: vec4u, middle: vec4u }

fn class_of(word: u32, quad: u32) -> Class {
    var inputs: Digits;
#for shell in shells
#set count = logic.counts[loop.index0]
    {
#for k in range(shell.degree)
#if shell.gaps
        // An absent bond counts 1 and a neighbour that is down 2.
        let wire{{ 2 * k }} = absent(word, quad, {{ shell.first_link + k }}u);
        let wire{{ 2 * k + 1 }} = seen(word, quad, {{ shell.first_link + k }}u) & ~wire{{ 2 * k }};
#else
        let wire{{ k }} = seen(word, quad, {{ shell.first_link + k }}u);
#endif
#endfor
#for sum, inputs in count.adders
#set a, b = "wire%d" % inputs[0], "wire%d" % inputs[1]
#set c = "wire%d" % inputs[2] if inputs[2:] else "vec4u(0u)"
        let wire{{ sum }} = {{ a }} ^ {{ b }} ^ {{ c }};
        let wire{{ sum + 1 }} = ({{ a }} & {{ b }}) | ({{ c }} & ({{ a }} | {{ b }}));
#endfor
#for wire in count.digit
        inputs[{{ inputs | length }}] = wire{{ wire }};
#set _ = inputs.append(wire)
#endfor
    }
#endfor
#if with_own_spin
    inputs[{{ inputs | length }}] = load_quad(word, quad);
#endif
    let mirrored = {{ chosen(logic.mirrored, "inputs", truth) }};
    var digits = inputs;
#for image in logic.images
#if image is not none
    digits[{{ loop.index0 }}] = choose_bits(mirrored, {{ chosen(image, "inputs", truth) }}, inputs[{{ loop.index0 }}]);
#endif
#if on_a_card
    // This multiplies by 1. A compiler that sees how a bit was made works it out again in each of its many uses.
    digits[{{ loop.index0 }}] *= min(job.words, 1u);
#endif
#endfor
    return Class(digits, mirrored, {{ chosen(logic.middle, "inputs", truth) }});
}

#if logic.distinct <= most_unrolled
// One bit of each lane's threshold.
#for plane in range(8)
fn plane{{ plane }}(digits: Digits, row: u32) -> vec4u {
#set leaves = []
#for entry in range(plane * logic.distinct, (plane + 1) * logic.distinct)
#if loop.first or entry % 4 == 0
    let top{{ entry // 4 }} = top_planes[2u * row + {{ entry // 4 }}u];
#endif
#set _ = leaves.append("top%d.%s" % (entry // 4, "xyzw"[entry % 4] * 4))
#endfor
    return {{ chosen(logic.folded, "digits", leaves) }};
}
#endfor
#else
fn planes_of(digits: Digits, row: u32) -> array<vec4u, 8> {
    var planes = array<vec4u, 8>();
    for (var index = 0u; index < CLASSES; index++) {
        var lanes = vec4u(NONE);
#for place, base, bit in logic.bits
        lanes &= digits[{{ loop.index0 }}] ^ vec4u(select(NONE, 0u, ((index / {{ place }}u % {{ base }}u >> {{ bit }}u) & 1u) == 1u));
#endfor
#for plane in range(8)
        let entry{{ plane }} = 8u * row + {{ plane }}u * CLASSES + index;
        planes[{{ plane }}] |= lanes & vec4u(top_planes[entry{{ plane }} / 4u][entry{{ plane }} % 4u]);
#endfor
    }
    return planes;
}
#endif

fn update(word: u32, quad: u32, step: u32, key: vec2u) {
    let found = class_of(word, quad);
    let digits = found.digits;
    let row = {{ "0u" if one_pattern else "pattern_of(word) * CLASSES" }};
#if logic.distinct > most_unrolled
    let planes = planes_of(digits, row);
#endif

    let place = word * job.quads + quad;
    var draw = draw_start();
#for plane in range(8) | reverse
    draw = draw_plane(draw, random_block(step, place, {{ plane }}u, key), {{ ("plane%d(digits, row)" if logic.distinct <= most_unrolled else "planes[%d]") % plane }});
#if loop.first
    draw.equal &= ~found.middle;  // with no field at all, the first bit decides
#endif
#endfor
    var down = draw_below(draw) ^ found.mirrored;

    // One lane in 256 is still tied. The k-th of each word, from the lowest, takes that word's part of block 8 + k.
    var tied = draw.equal;
    for (var rank = 0u; (tied.x | tied.y | tied.z | tied.w) != 0u; rank++) {
        let bit = tied & (vec4u(0u) - tied);
        var entry = 32u * row + firstLeadingBit(bit);  // any entry will do for a word with no tie
#for place, _, k in logic.bits
#if place * 2 ** k < logic.distinct
        entry = select(entry, entry + {{ 32 * place * 2 ** k }}u, (digits[{{ loop.index0 }}] & bit) != vec4u(0u));
#endif
#endfor
        let limit = vec4u(low_at(entry.x), low_at(entry.y), low_at(entry.z), low_at(entry.w));
        down = select(down, down ^ bit, draw_low_bits(vec3u(step, place, 0u), key, rank) < limit);
        tied -= bit;
    }
    store_quad(word, quad, down);
}
