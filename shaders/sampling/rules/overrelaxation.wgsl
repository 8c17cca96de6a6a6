// Turns a unit vector half way around its local field. Only the anisotropy can change the energy.
#include "sampling/rules/vectors.wgsl"

fn update(chain: u32, slot: u32, step: u32, key: vec2u) {
    let old = load_spin(chain, slot);
    let field = local_field(chain, slot);
    let square = dot(field, field);
    let turned = unit(2.0 * dot(old, field) / max(square, NO_FIELD) * field - old);
    var accepted = square >= NO_FIELD;
#if anisotropic
    accepted &= accepts(anisotropy_gap(old, turned), chain, philox(vec4u(slot, chain, step, 0u), key).z);
#endif
    store_spin(chain, slot, select(old, turned, accepted));
}
