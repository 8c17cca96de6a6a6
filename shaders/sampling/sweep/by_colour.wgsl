// The driver for any size: one dispatch updates one colour of every word.
// The rule gives update(word, unit, step, key), where a unit is a quad or a slot.
#include "sampling/sweep/global.wgsl"
#include rule

struct Params { key: vec2u, step: u32, first: u32, units: u32 }
var<uniform> params: Params;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    let units = {{ (slots // (8 if by_quads else 2)) ~ "u" if torus else "params.units" }};
    if index / units < job.words {
        update(index / units, params.first + index % units, params.step, params.key);
    }
}
