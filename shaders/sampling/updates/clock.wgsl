// What the heat baths for clock spins share: the local fields of a word's four chains, in float32.
#include "sampling/slot_random.wgsl"
#include "sampling/neighbours/slots.wgsl"

var<storage, read> directions: array<vec2f>;  // of the states

const STATES = {{ states }}u;

fn local_fields(word: u32, slot: u32) -> array<vec2f, 4> {
#for lane in range(4)
    var field{{ lane }} = vec2f(site_field(slot, 4u * word + {{ lane }}u), 0.0);
#endfor
    let degree = degree_of(slot);
    for (var j = 0u; j < degree; j++) {
        let k = link_at(slot, j);
        let others = load_slot(word, linked_slot(slot, k));
#for lane in range(4)
        field{{ lane }} += link_coupling(k, 4u * word + {{ lane }}u) * directions[(others >> {{ 8 * lane }}u) & 255u];
#endfor
    }
    return array(field0, field1, field2, field3);
}
