// What the passes of Swendsen-Wang share. Each works on `count` chains from `first` on.
// The kind's style gives Mirror, mirror_of(chain), projection(value, mirror), bond_gap(a, b) and
// field_gap(projection, mirror) for a strength of 1, and renewed(value, mirror, random, pinned).
#include "gpu/philox.wgsl"
#include "sampling/state/job.wgsl"
#include "sampling/boltzmann.wgsl"
#include "sampling/updates/swendsen_wang/" ~ style ~ ".wgsl"

struct Params { key: vec2u, step: u32, first: u32, count: u32, items: u32 }
var<uniform> params: Params;
var<storage, read_write> spins: array<u32>;
var<storage, read_write> labels: array<atomic<u32>>;  // [chain - first][site]: a smaller site of its cluster, or itself

const PINNED = 0x80000000u;  // in the label of a cluster's smallest site
const BONDS = 0u;  // the blocks of random numbers
const FIELDS = 1u;
const CLUSTERS = 2u;
const MIRRORS = 3u;

#if spin_bits == 32
fn value_at(chain: u32, slot: u32) -> Spin {
    return Spin({% for plane in range(planes) %}bitcast<f32>(spins[spin_index(chain, {{ plane }}u, slot)]), {% endfor %});
}
#else
fn value_at(chain: u32, slot: u32) -> u32 { return extractBits(spins[chain / LANES * job.slots + slot], chain % LANES * BITS, BITS); }
#endif

fn random_for(item: u32, chain: u32, block: u32) -> u32 {
    let random = philox(vec4u(item, chain / 4u, params.step, block), params.key);
    let half = select(random.xy, random.zw, (chain & 2u) != 0u);
    return select(half.x, half.y, (chain & 1u) != 0u);
}

// A term holds with probability 1 - exp(-β gap), where the gap is what breaking it would cost.
fn holds(strength: f32, unit_gap: f32, item: u32, chain: u32, block: u32) -> bool {
    let gap = i32(boltzmann.scale * strength * unit_gap);
    return gap > 0 && random_for(item, chain, block) / 2u >= weight(gap, chain);
}

fn row_of(chain: u32) -> u32 { return {{ "sample_of(chain)" if disordered else "0u" }}; }
