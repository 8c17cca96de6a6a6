// Copies the spins of the chains that have just read their lowest energy.
#include "sampling/state/job.wgsl"

struct Params { parts: u32 }  // invocations for a bundle
var<uniform> params: Params;
var<storage, read> masks: array<u32>;
var<storage, read> spins: array<vec4u>;
var<storage, read_write> kept: array<vec4u>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let word = index / params.parts * BUNDLE;
    if word >= job.words { return; }
    let mask = vec4u({% for k in range(bundle) %}masks[word + {{ k }}u], {% endfor %});
    if all(mask == vec4u(0u)) { return; }
    let size = PLANES * job.quads;
    for (var k = word * size + index % params.parts; k < (word + BUNDLE) * size; k += params.parts) {
        kept[k] = (kept[k] & ~mask) | (spins[k] & mask);
    }
}
