// Random numbers as floats, and points on the unit circle.
fn fraction(random: u32) -> f32 { return (f32(random) + 0.5) * 0x1p-32f; }

// (cos, sin) of an angle in turns. The built-in functions promise only 11 bits.
fn on_circle(turns: f32) -> vec2f {
    let quarters = round(4.0 * turns);
    let x = (4.0 * turns - quarters) * 1.5707963268;
    let y = x * x;
    let sine = x + x * y * (-1.6666654611e-1 + y * (8.3321608736e-3 - y * 1.9515295891e-4));
    let cosine = 1.0 + y * (-0.5 + y * (4.1666645683e-2 + y * (-1.3887316255e-3 + y * 2.4433157118e-5)));
    let quadrant = i32(quarters);
    let point = select(vec2f(cosine, sine), vec2f(-sine, cosine), (quadrant & 1) == 1);
    return select(point, -point, (quadrant & 2) == 2);
}
