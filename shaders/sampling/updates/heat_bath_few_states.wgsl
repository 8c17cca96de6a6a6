// The heat bath for up to four states where all sites are alike: its bits for a quad, from a table of thresholds.
// A neighbourhood's class is made of the counts of the two low bits of its values, and with four states of both.
#include "sampling/slot_random.wgsl"
#include "sampling/neighbours/" ~ ("torus" if torus else "table") ~ ".wgsl"

var<storage, read> rows: array<vec4u>;  // where each chain's thresholds start
var<storage, read> table: array<vec{{ 4 if states == 4 else 2 }}u>;

const ONES = vec4u(0x01010101u);

// A difference's top bit says that the draw is above a threshold.
fn choose(row: vec4u, classes: u32, random: vec4u) -> u32 {
    var bytes = 0u;
#for lane in range(4) | reverse
    {
        let limits = table[row[{{ lane }}] + ((classes >> {{ 8 * lane }}u) & 255u)];
        let drawn = random[{{ lane }}] >> 1u;
        bytes = 256u * bytes{% for k in range(states - 1) %} + ((limits[{{ k }}] - drawn) >> 31u){% endfor %};
    }
#endfor
    return {{ "(bytes + 0x7F7F7F7Fu) ^ 0x80808080u" if first_value == -1 else "bytes" }};
}

fn update(word: u32, quad: u32, step: u32, key: vec2u) {
    var low = vec4u(0u);
    var high = vec4u(0u);
    var both = vec4u(0u);
#for k in range(degree)
    let others{{ k }} = neighbour(word, quad, {{ k }}u);
    low += others{{ k }} & ONES;
    high += others{{ k }} & (2u * ONES);
#if states == 4
    both += others{{ k }} & (others{{ k }} >> vec4u(1u)) & ONES;
#endif
#endfor
    let classes = low + {{ degree + 1 }}u * ((high >> vec4u(1u)) + {{ degree + 1 }}u * both);
    let row = rows[word];
    store_quad(word, quad, vec4u(
#for k in range(4)
        choose(row, classes[{{ k }}], slot_random(word, 4u * quad + {{ k }}u, step, key)),
#endfor
    ));
}
