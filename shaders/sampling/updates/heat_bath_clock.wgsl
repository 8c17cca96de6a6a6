// The heat bath for clock spins, whose weights come from the local field in float32.
// Three walks over the states find the best gain, the total weight and the choice. Short ones are unrolled.
#include "sampling/slot_random.wgsl"
#include "sampling/neighbours/slots.wgsl"

var<storage, read> directions: array<vec2f>;  // of the states

const STATES = {{ states }}u;
const FULL = {{ 0.999 * 2 ** 32 / states }};  // the best state's weight, so that the total fits a word

// A gain may be off by 32 through rounding. The limit on the rate keeps the best state's weight above 0 even so.
fn weight_of(gain: f32, best: f32, rate: f32) -> u32 { return u32(FULL * exp2(min((gain - best) * rate, 0.0))); }

fn choose(field: vec2f, chain: u32, random: u32) -> u32 {
    let rate = min(1.442695041 * boltzmann.chains[chain].beta, 0.25);
    var best = field.x;
    var total = 0u;
    var chosen = 0u;
#for x, y in unrolled
    let gain{{ loop.index0 }} = dot(field, vec2f({{ x }}, {{ y }}));
    best = max(best, gain{{ loop.index0 }});
#endfor
#if unrolled
#for k in range(states)
    total += weight_of(gain{{ k }}, best, rate);
    let sum{{ k }} = total;
#endfor
    let drawn = mul_wide(random, total).y;
#for k in range(states - 1)
    chosen += u32(drawn >= sum{{ k }});
#endfor
#else
    for (var k = 1u; k < STATES; k++) { best = max(best, dot(field, directions[k])); }
    for (var k = 0u; k < STATES; k++) { total += weight_of(dot(field, directions[k]), best, rate); }
    let drawn = mul_wide(random, total).y;
    var sum = 0u;
    for (var k = 0u; k < STATES - 1u; k++) {
        sum += weight_of(dot(field, directions[k]), best, rate);
        chosen += u32(drawn >= sum);
    }
#endif
    return chosen;
}

fn update(word: u32, slot: u32, step: u32, key: vec2u) {
#for lane in range(4)
    var field{{ lane }} = vec2f(site_field(slot, 4u * word + {{ lane }}u), 0.0);
#endfor
    let degree = degree_of(slot);
    for (var j = 0u; j < degree; j++) {
        let k = link_at(slot, j);
        let others = load_slot(word, linked_slot(slot, k));
#for lane in range(4)
        field{{ lane }} += link_coupling(k, 4u * word + {{ lane }}u) * directions[(others >> {{ 8 * lane }}u) & 255u];
#endfor
    }
    let random = slot_random(word, slot, step, key);
    var bytes = 0u;
#for lane in range(4)
    bytes |= choose(field{{ lane }}, 4u * word + {{ lane }}u, random[{{ lane }}]) << {{ 8 * lane }}u;
#endfor
    store_slot(word, slot, bytes);
}
