// Clusters of unit vectors, by Wolff's embedding: half of the free ones are reflected in the chain's mirror.
#include "sampling/spins/" ~ kind ~ ".wgsl"

alias Mirror = Spin;  // its normal

fn mirror_of(chain: u32, step: u32) -> Mirror { return random_spin(philox(vec4u(0u, chain, step, MIRRORS), params.key).xy); }
fn projection(spin: Spin, mirror: Mirror) -> f32 { return dot(spin, mirror); }
fn bond_gap(a: f32, b: f32) -> f32 { return 2.0 * a * b; }
fn field_gap(spin: f32, mirror: Mirror) -> f32 { return 2.0 * spin * along(mirror); }
fn choice_of(random: u32) -> u32 { return random >> 31u; }

fn renewed(spin: Spin, mirror: Mirror, choice: u32, pinned: bool) -> Spin {
    return select(unit(spin - 2.0 * dot(spin, mirror) * mirror), spin, pinned || choice == 0u);
}
