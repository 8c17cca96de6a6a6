// A number between 0 and 2, with a density in proportion to exp(-x × number): -ln(1 - u (1 - exp(-2x)))/x.
#include "sampling/circle.wgsl"

fn draw_exponential(x: f32, random: u32) -> f32 {
    let u = fraction(random);
    let rate = 2.885390082 * x;  // 2x/ln 2
    let half = -log2(fraction(~random) + u * exp2(-rate)) / rate;
    // For a small x the built-in functions lose their digits. At the changeover either form is good to a few in 10^6.
    let series = u - (u - u * u) * x * (1.0 - x * (2.0 / 3.0 - u * (4.0 / 3.0)));
    return 2.0 * select(half, series, x < 1.0 / 32.0);
}
