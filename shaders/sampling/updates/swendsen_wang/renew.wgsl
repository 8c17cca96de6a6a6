// The last pass: every spin of one word and site takes the choice that its cluster's smallest site draws.
#include "sampling/updates/swendsen_wang/common.wgsl"
#include "sampling/state/places.wgsl"
#set forest = "labels"
#include "sampling/updates/swendsen_wang/forest.wgsl"

fn renewed_at(chain: u32, site: u32, value: {{ "Spin" if spin_bits == 32 else "u32" }}) -> {{ "Spin" if spin_bits == 32 else "u32" }} {
    let base = (chain - params.first) * job.sites;
    let root = root_of(base, site);
    // Read even without a field: a branch on a parameter here makes llvmpipe compile again at every dispatch.
    let pinned = atomicLoad(&labels[base + root]) >= PINNED;
    return renewed(value, mirror_of(chain), random_for(root, chain, CLUSTERS), pinned);
}

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let site = flat_index(invocation) % job.sites;
    let word = params.first / LANES + flat_index(invocation) / job.sites;
    let end = params.first + params.count;
    if word * LANES >= end { return; }
    let slot = place_of(site);
#if spin_bits == 32
    let spin = renewed_at(word, site, value_at(word, slot));
#for plane in range(planes)
    spins[spin_index(word, {{ plane }}u, slot)] = bitcast<u32>(spin[{{ plane }}]);
#endfor
#else
    var packed = spins[word * job.slots + slot];
    for (var chain = max(word * LANES, params.first); chain < min((word + 1u) * LANES, end); chain++) {
        let offset = chain % LANES * BITS;
        packed = insertBits(packed, renewed_at(chain, site, extractBits(packed, offset, BITS)), offset, BITS);
    }
    spins[word * job.slots + slot] = packed;
#endif
}
