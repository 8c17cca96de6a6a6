// The heat bath on the sphere, where 1 - cos θ is exponential with the rate x = β|field|.
#include "sampling/updates/vector.wgsl"
#include "sampling/exponential.wgsl"

fn renewed(old: Spin, own_field: Spin, chain: u32, random: vec4u) -> Spin {
    let field = own_field + Spin(0.0, 0.0, 1e-9);  // lost in any real field, it gives a direction to none
    let square = dot(field, field) + 1e-30;
    let inverse = inverseSqrt(square);
    let x = boltzmann.chains[chain].beta * (square * inverse) + 1e-15;
    let drawn = unit(around(field * inverse, draw_exponential(x, random.x), random.y));
#if on_site
    return select(old, drawn, accepts(on_site_change(old, drawn), chain, random.z));
#else
    return drawn;
#endif
}
