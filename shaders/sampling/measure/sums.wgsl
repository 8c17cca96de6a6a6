// The first level of measuring any kind of spin. An invocation sums over a chunk of one chain's items, which are
// slots or bonds. The family's file gives add_item(chain, item, variant), which adds to `sums`.
#include "sampling/state/one_spin.wgsl"

struct Params { items: u32, chunks: u32, variants: u32{% for name, is_linear in all_terms if not is_linear %}, {{ name }}: i32{% endfor %} }
var<uniform> params: Params;
var<storage, read_write> partials: array<i32>;  // [sum][variant][chain][chunk]
var<private> sums: array<i32, {{ width }}>;

#include family

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let chunk = index / LANES % params.chunks;
    let task = index / LANES / params.chunks;
    let variant = task % params.variants;
    let chain = task / params.variants * LANES + index % LANES;
    if chain >= job.chains { return; }
    for (var item = chunk; item < params.items; item += params.chunks) { add_item(chain, item, variant); }
#for k in range(width)
    partials[(({{ k }}u * params.variants + variant) * job.chains + chain) * params.chunks + chunk] = sums[{{ k }}];
#endfor
}
