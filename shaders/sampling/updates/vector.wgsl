// What the rules for unit vectors share. Each gives renewed(spin, local field, chain, random).
// A word is one chain, with a plane for each component. A clean torus is updated by quads, and all else by slots.
#include "sampling/boltzmann.wgsl"
#include "sampling/slot_random.wgsl"
#include "sampling/spins/" ~ kind ~ ".wgsl"
#include "sampling/terms/on_site.wgsl"

const NO_FIELD = 1e-20;  // a squared local field below this has no direction

fn on_site_change(old: Spin, proposed: Spin) -> f32 {
    return {% for name in on_site %}{{ "+" if not loop.first }} boltzmann.{{ name }} * ({{ name }}(proposed) - {{ name }}(old)){% else %}0.0{% endfor %};
}

fn accepts(gap: f32, chain: u32, random: u32) -> bool {
    return fraction(random) <= exp(-clamp(boltzmann.chains[chain].beta * gap, 0.0, 60.0));
}

#if by_quads
#include "sampling/neighbours/torus.wgsl"

fn update(chain: u32, quad: u32, step: u32, key: vec2u) {
#for plane in range(planes)
    let own{{ plane }} = bitcast<vec4f>(load_quad(chain * PLANES + {{ plane }}u, quad));
    let sums{{ plane }} = vec4f(0.0){% for k in range(2 * torus | length) %} + bitcast<vec4f>(neighbour(chain * PLANES + {{ plane }}u, quad, {{ k }}u)){% endfor %};
#endfor
#if direction
    let applied = boltzmann.field * FIELD_DIRECTION;
#else
    var applied = Spin();
    applied[FIELD_AXIS] = boltzmann.field;
#endif
#for k in range(4)
    let spin{{ k }} = renewed(
        Spin({% for plane in range(planes) %}own{{ plane }}[{{ k }}], {% endfor %}),
        applied + boltzmann.exchange * Spin({% for plane in range(planes) %}sums{{ plane }}[{{ k }}], {% endfor %}),
        chain,
        slot_random(chain, 4u * quad + {{ k }}u, step, key),
    );
#endfor
#for plane in range(planes)
    store_quad(chain * PLANES + {{ plane }}u, quad, bitcast<vec4u>(vec4f({% for k in range(4) %}spin{{ k }}[{{ plane }}], {% endfor %})));
#endfor
}
#else
#include "sampling/neighbours/slots.wgsl"

fn load_spin(chain: u32, slot: u32) -> Spin {
    return Spin({% for plane in range(planes) %}bitcast<f32>(load_slot(chain * PLANES + {{ plane }}u, slot)), {% endfor %});
}

fn update(chain: u32, slot: u32, step: u32, key: vec2u) {
#if direction
    var field = site_field(slot, chain) * FIELD_DIRECTION;
#else
    var field = Spin();
    field[FIELD_AXIS] = site_field(slot, chain);
#endif
    let end = end_link(slot);
    for (var k = first_link(slot); k < end; k++) {
#if "exchange" in table_starts
        field += link_field(k, chain, load_spin(chain, linked_slot(slot, k)));
#else
        field += link_coupling(k, chain) * load_spin(chain, linked_slot(slot, k));
#endif
    }
#if "anisotropy_rows" in table_starts
    visit(slot);
#endif
    let spin = renewed(load_spin(chain, slot), field, chain, slot_random(chain, slot, step, key));
#for plane in range(planes)
    store_slot(chain * PLANES + {{ plane }}u, slot, bitcast<u32>(spin[{{ plane }}]));
#endfor
}
#endif
