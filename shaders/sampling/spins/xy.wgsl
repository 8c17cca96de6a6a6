#include "sampling/spins/vector.wgsl"

alias Spin = vec2f;
const FIELD_AXIS = 0;

// Uniform over the angles within π × width of the spin.
fn proposal(spin: Spin, width: f32, random: vec2u) -> Spin {
    let turn = random_turn(random.x, width);
    return turn.x * spin + turn.y * vec2f(-spin.y, spin.x);
}

fn random_spin(random: vec2u) -> Spin { return proposal(Spin(1.0, 0.0), 1.0, random); }
