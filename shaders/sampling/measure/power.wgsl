// Takes a batch of transforms into the running mean of F_a conj(F_b): its real part where a <= b, else its imaginary.
#include "sampling/state/job.wgsl"

// The batch has room for `items` at each temperature, and holds `held`.
struct Params { temperatures: u32, items: u32, held: u32, basis: u32, modes: u32, components: u32, share: f32 }
var<uniform> params: Params;
var<storage, read> waves: array<vec2f>;  // [temperature][item][sublattice][mode]
var<storage, read_write> mean: array<f32>;  // [temperature][a][b][mode]

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let entry = index / params.modes;
    let b = entry % params.basis;
    let a = entry / params.basis % params.basis;
    let t = entry / (params.basis * params.basis);
    if t >= params.temperatures { return; }
    var sum = 0.0;
    for (var item = 0u; item < params.held; item++) {
        let first = (t * params.items + item) * params.basis * params.modes + index % params.modes;
        let x = waves[first + a * params.modes];
        let y = waves[first + b * params.modes];
        sum += select(x.y * y.x - x.x * y.y, dot(x, y), a <= b);
    }
    mean[index] += (sum * f32(params.components) / f32(params.held) - mean[index]) * params.share;
}
