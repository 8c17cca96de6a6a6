// What the passes of Swendsen-Wang share. Each works on `count` chains from `first` on, four at a time, since one
// block of random numbers serves four. The kind's style gives Mirror, mirror_of(chain, step), projection(value, mirror),
// bond_gap(a, b) and field_gap(projection, mirror) for a strength of 1, choice_of(random), which has at most 16 bits,
// and renewed(value, mirror, choice, pinned).
#include "gpu/philox.wgsl"
#include "sampling/state/job.wgsl"
#include "sampling/boltzmann.wgsl"
#include "sampling/updates/swendsen_wang/" ~ style ~ ".wgsl"

struct Params { key: vec2u, step: u32, first: u32, count: u32, fours: u32, items: u32, parts: u32 }
var<uniform> params: Params;
var<storage, {{ "read_write" if writes_spins else "read" }}> spins: array<u32>;
// [chain - first][site]: a smaller site of its cluster; or for the smallest, ROOT and the cluster's choice.
// Only the roots of tiles are ever relabelled. In the end each has the label of its cluster's root.
#if not writes_labels
var<storage, read> labels: array<u32>;
#else
var<storage, read_write> labels: array<atomic<u32>>;
#endif

const ROOT = 0x40000000u;
const PINNED = 0x80000000u;  // in the label of a root
const BONDS = 0u;  // the blocks of random numbers
const FIELDS = 1u;
const CLUSTERS = 2u;
const MIRRORS = 3u;

// What holds for a whole chain in this sweep.
#if whole_products
struct Chain { mirror: Mirror, usual_weight: u32 }  // that of the first bond's gap, which most bonds have

fn usual_gap() -> i32 { return i32(abs(boltzmann.exchange) * bond_gap(1.0, 1.0)); }
fn prepare(chain: u32) -> Chain { return Chain(mirror_of(chain, params.step), weight(usual_gap(), chain)); }
#else
struct Chain { mirror: Mirror, rate: f32 }  // β/ln 2

fn prepare(chain: u32) -> Chain { return Chain(mirror_of(chain, params.step), 1.442695041 * boltzmann.scale * boltzmann.chains[chain].beta); }
#endif

// Four chains, from 4 × `index` on. Those that are not `inside` this pass repeat one that is.
struct Four { index: u32, chains: vec4u, inside: vec4<bool> }

fn four_at(index: u32) -> Four {
    take_sample_of(4u * index);
    let wanted = 4u * index + vec4u(0u, 1u, 2u, 3u);
    let chains = clamp(wanted, vec4u(params.first), vec4u(params.first + params.count - 1u));
    return Four(index, chains, chains == wanted);
}

alias Values = array<{{ "Spin" if spin_bits == 32 else "u32" }}, 4>;

fn values_at(four: Four, slot: u32) -> Values {
#if spin_bits == 32
    return Values(
#for k in range(4)
        Spin({% for plane in range(planes) %}bitcast<f32>(spins[spin_index(four.chains[{{ k }}], {{ plane }}u, slot)]), {% endfor %}),
#endfor
    );
#else
    let word = spins[four.index / (LANES / 4u) * job.slots + slot] >> (4u * four.index % LANES * BITS);
    return Values({% for k in range(4) %}(word >> ({{ k }}u * BITS)) & {{ 2 ** spin_bits - 1 }}u, {% endfor %});
#endif
}

fn labels_at(entries: vec4u) -> vec4u {
    return vec4u({% for k in range(4) %}{{ ("atomicLoad(&labels[entries[%d]])" if writes_labels else "labels[entries[%d]]") % k }}, {% endfor %});
}

// After the last pass over the labels.
fn root_labels(four: Four, site: u32) -> vec4u {
    let bases = (four.chains - params.first) * job.sites;
    return labels_at(bases + min(vec4u(site), labels_at(bases + site)));
}

fn projections_of(values: Values, chains: array<Chain, 4>) -> vec4f {
    return vec4f({% for k in range(4) %}projection(values[{{ k }}], chains[{{ k }}].mirror), {% endfor %});
}

fn random_for(item: u32, four: Four, block: u32) -> vec4u { return philox(vec4u(item, four.index, params.step, block), params.key); }

// A term holds with probability 1 - exp(-β gap), where the gap is what breaking it would cost.
fn holds(strength: f32, unit_gap: f32, chain: u32, own: Chain, random: u32) -> bool {
#if whole_products and alike
    return (strength * unit_gap > 0.0) & (random / 2u >= own.usual_weight);
#elif whole_products
    let gap = i32(boltzmann.scale * strength * unit_gap);
    var limit = own.usual_weight;
    if gap > 0 && gap != usual_gap() { limit = weight(gap, chain); }
    return (gap > 0) & (random / 2u >= limit);
#else
    let cost = own.rate * strength * unit_gap;
    return (cost > 0.0) & (f32(random) * 0x1p-32f >= exp2(-abs(cost)));
#endif
}

// Which of the four chains' terms on one item hold, a bit for each.
fn holding(four: Four, chains: array<Chain, 4>, strengths: vec4f, unit_gaps: vec4f, random: vec4u) -> u32 {
    var held = 0u;
#for k in range(4)
    held |= u32(four.inside[{{ k }}] & holds(strengths[{{ k }}], unit_gaps[{{ k }}], four.chains[{{ k }}], chains[{{ k }}], random[{{ k }}])) << {{ k }}u;
#endfor
    return held;
}

fn samples_of(four: Four) -> vec4u {
    return vec4u({% for k in range(4) %}sample_of(4u * four.index + {{ k }}u), {% endfor %});
}
