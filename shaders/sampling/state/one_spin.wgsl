// Reads the spin of one chain at one place, for any kind. The kind's file turns the stored bits into a Spin.
#include "sampling/state/job.wgsl"

var<storage, read> spins: array<u32>;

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
    return (spins[address.x] >> address.y) & {{ 2 ** spin_bits - 1 }}u;
}

#if vacancies
var<storage, read> occupancy: array<f32>;  // [sample][slot]

fn occupied(chain: u32, place: u32) -> f32 { return occupancy[sample_of(chain) * job.slots + place]; }
#else
fn occupied(chain: u32, place: u32) -> f32 { return 1.0; }
#endif

#include "sampling/spins/" ~ kind ~ ".wgsl"
#if spin_bits == 8

fn spin_at(chain: u32, place: u32) -> Spin { return spin_of(extractBits(i32(stored(chain, 0u, place)), 0u, 8u)); }
#elif spin_bits == 32

fn spin_at(chain: u32, place: u32) -> Spin {
    return Spin({% for plane in range(planes) %}bitcast<f32>(stored(chain, {{ plane }}u, place)), {% endfor %});
}
#endif
