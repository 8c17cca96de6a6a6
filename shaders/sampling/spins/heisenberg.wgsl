#include "sampling/spins/vector.wgsl"

alias Spin = vec3f;
const FIELD_AXIS = 2;

// At 1 - cos θ = drop from the axis, with a random azimuth. The frame is that of Duff et al. (JCGT 2017).
fn around(axis: Spin, drop: f32, random: u32) -> Spin {
    let side = select(1.0, -1.0, axis.z < 0.0);
    let across = sqrt(max(drop * (2.0 - drop), 0.0)) * random_turn(random, 1.0);
    let shared_part = dot(across, axis.xy);
    let height = 1.0 - drop;
    return vec3f(across + (height - shared_part / (1.0 + abs(axis.z))) * axis.xy, height * axis.z - side * shared_part);
}

// Uniform over a cap that has width² of the sphere's area.
fn proposal(spin: Spin, width: f32, random: vec2u) -> Spin {
    return around(spin, 2.0 * width * width * fraction(random.x), random.y);
}

fn random_spin(random: vec2u) -> Spin { return proposal(Spin(0.0, 0.0, 1.0), 1.0, random); }
