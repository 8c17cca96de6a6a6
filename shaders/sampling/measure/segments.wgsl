// The first level of measuring packed spins. An invocation counts, in every lane, over one segment of a word:
// some sites or bonds that share their weights. With gaps, an absent one counts 1 and a reversed one 2.
#include "sampling/state/job.wgsl"
#include "gpu/popcount.wgsl"

// Words `first_word` on; this kernel's `count` segments lie from `offset` among all `total` of a word.
struct Params { first_word: u32, words: u32, count: u32, offset: u32, total: u32, length: u32 }
var<uniform> params: Params;
var<storage, read_write> counts: array<vec4u>;  // [word][segment]: 32 bytes

fn count_with_gaps(sum: LaneCounts, reversed: vec4u, gaps: vec4u) -> LaneCounts {
    return count_lanes(count_lanes(sum, reversed & ~gaps), reversed | gaps);
}

fn store_counts(word: u32, segment: u32, sum: LaneCounts) {
    let index = 2u * ((word - params.first_word) * params.total + params.offset + segment);
    let bytes = lane_bytes(sum);
    counts[index] = bytes[0];
    counts[index + 1u] = bytes[1];
}
