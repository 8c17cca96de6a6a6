// The heat bath for up to three states where all sites are alike: its bits for a quad, from a table of thresholds.
// A neighbourhood's class is made of the counts of the two low bits of its values.
#include "sampling/slot_random.wgsl"
#include "sampling/neighbours/" ~ ("torus" if torus else "table") ~ ".wgsl"

var<storage, read> rows: array<vec4u>;  // where each chain's thresholds start
var<storage, read> table: array<vec2u>;

const ONES = vec4u(0x01010101u);

fn choose(row: vec4u, classes: u32, random: vec4u) -> u32 {
    var bytes = 0u;
#for lane in range(4)
    {
        let limits = table[row[{{ lane }}] + ((classes >> {{ 8 * lane }}u) & 255u)];
        let drawn = random[{{ lane }}] >> 1u;
        let upper = select({{ (first_value + 1) * 256 ** lane }}u, {{ (first_value + 2) * 256 ** lane }}u, drawn >= limits.y);
        bytes |= select({{ first_value % 256 * 256 ** lane }}u, upper, drawn >= limits.x);
    }
#endfor
    return bytes;
}

fn update(word: u32, quad: u32, step: u32, key: vec2u) {
    var low = vec4u(0u);
    var high = vec4u(0u);
#for k in range(degree)
    let others{{ k }} = neighbour(word, quad, {{ k }}u);
    low += others{{ k }} & ONES;
    high += others{{ k }} & (2u * ONES);
#endfor
    let classes = low + {{ degree + 1 }}u * (high >> vec4u(1u));
    let row = rows[word];
    store_quad(word, quad, vec4u(
#for k in range(4)
        choose(row, classes[{{ k }}], slot_random(word, 4u * quad + {{ k }}u, step, key)),
#endfor
    ));
}
