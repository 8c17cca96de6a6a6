// The conditions, and Boltzmann weights in integers. boltzmann.py is its twin.
// Energies are multiplied by `scale`, a power of two, so that their whole parts are precise enough.
#include "gpu/int128.wgsl"

struct Rate { fixed: vec2u, limit: u32, beta: f32, width: f32 }
struct BoltzmannWeights {
    scale: f32, {% for name, _ in all_terms %}{{ name }}: f32, {% endfor %}  // each term's strength, scaled already
    powers: array<u32, 256>,
    chains: array<Rate>,
}
var<storage, read> boltzmann: BoltzmannWeights;

// 2^31 exp(-β gap), or 2^31 for a negative gap.
fn weight(gap: i32, chain: u32) -> u32 {
    let clamped = min(u32(max(gap, 0)), boltzmann.chains[chain].limit);
    let rate = boltzmann.chains[chain].fixed;
    let cost = clamped * rate.y + mul_wide(clamped, rate.x).y;
    let power = boltzmann.powers[(cost >> 16u) & 255u];
    let rest = ((cost & 0xFFFFu) * 45426u) >> 8u;
    let mantissa = power - mul_wide(power, rest - (((rest >> 8u) * (rest >> 8u)) >> 17u)).y;
    return mantissa >> min(cost >> 24u, 31u) >> u32(cost >= 32u << 24u);
}
