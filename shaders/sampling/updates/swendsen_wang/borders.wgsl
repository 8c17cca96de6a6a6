// The second pass: joins clusters over the bonds that the tiles left out.
#include "sampling/updates/swendsen_wang/later.wgsl"
#include "sampling/updates/swendsen_wang/bonds.wgsl"
#set forest = "labels"
#include "sampling/updates/swendsen_wang/forest.wgsl"

var<storage, read> outer_bonds: array<vec4u>;  // both sites; the bond
// [workgroup]: how many bonds held; then for each, the label that its joining made a root no more, or NONE.
var<storage, read_write> joined: array<u32>;
// Few bonds hold, and a search waits for memory at every step. So they are gathered, and then all invocations search.
var<workgroup> queue: array<vec2u, 4u * GROUP>;  // the bond's place in outer_bonds, and where its chain's labels start
var<workgroup> queued: atomic<u32>;

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    if (flat_index(invocation) - invocation.local) / params.items >= params.fours { return; }
    if invocation.local == 0u { atomicStore(&queued, 0u); }
    workgroupBarrier();

#if spread
    let groups = (params.items * params.fours + GROUP - 1u) / GROUP;
    let index = (flat_group(invocation.group, invocation.groups) * 4099u) % groups * GROUP + invocation.local;
#else
    let index = flat_index(invocation);
#endif
    if index / params.items < params.fours {
        let four = four_at(params.first / 4u + index / params.items);
        let chains = chains_of(four);
        let bond = outer_bonds[index % params.items];
        let near = projections_at(four, chains, place_of(bond.x));
        var held = holding_bond(four, chains, bond.z, near, projections_at(four, chains, place_of(bond.y)));
        for (var place = atomicAdd(&queued, countOneBits(held)); held != 0u; place++) {
            queue[place] = vec2u(index % params.items, (4u * four.index + firstTrailingBit(held) - params.first) * job.sites);
            held &= held - 1u;
        }
    }
    workgroupBarrier();

    let waiting = atomicLoad(&queued);
    let row = flat_group(invocation.group, invocation.groups) * JOINED;
    if invocation.local == 0u { joined[row] = waiting; }
    for (var k = invocation.local; k < waiting; k += GROUP) {
        let bond = outer_bonds[queue[k].x];
        let node = join(queue[k].y, bond.x, bond.y);
        joined[row + 1u + k] = select(queue[k].y + node, NONE, node == NONE);
    }
}
