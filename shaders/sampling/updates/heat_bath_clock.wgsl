// The heat bath for clock spins of a few states, each of which gets its weight.
#include "sampling/updates/clock.wgsl"

const FULL = {{ 0.999 * 2 ** 32 / states }};  // the best state's weight, so that the total fits a word

// A gain may be off by 32 through rounding. The limit on the rate keeps the best state's weight above 0 even so.
fn weight_of(gain: f32, best: f32, rate: f32) -> u32 { return u32(FULL * exp2(min((gain - best) * rate, 0.0))); }

fn choose(field: vec2f, chain: u32, random: u32) -> u32 {
    let rate = min(1.442695041 * boltzmann.chains[chain].beta, 0.25);
    var best = field.x;
    var total = 0u;
    var chosen = 0u;
#for x, y in directions
    let gain{{ loop.index0 }} = dot(field, vec2f({{ x }}, {{ y }}));
    best = max(best, gain{{ loop.index0 }});
#endfor
#for k in range(states)
    total += weight_of(gain{{ k }}, best, rate);
    let sum{{ k }} = total;
#endfor
    let drawn = mul_wide(random, total).y;
#for k in range(states - 1)
    chosen += u32(drawn >= sum{{ k }});
#endfor
    return chosen;
}

fn update(word: u32, slot: u32, step: u32, key: vec2u) {
    let fields = local_fields(word, slot);
    let random = slot_random(word, slot, step, key);
    var bytes = 0u;
#for lane in range(4)
    bytes |= choose(fields[{{ lane }}], 4u * word + {{ lane }}u, random[{{ lane }}]) << {{ 8 * lane }}u;
#endfor
    store_slot(word, slot, bytes);
}
