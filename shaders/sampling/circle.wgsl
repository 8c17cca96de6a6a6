// Random numbers as floats, and points on the unit circle.
#include "sampling/nearest.wgsl"

fn fraction(random: u32) -> f32 { return fma(f32(random), 0x1p-32f, 0x1p-33f); }

// (cos, sin) of an angle in turns. The built-in functions promise only 11 bits.
fn on_circle(turns: f32) -> vec2f {
    let quadrant = nearest(4.0 * turns);
    let x = (4.0 * turns - f32(quadrant)) * 1.5707963268;
    let y = x * x;
    let sine = x + x * y * (-1.6666654611e-1 + y * (8.3321608736e-3 - y * 1.9515295891e-4));
    let cosine = 1.0 + y * (-0.5 + y * (4.1666645683e-2 + y * (-1.3887316255e-3 + y * 2.4433157118e-5)));
    let point = select(vec2f(cosine, sine), vec2f(-sine, cosine), (quadrant & 1) == 1);
    return select(point, -point, (quadrant & 2) == 2);
}

// The same for a random angle within `width` half turns of 0. It doubles the half angle, and is good to 7e-7.
fn random_turn(random: u32, width: f32) -> vec2f {
    let turns = width * 0x1p-32f * f32(bitcast<i32>(random));
    let y = turns * turns;
    let sine = turns * (3.1415926401 + y * (-5.1677100814 + y * (2.5500774871 + y * (-0.5982910658 + y * 0.0776572210))));
    let twice_cosine = 2.0 + y * (-9.8695906454 + y * (8.1168944385 + y * (-2.6641355002 + y * 0.4400586063)));
    return vec2f(1.0 - 2.0 * sine * sine, sine * twice_cosine);
}
