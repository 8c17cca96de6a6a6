// The reverse of export.wgsl. Chains without a row, and the padding, become zero.
#include "sampling/state/places.wgsl"

struct Params { row_words: u32 }
var<uniform> params: Params;
var<storage, read> row_of: array<u32>;
var<storage, read> rows: array<u32>;
var<storage, read_write> spins: array<u32>;

const IN_WORD = {{ 32 // spin_bits }}u;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation) / BUNDLE;
    let word = index / (PLANES * job.slots) * BUNDLE + flat_index(invocation) % BUNDLE;
    if word >= job.words { return; }
    var packed = 0u;
    for (var lane = 0u; lane < IN_WORD; lane++) {
#if folded
        let row = row_of[word];
        let site = site_of(lane * job.slots + index % job.slots);
#else
        let row = row_of[word * LANES + lane];
        let site = site_of(index % job.slots);
#endif
        if row == NONE || site == NONE { continue; }
        let source = rows[row * params.row_words + site / IN_WORD * PLANES + index / job.slots % PLANES];
        packed |= ((source >> (site % IN_WORD * {{ spin_bits }}u)) & {{ 2 ** spin_bits - 1 }}u) << (lane * {{ spin_bits }}u);
    }
    spins[flat_index(invocation)] = packed;
}
