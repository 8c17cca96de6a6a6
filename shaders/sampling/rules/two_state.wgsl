// A local update of two-state spins on the real path, for one slot of 32 chains.
#include "gpu/philox.wgsl"
#include "sampling/neighbours/sparse.wgsl"

var<storage, read> rates: array<vec4f>;  // [pattern][lane]: 2β/ln 2

alias Fields = array<vec4f, 8>;

fn is_set(word: u32, block: u32) -> vec4<bool> {
    return (vec4u(word) & (vec4u(1u, 2u, 4u, 8u) << vec4u(4u * block))) != vec4u(0u);
}

fn add_where(fields: Fields, lanes: u32, value: f32) -> Fields {
    var sums = fields;
#for block in range(8)
    sums[{{ block }}] = select(sums[{{ block }}], sums[{{ block }}] + value, is_set(lanes, {{ block }}u));
#endfor
    return sums;
}

// Adds the local field to the lanes of one sample: that of all neighbours up, less twice those that are down.
fn add_sample(fields: Fields, word: u32, slot: u32, sample: u32, lanes: u32) -> Fields {
    var sums = fields;
    var all_up = field_at(slot, sample);
    let end = link_starts[slot + 1u];
    for (var k = link_starts[slot]; k < end; k++) {
        let coupling = coupling_of(links[k], sample);
        all_up += coupling;
        sums = add_where(sums, load_slot(word, links[k].x) & lanes, -2.0 * coupling);
    }
    return add_where(sums, lanes, all_up);
}

// Whether each spin ends up down, for gap = β(E_down - E_up)/ln 2.
fn is_down(was_down: vec4<bool>, gap: vec4f, chance: vec4f) -> vec4<bool> {
#if update == "heat_bath"
    // The rare outcome takes the small numbers, where float32 is finest.
    return (gap < vec4f(0.0)) != (fma(chance, exp2(min(abs(gap), vec4f(80.0))), chance) < vec4f(1.0));
#else
    return was_down != (chance < {{ damping }} * exp2(min(select(-gap, gap, was_down), vec4f(0.0))));
#endif
}

fn update(word: u32, slot: u32, step: u32, key: vec2u) {
#if disordered
    var fields = Fields();
    let size = job.replicas * job.temperatures;
    for (var sample = sample_of(32u * word); sample <= sample_of(32u * word + 31u); sample++) {
        let first = max(sample * size, 32u * word) - 32u * word;
        let end = min((sample + 1u) * size - 32u * word, 32u);
        fields = add_sample(fields, word, slot, sample, (NONE >> (32u - end + first)) << first);
    }
#else
    let fields = add_sample(Fields(), word, slot, 0u, NONE);
#endif
    let old = load_slot(word, slot);
    let row = 8u * (word % job.patterns);
    var down = vec4u(0u);
#for block in range(8)
    {
        let chance = (vec4f(philox(vec4u(slot, word, step, {{ block }}u), key)) + 0.5) * 0x1p-32f;
        let chosen = is_down(is_set(old, {{ block }}u), rates[row + {{ block }}u] * fields[{{ block }}], chance);
        down |= select(vec4u(0u), vec4u(1u, 2u, 4u, 8u) << vec4u({{ 4 * block }}u), chosen);
    }
#endfor
    store_slot(word, slot, down.x | down.y | down.z | down.w);
}
