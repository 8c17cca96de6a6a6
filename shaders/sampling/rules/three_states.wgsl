// The heat bath for up to three states where all sites are alike: its bits, from a table of thresholds.
// A neighbourhood's class is made of the counts of the two low bits of its values.
#include "gpu/philox.wgsl"
#include "sampling/neighbours/slots.wgsl"

var<storage, read> rows: array<vec4u>;  // where each chain's thresholds start
var<storage, read> thresholds: array<vec2u>;

const ONES = 0x01010101u;

fn update(word: u32, slot: u32, step: u32, key: vec2u) {
    var low = 0u;
    var high = 0u;
    for (var k = first_link(slot); k < end_link(slot); k++) {
        let others = load_slot(word, linked_slot(slot, k));
        low += others & ONES;
        high += others & (2u * ONES);
    }
    let classes = low + {{ radix }}u * (high >> 1u);
    let row = rows[word];
    let random = philox(vec4u(slot, word, step, 0u), key) >> vec4u(1u);
    var bytes = 0u;
#for lane in range(4)
    {
        let limits = thresholds[row[{{ lane }}] + ((classes >> {{ 8 * lane }}u) & 255u)];
        let upper = select({{ (first_value + 1) * 256 ** lane }}u, {{ (first_value + 2) * 256 ** lane }}u, random[{{ lane }}] >= limits.y);
        bytes |= select({{ first_value % 256 * 256 ** lane }}u, upper, random[{{ lane }}] >= limits.x);
    }
#endfor
    store_slot(word, slot, bytes);
}
