// The last pass over the labels: every tile's root that was joined to another takes the label of its cluster's root.
// A search that meets it may then stop there.
#include "sampling/updates/swendsen_wang/later.wgsl"

var<storage, read> joined: array<u32>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let group = flat_group(invocation.group, invocation.groups);
    if group / params.fours * GROUP >= params.items { return; }
    let row = group * JOINED;
    let count = joined[row];
    for (var k = invocation.local; k < count; k += GROUP) {
        let entry = joined[row + 1u + k];
        if entry == NONE { continue; }
        // Only this invocation writes the entry. It notes each step, which shortens the searches that pass it.
        let base = entry - entry % job.sites;
        var parent = atomicLoad(&labels[entry]);
        var above = atomicLoad(&labels[base + parent]);
        while above < parent {
            atomicStore(&labels[entry], above);
            parent = above;
            above = atomicLoad(&labels[base + parent]);
        }
        atomicStore(&labels[entry], above);
    }
}
