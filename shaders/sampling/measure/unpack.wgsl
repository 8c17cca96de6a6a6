// Spins as real arrays to transform: [temperature][item][sublattice][cell], an item being a ladder's component.
// An invocation takes RUN cells of one row.
#include "sampling/state/one_spin.wgsl"
#include "sampling/state/places.wgsl"

struct Params { first_temperature: u32, temperatures: u32, first_item: u32, items: u32 }
var<uniform> params: Params;
var<storage, read_write> arrays: array<{{ "vec4f" if run > 1 else "f32" }}>;

const RUN = {{ run }}u;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    var rest = RUN * index;
    var cell = 0u;
    var stride = 1u;
    var inside = true;
#for side, padded in axes | reverse
    cell += rest % {{ padded }}u * stride;
    inside &= rest % {{ padded }}u < {{ side }}u;
    stride *= {{ side }}u;
    rest /= {{ padded }}u;
#endfor
    let array_index = rest / {{ basis }}u;
    if array_index >= params.temperatures * params.items { return; }
    let t = params.first_temperature + array_index / params.items;
    let item = params.first_item + array_index % params.items;
    let chain = item / {{ components }}u * job.temperatures + t;
    var values = vec4f();
    if inside && t < job.temperatures && chain < job.chains {
#for k in range(run)
        let place{{ k }} = place_of((cell + {{ k }}u) * {{ basis }}u + rest % {{ basis }}u);
        values[{{ k }}] = component(spin_at(chain, place{{ k }}), item % {{ components }}u) * occupied(chain, place{{ k }});
#endfor
    }
    arrays[index] = values{{ ".x" if run == 1 }};
}
