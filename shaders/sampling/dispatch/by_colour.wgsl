// The dispatcher for any size: one dispatch updates one colour of every word.
// The rule gives update(word, unit, step, key), where a unit is a quad or a slot.
#include "sampling/dispatch/global.wgsl"
#include rule

// On a card, every other dispatch goes `backwards`, and so begins with the spins that the last one left in the cache.
struct Params { key: vec2u, step: u32, first: u32, units: u32, inverse_units: u32, groups: u32, backwards: u32 }
var<uniform> params: Params;

const SIZE = {{ group_size }}u;
const UNITS_IN_A_GROUP = SIZE / {{ sharers }}u;
#include "sampling/dispatch/sharing.wgsl"

@compute @workgroup_size(SIZE)
fn main(invocation: Invocation) {
    let group = flat_group(invocation.group, invocation.groups);
    if group >= params.groups { return; }
#if on_a_card
    let index = select(group, params.groups - 1u - group, params.backwards != 0u) * UNITS_IN_A_GROUP + invocation.local % UNITS_IN_A_GROUP;
#else
    let index = group * UNITS_IN_A_GROUP + invocation.local % UNITS_IN_A_GROUP;
#endif
#if torus
    const UNITS = {{ slots // (8 if by_quads else 2) }}u;
    let place = vec2u(index / UNITS, index % UNITS);
#else
    let place = divide(index, params.units, params.inverse_units);
#endif
    let word = {{ together }}u * place.x;
    let unit = params.first + place.y;
    take_sample_of(word * LANES);
#if on_a_card
    // This adds 0. Held in a register, the step is not fetched again for each block of random numbers.
    let step = params.step + (invocation.group.y >> 31u);
#else
    let step = params.step;
#endif
    share_update(word < job.words, invocation.local, word, unit, step, params.key);
}
