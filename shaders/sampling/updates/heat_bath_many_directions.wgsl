// The heat bath for clock spins of many states, by rejection. many_directions.py is its twin, and gives the method.
#include "sampling/updates/clock.wgsl"
#include "sampling/exponential.wgsl"

const STEP = 6.283185307179586 / {{ states }}.0;  // between two states
const SIDE = (STATES + 1u) / 2u;

// The last state at or below the field's angle, and the angle from there on. The built-in atan2 promises only 11 bits.
fn bearing(field: vec2f) -> vec2f {
    let near = u32(nearest(atan2(field.y, field.x) / STEP) + i32(STATES)) % STATES;
    let axis = directions[near];
    let slope = (field.y * axis.x - field.x * axis.y) / dot(field, axis);
    let y = slope * slope;
    let angle = slope * (1.0 - y * (1.0 / 3.0 - y * (1.0 / 5.0 - y * (1.0 / 7.0))));
    return select(vec2f(f32(near), max(angle, 0.0)), vec2f(f32(near + STATES - 1u), angle + STEP), angle < -{{ tie }});
}

fn choose(own_field: vec2f, chain: u32, slot: u32, old: u32, step: u32, key: vec2u) -> u32 {
    let field = select(own_field, vec2f(1e-9, 0.0), length(own_field) < {{ no_field }});
    let x = min(boltzmann.chains[chain].beta, {{ most_beta }}) * length(field) + 1e-15;
    let found = bearing(field);
    let gaps = vec2f(found.y, STEP - found.y);
    let touch = clamp(inverseSqrt(x), min(gaps.x, gaps.y), {{ last_touch }});
    let tangent = on_circle(touch / 6.283185307179586);
    let rate = x * tangent.y;
    let chance_below = 1.0 / (1.0 + exp(clamp(rate * (gaps.x - gaps.y), -60.0, 60.0)));
    for (var attempt = 0u; attempt < {{ attempts }}u; attempt++) {
        let random = philox(vec4u(step, chain / 4u * job.slots + slot, chain % 4u, attempt), key);
        let is_below = fraction(random.x) <= chance_below;
        let steps = min(u32(0.5 * f32(SIDE) * draw_exponential(0.5 * f32(SIDE) * STEP * rate, random.y)), SIDE - 1u);
        let beyond = (select(gaps.y, gaps.x, is_below) - touch) + STEP * f32(steps);
        let half = on_circle(beyond / 12.566370614359172);
        let excess = 2.0 * half.y * (tangent.x * half.y + tangent.y * half.x) - tangent.y * beyond;
        if fraction(random.z) <= exp(-max(x * excess, 0.0)) && (is_below || steps < STATES - SIDE) {
            return (u32(found.x) + select(1u + steps, STATES - steps, is_below)) % STATES;
        }
    }
    return old;
}

fn update(word: u32, slot: u32, step: u32, key: vec2u) {
    let fields = local_fields(word, slot);
    let old = load_slot(word, slot);
    var bytes = 0u;
#for lane in range(4)
    bytes |= choose(fields[{{ lane }}], 4u * word + {{ lane }}u, slot, (old >> {{ 8 * lane }}u) & 255u, step, key) << {{ 8 * lane }}u;
#endfor
    store_slot(word, slot, bytes);
}
