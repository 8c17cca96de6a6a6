// Writes chosen chains in their stored form: a row of words for each, in site order.
#include "sampling/state/one_spin.wgsl"
#include "sampling/state/places.wgsl"

struct Params { count: u32, row_words: u32 }
var<uniform> params: Params;
var<storage, read> chosen: array<u32>;
var<storage, read_write> rows: array<u32>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let column = index / params.count;
    if column >= params.row_words { return; }
    let row = index % params.count;
    var word = 0u;
    for (var k = 0u; k < {{ 32 // spin_bits }}u; k++) {
        let site = column / PLANES * {{ 32 // spin_bits }}u + k;
        if site < job.sites { word |= stored(chosen[row], column % PLANES, place_of(site)) << (k * {{ spin_bits }}u); }
    }
    rows[row * params.row_words + column] = word;
}
