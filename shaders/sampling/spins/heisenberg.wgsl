#include "sampling/spins/vector.wgsl"

alias Spin = vec3f;
const FIELD_AXIS = 2;

// At 1 - cos θ = drop from the axis, with a random azimuth. The frame is that of Duff et al. (JCGT 2017).
fn around(axis: Spin, drop: f32, random: u32) -> Spin {
    let side = select(1.0, -1.0, axis.z < 0.0);
    let across = sqrt(max(drop * (2.0 - drop), 0.0)) * on_circle(fraction(random));
    let shared_part = dot(across, axis.xy);
    return (1.0 - drop) * axis + vec3f(across, 0.0) - shared_part * vec3f(axis.xy / (1.0 + abs(axis.z)), side);
}

// Uniform over a cap that has width² of the sphere's area.
fn proposal(spin: Spin, width: f32, random: vec2u) -> Spin {
    return around(spin, 2.0 * width * width * fraction(random.x), random.y);
}

fn random_spin(random: vec2u) -> Spin { return proposal(Spin(0.0, 0.0, 1.0), 1.0, random); }
