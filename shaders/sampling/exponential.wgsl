// A number between 0 and 2, with a density in proportion to exp(-x × number): -ln(1 - u (1 - exp(-2x)))/x.
#include "sampling/circle.wgsl"

fn draw_exponential(x: f32, random: u32) -> f32 {
    // Near 0 the built-in exp and log lose their digits, so series give 1 - exp(-2x) and -ln(1 - y).
    let tail = exp2(-2.885390082 * x);
    let u = fraction(random);
    let y = u * select(1.0 - tail, x * (2.0 - x * (2.0 - x * (4.0 / 3.0 - x * (2.0 / 3.0)))), x < 1.0 / 32.0);
    let series = y * (1.0 + y * (0.5 + y * (1.0 / 3.0 + y * 0.25)));
    return select(-log(fraction(~random) + u * tail), series, y < 1.0 / 32.0) / x;
}
