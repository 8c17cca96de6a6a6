// The heat bath on the sphere. With x = β|field|, 1 - cos θ = -ln(1 - u (1 - exp(-2x)))/x.
#include "sampling/updates/vector.wgsl"

fn draw_drop(x: f32, random: u32) -> f32 {
    // Near 0 the built-in exp and log lose their digits, so series give 1 - exp(-2x) and -ln(1 - y).
    let tail = exp2(-2.885390082 * x);
    let u = fraction(random);
    let y = u * select(1.0 - tail, x * (2.0 - x * (2.0 - x * (4.0 / 3.0 - x * (2.0 / 3.0)))), x < 1.0 / 32.0);
    let series = y * (1.0 + y * (0.5 + y * (1.0 / 3.0 + y * 0.25)));
    return select(-log(fraction(~random) + u * tail), series, y < 1.0 / 32.0) / x;
}

fn renewed(old: Spin, own_field: Spin, chain: u32, random: vec4u) -> Spin {
    let field = own_field + Spin(0.0, 0.0, 1e-9);  // lost in any real field, it gives a direction to none
    let square = dot(field, field) + 1e-30;
    let inverse = inverseSqrt(square);
    let x = boltzmann.chains[chain].beta * (square * inverse) + 1e-15;
    let drawn = unit(around(field * inverse, draw_drop(x, random.x), random.y));
#if on_site
    return select(old, drawn, accepts(on_site_change(old, drawn), chain, random.z));
#else
    return drawn;
#endif
}
