// Copies the spins of the chains that have just read their lowest energy.
#include "sampling/state/job.wgsl"

struct Params { parts: u32 }  // invocations for a word
var<uniform> params: Params;
var<storage, read> masks: array<u32>;
var<storage, read> spins: array<vec4u>;
var<storage, read_write> kept: array<vec4u>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let word = index / params.parts;
    if word >= job.words || masks[word] == 0u { return; }
    let mask = vec4u(masks[word]);
    let size = PLANES * job.quads;
    for (var k = word * size + index % params.parts; k < (word + 1u) * size; k += params.parts) {
        kept[k] = (kept[k] & ~mask) | (spins[k] & mask);
    }
}
