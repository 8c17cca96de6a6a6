// What the rules for unit vectors share. A word is one chain, with a plane for each component.
#include "gpu/philox.wgsl"
#include "sampling/neighbours/slots.wgsl"
#include "sampling/spins/" ~ kind ~ ".wgsl"

const NO_FIELD = 1e-20;  // a squared local field below this has no direction

fn load_spin(chain: u32, slot: u32) -> Spin {
    return Spin({% for plane in range(planes) %}bitcast<f32>(load_slot(chain * PLANES + {{ plane }}u, slot)), {% endfor %});
}

fn store_spin(chain: u32, slot: u32, spin: Spin) {
#for plane in range(planes)
    store_slot(chain * PLANES + {{ plane }}u, slot, bitcast<u32>(spin[{{ plane }}]));
#endfor
}

fn local_field(chain: u32, slot: u32) -> Spin {
    var field = Spin();
    field[FIELD_AXIS] = site_field(slot, chain);
    for (var k = first_link(slot); k < end_link(slot); k++) {
        field += link_coupling(k, chain) * load_spin(chain, linked_slot(slot, k));
    }
    return field;
}

fn anisotropy_gap(old: Spin, proposed: Spin) -> f32 { return rates.anisotropy * (anisotropy(proposed) - anisotropy(old)); }

fn accepts(gap: f32, chain: u32, random: u32) -> bool {
    return fraction(random) <= exp(-clamp(rates.chains[chain].beta * gap, 0.0, 60.0));
}
