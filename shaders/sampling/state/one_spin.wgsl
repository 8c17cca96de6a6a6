// Reads the spin of one chain at one place, for any kind. The kind's file turns the stored bits into a Spin.
#include "sampling/state/job.wgsl"
#include "sampling/spins/" ~ kind ~ ".wgsl"

#if wide_loads | default(false)
var<storage, read> spins: array<vec4u>;

fn word_at(index: u32) -> u32 { return spins[index / 4u][index % 4u]; }
#else
var<storage, read> spins: array<u32>;

fn word_at(index: u32) -> u32 { return spins[index]; }
#endif

// Which word holds a spin, and how far up in it.
fn address_of(chain: u32, plane: u32, place: u32) -> vec2u {
#if folded
    return vec2u(chain * job.slots + place % job.slots, place / job.slots);
#else
    return vec2u(spin_index(chain / LANES, plane, place), chain % LANES * BITS);
#endif
}

fn stored(chain: u32, plane: u32, place: u32) -> u32 {
    let address = address_of(chain, plane, place);
    return (word_at(address.x) >> address.y) & {{ 2 ** spin_bits - 1 }}u;
}

// From a word of each plane, and how far up in them it lies.
fn spin_in(words: array<u32, PLANES>, shift: u32) -> Spin {
#if spin_bits == 32
    return Spin({% for plane in range(planes) %}bitcast<f32>(words[{{ plane }}]), {% endfor %});
#elif spin_bits == 8 and first_value < 0
    return spin_of(bitcast<i32>(words[0] << (24u - shift)) >> 24u);
#else
    return spin_of(i32((words[0] >> shift) & {{ 2 ** spin_bits - 1 }}u));
#endif
}

fn spin_at(chain: u32, place: u32) -> Spin {
    return spin_in(array({% for plane in range(planes) %}stored(chain, {{ plane }}u, place), {% endfor %}), 0u);
}

#if vacancies
var<storage, read> occupancy: array<f32>;  // [sample][slot]

fn occupied(chain: u32, place: u32) -> f32 { return occupancy[sample_of(chain) * job.slots + place]; }
#else
fn occupied(chain: u32, place: u32) -> f32 { return 1.0; }
#endif
