// The dispatcher for any size: one dispatch updates one colour of every word.
// The rule gives update(word, unit, step, key), where a unit is a quad or a slot.
#include "sampling/dispatch/global.wgsl"
#include rule

// Every other dispatch goes `backwards`, and so begins with the spins that the last one left in the cache.
struct Params { key: vec2u, step: u32, first: u32, units: u32, inverse_units: u32, groups: u32, backwards: u32 }
var<uniform> params: Params;

const SIZE = {{ group_size }}u;
const UNITS_IN_A_GROUP = SIZE / {{ sharers }}u;
#if sharers > 1
// Several invocations share a slot's links. The rule gives fields_from and renew, the two halves of its update.
var<workgroup> partial_fields: array<array<f32, SIZE>, {{ together * planes }}>;
#endif

@compute @workgroup_size(SIZE)
fn main(invocation: Invocation) {
    let group = flat_group(invocation.group, invocation.groups);
    if group >= params.groups { return; }
    let index = select(group, params.groups - 1u - group, params.backwards != 0u) * UNITS_IN_A_GROUP + invocation.local % UNITS_IN_A_GROUP;
#if torus
    const UNITS = {{ slots // (8 if by_quads else 2) }}u;
    let place = vec2u(index / UNITS, index % UNITS);
#else
    let place = divide(index, params.units, params.inverse_units);
#endif
    let word = {{ together }}u * place.x;
    let unit = params.first + place.y;
#if sharers > 1
    var fields = Spins();
    if word < job.words { fields = fields_from(word, unit, invocation.local / UNITS_IN_A_GROUP); }
#for k in range(together * planes)
    partial_fields[{{ k }}][invocation.local] = fields[{{ k // planes }}][{{ k % planes }}];
#endfor
    workgroupBarrier();
    if word >= job.words || invocation.local >= UNITS_IN_A_GROUP { return; }
    for (var other = UNITS_IN_A_GROUP; other < SIZE; other += UNITS_IN_A_GROUP) {
#for k in range(together * planes)
        fields[{{ k // planes }}][{{ k % planes }}] += partial_fields[{{ k }}][invocation.local + other];
#endfor
    }
    renew(word, unit, fields, params.step, params.key);
#else
    if word < job.words { update(word, unit, params.step, params.key); }
#endif
}
