// What the rules for discrete spins share. A word holds four chains' values, a signed byte each.
// The file of the local energy gives Neighbourhood, neighbourhood_of(word, slot), and minus_energies(neighbourhood, values), which is -E.
#include "sampling/slot_random.wgsl"
#include "sampling/neighbours/slots.wgsl"
#include "sampling/spins/" ~ kind ~ ".wgsl"
#include "sampling/updates/energy_by_" ~ ("link" if whole_products else "field") ~ ".wgsl"

const FIRST = {{ first_value }};
const STATES = {{ states }};

fn values_of(bytes: u32) -> vec4i { return (vec4i(bitcast<i32>(bytes)) << vec4u(24u, 16u, 8u, 0u)) >> vec4u(24u); }
fn bytes_of(values: vec4i) -> u32 { return dot(bitcast<vec4u>(values) & vec4u(255u), vec4u(1u, 0x100u, 0x10000u, 0x1000000u)); }

fn weights(gaps: vec4i, word: u32) -> vec4u {
    return vec4u({% for lane in range(4) %}weight(gaps[{{ lane }}], 4u * word + {{ lane }}u), {% endfor %});
}

fn high_words(a: vec4u, b: vec4u) -> vec4u {
    return vec4u({% for lane in range(4) %}mul_wide(a[{{ lane }}], b[{{ lane }}]).y, {% endfor %});
}
