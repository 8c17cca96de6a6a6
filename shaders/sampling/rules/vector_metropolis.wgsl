// Metropolis for unit vectors.
#include "sampling/rules/vectors.wgsl"

fn update(chain: u32, slot: u32, step: u32, key: vec2u) {
    let old = load_spin(chain, slot);
    let field = local_field(chain, slot);
    let random = philox(vec4u(slot, chain, step, 0u), key);
    let proposed = unit(proposal(old, rates.chains[chain].width, random.xy));
    let accepted = accepts(dot(field, old - proposed) + anisotropy_gap(old, proposed), chain, random.z);
    store_spin(chain, slot, select(old, proposed, accepted));
}
