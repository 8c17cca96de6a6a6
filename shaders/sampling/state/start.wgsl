// Random two-state spins.
#include "sampling/state/job.wgsl"
#include "gpu/bernoulli.wgsl"

struct Params { key: vec2u }
var<uniform> params: Params;
var<storage, read_write> spins: array<vec4u>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    if index >= job.words * job.quads { return; }
    spins[index] = bernoulli(vec3u(index % job.quads, index / job.quads, 0u), params.key, vec2u(0u, 128u));
}
