// Fills the table of blocks.wgsl, for the steps from `first` on: how each block's head differs from block 0's.
#include "gpu/philox.wgsl"
#include "sampling/state/job.wgsl"

struct Params { key: vec2u, first: u32 }
var<uniform> params: Params;
var<storage, read_write> heads: array<vec4u>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let step = params.first + index / 8u;
    let head = philox_head(vec4u(step, 0u, 0u, index % 8u), params.key);
    heads[index] = vec4u((head ^ philox_head(vec4u(step, 0u, 0u, 0u), params.key)).xyz, head.w);
}
