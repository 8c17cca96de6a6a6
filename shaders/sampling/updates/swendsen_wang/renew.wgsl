// Every discrete spin takes the choice in the label of its cluster's root. An invocation takes one site of a word.
#include "sampling/updates/swendsen_wang/later.wgsl"
#include "sampling/state/places.wgsl"

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    // From the last chains to the first: the cache still holds the last, and the next sweep begins with the first.
    let site = flat_index(invocation) % job.sites;
    let back = flat_index(invocation) / job.sites;
    if back >= params.items { return; }
    let first = (params.first / LANES + params.items - 1u - back) * LANES;
    let end = params.first + params.count;
    let slot = place_of(site);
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
}
