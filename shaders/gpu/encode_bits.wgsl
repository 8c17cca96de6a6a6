// Rows of Bernoulli bits, one probability to a row and one quad to an invocation.
#include "gpu/grid.wgsl"
#include "gpu/bernoulli.wgsl"

struct Params { key: vec2u, first_row: u32, first_quad: u32, width: u32, count: u32 }
var<uniform> params: Params;
var<storage, read> thresholds: array<vec2u>;
var<storage, read_write> quads: array<vec4u>;

@compute @workgroup_size({{ group_size }})
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
) {
    let i = flat_group(id, groups) * {{ group_size }}u + local;
    if i >= params.count { return; }
    let row = i / params.width;
    let address = vec3u(params.first_quad + i % params.width, params.first_row + row, 0u);
    quads[i] = bernoulli(address, params.key, thresholds[row]);
}
