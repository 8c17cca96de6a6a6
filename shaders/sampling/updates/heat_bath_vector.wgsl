// The heat bath on the sphere. With x = β|field|, 1 - cos θ = -ln(1 - u (1 - exp(-2x)))/x.
#include "sampling/updates/vector.wgsl"

fn draw_drop(x: f32, random: u32) -> f32 {
    // Near 0 the built-in exp and log lose their digits, so series give (1 - exp(-2x))/x and -ln(1 - y)/y.
    let tail = exp(-2.0 * min(x, 30.0));
    let series = 2.0 - x * (2.0 - x * (4.0 / 3.0 - x * (2.0 / 3.0 - x * (4.0 / 15.0 - x * (4.0 / 45.0 - x * 8.0 / 315.0)))));
    let u = fraction(random);
    let first_order = u * select((1.0 - tail) / max(x, 0.2), series, x < 0.2);
    let y = first_order * x;
    let z = y * y / ((2.0 - y) * (2.0 - y));
    let near = first_order * 2.0 / (2.0 - y) * (1.0 + z * (1.0 / 3.0 + z * (1.0 / 5.0 + z / 7.0)));
    return min(2.0, select(-log(fraction(~random) + u * tail) / max(x, 0.1), near, y < 0.25));
}

fn renewed(old: Spin, field: Spin, chain: u32, random: vec4u) -> Spin {
    let square = dot(field, field);
    let inverse = inverseSqrt(max(square, NO_FIELD));
    let axis = select(field * inverse, Spin(0.0, 0.0, 1.0), square < NO_FIELD);
    let drawn = unit(around(axis, draw_drop(boltzmann.chains[chain].beta * (square * inverse), random.x), random.y));
#if on_site
    if !accepts(on_site_change(old, drawn), chain, random.z) { return old; }
#endif
    return drawn;
}
