// Turns a unit vector half way around its local field. Only the anisotropy can change the energy.
#include "sampling/updates/vector.wgsl"

fn renewed(old: Spin, field: Spin, chain: u32, random: vec4u) -> Spin {
    let square = dot(field, field);
    let turned = unit(2.0 * dot(old, field) / max(square, NO_FIELD) * field - old);
#if on_site
    if !accepts(on_site_change(old, turned), chain, random.z) { return old; }
#endif
    return select(turned, old, square < NO_FIELD);
}
