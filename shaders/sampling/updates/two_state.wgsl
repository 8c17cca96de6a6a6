// A local update of two-state spins in float32, for one slot of 32 chains.
#include "sampling/dispatch/blocks.wgsl"
#include "sampling/neighbours/" ~ ("counted" if sizes is defined else "sparse") ~ ".wgsl"

// Here field_at gives the local field with all neighbours up.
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

#if sizes is not defined
// The local field is that of all neighbours up, less twice the couplings to those that are down.
fn subtract_down(fields: Fields, word: u32, slot: u32, sample: u32, lanes: u32) -> Fields {
    var sums = fields;
    let end = degree_of(slot);
    // Several links' loads are under way at once. Those past the end repeat the last, and are not used.
#set at_once = degree if degree and degree <= 6 else 4
    for (var first = 0u; first < end; first += {{ at_once }}u) {
#for k in range(at_once)
        let link{{ k }} = links[link_at(slot, min(first + {{ k }}u, end - 1u))];
        let down{{ k }} = load_slot(word, link{{ k }}.x) & lanes;
        let coupling{{ k }} = coupling_of(link{{ k }}, sample);
#endfor
#for k in range(at_once)
        sums = add_where(sums, select(0u, down{{ k }}, first + {{ k }}u < end), -2.0 * coupling{{ k }});
#endfor
    }
    return sums;
}
#endif

fn local_fields(word: u32, unit: u32, slot: u32) -> Fields {
    var fields = Fields();
#if one_sample
    {
        let sample = sample_of(32u * word);
        let lanes = NONE;
#else
    let size = job.replicas * job.temperatures;
    let last = sample_of(32u * word + 31u);
    for (var sample = sample_of(32u * word); sample <= last; sample++) {
        let first = max(sample * size, 32u * word) - 32u * word;
        let end = min((sample + 1u) * size - 32u * word, 32u);
        let lanes = (NONE >> (32u - end + first)) << first;
#endif
        fields = add_where(fields, lanes, field_at(slot, sample));
#if sizes is not defined
        fields = subtract_down(fields, word, slot, sample, lanes);
#endif
    }
    return {{ "with_neighbours(fields, word, unit)" if sizes is defined else "fields" }};
}

// In float32's bits, how far each spin's number lies above its limit. `random` is uniform below 2^32, and gap is
// β(E_down - E_up)/ln 2. A number below its limit flips the spin, or for the heat bath gives the rare outcome,
// since float32 is finest for small numbers.
fn margins(old: u32, four: u32, gap: vec4f, random: vec4u) -> vec4u {
    let chance = vec4f(random);
#if update == "heat_bath"
    return bitcast<vec4u>(fma(exp2(-abs(gap)), chance - 0x1p32f, chance));
#else
    let gain = min(select(-gap, gap, is_set(old, four)), vec4f(0.0));
    return bitcast<vec4u>(fma(exp2(gain), vec4f(-{{ damping }} * 0x1p32f), chance));
#endif
}

// Whether no margin is below 2^17 in size, so that the low halves of the numbers could change none of their signs.
// None passes 2^32, and the exponents in between are those that have both of these bits.
fn are_clear(margins: vec4u) -> bool { return (margins.x & margins.y & margins.z & margins.w & 0x48000000u) == 0x48000000u; }

fn update(word: u32, unit: u32, step: u32, key: vec2u) {
    let slot = {{ "slot_of(unit)" if sizes is defined else "unit" }};
    let fields = local_fields(word, unit, slot);
    let old = {{ "0u" if update == "heat_bath" else "load_slot(word, slot)" }};  // all up for the heat bath
    let row = 8u * pattern_of(word);
    let place = word * job.slots + slot;
    var flips = 0u;
    // A block has the high halves of eight spins' numbers. One more has their low halves, which seldom matter.
#for block in range(4) | reverse
#set first, second = 2 * block, 2 * block + 1
    {
        let gaps = array(rates[row + {{ first }}u] * fields[{{ first }}], rates[row + {{ second }}u] * fields[{{ second }}]);
        let high = random_block(step, place, {{ block }}u, key);
        var found = array(margins(old, {{ first }}u, gaps[0], high), margins(old, {{ second }}u, gaps[1], high << vec4u(16u)));
        // A processor would go through both branches.
        if {{ "!are_clear(found[0] & found[1])" if on_a_card else "true" }} {
            let low = random_block(step, place, {{ 4 + block }}u, key);
            found[0] = margins(old, {{ first }}u, gaps[0], (high & vec4u(0xFFFF0000u)) | (low >> vec4u(16u)));
            found[1] = margins(old, {{ second }}u, gaps[1], (high << vec4u(16u)) | (low & vec4u(0xFFFFu)));
        }
#for half in (1, 0)
        let signs{{ half }} = found[{{ half }}]{{ " ^ bitcast<vec4u>(gaps[%d])" % half if update == "heat_bath" }};
#for part in "wzyx"
        flips = (flips << 1u) | (signs{{ half }}.{{ part }} >> 31u);
#endfor
#endfor
    }
#endfor
    store_slot(word, slot, old ^ flips);
}
