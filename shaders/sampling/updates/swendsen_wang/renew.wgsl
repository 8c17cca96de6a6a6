// The last pass: every spin takes the choice in the label of its cluster's root.
// An invocation takes one site of a word, or of four chains of unit vectors.
#include "sampling/updates/swendsen_wang/later.wgsl"
#include "sampling/state/places.wgsl"

const AT_ONCE = max(LANES, 4u);

fn labels_at(entries: vec4u) -> vec4u { return vec4u({% for k in range(4) %}labels[entries[{{ k }}]], {% endfor %}); }

fn root_labels(four: Four, site: u32) -> vec4u {
    let bases = (four.chains - params.first) * job.sites;
    var nodes = vec4u(site);
#for _ in range(2)
    nodes = min(nodes, labels_at(bases + nodes));
#endfor
    return labels_at(bases + nodes);
}

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    // From the last chains to the first: the cache still holds the last, and the next sweep begins with the first.
    let site = flat_index(invocation) % job.sites;
    let back = flat_index(invocation) / job.sites;
    if back >= params.items { return; }
    let first = (params.first / AT_ONCE + params.items - 1u - back) * AT_ONCE;
    let end = params.first + params.count;
    let slot = place_of(site);
#if spin_bits == 32
    let four = four_at(first / 4u);
    let chains = chains_of(four);
    let old = values_at(four, slot);
    let roots = root_labels(four, site);
#for k in range(4)
    if four.inside[{{ k }}] {
        let spin = renewed(old[{{ k }}], chains[{{ k }}].mirror, roots[{{ k }}] & 0xFFFFu, roots[{{ k }}] >= PINNED);
#for plane in range(planes)
        spins[spin_index(first + {{ k }}u, {{ plane }}u, slot)] = bitcast<u32>(spin[{{ plane }}]);
#endfor
    }
#endfor
#else
    var packed = spins[first / LANES * job.slots + slot];
    for (var index = max(first, params.first) / 4u; 4u * index < min(first + LANES, end); index++) {
        let four = four_at(index);
        let roots = root_labels(four, site);
#for k in range(4)
        {
            let shift = (4u * index + {{ k }}u) % LANES * BITS;
            let old = (packed >> shift) & {{ 2 ** spin_bits - 1 }}u;
            let change = old ^ renewed(old, Mirror(), roots[{{ k }}] & 0xFFFFu, roots[{{ k }}] >= PINNED);
            packed ^= select(0u, change, four.inside[{{ k }}]) << shift;
        }
#endfor
    }
    spins[first / LANES * job.slots + slot] = packed;
#endif
}
