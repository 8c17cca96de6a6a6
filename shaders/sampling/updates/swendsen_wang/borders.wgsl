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

#if spin_bits == 32
var<storage, read> projected: array<vec4f>;  // [four][site]

fn projections_at(four: Four, site: u32) -> vec4f { return projected[(four.index - params.first / 4u) * job.sites + site]; }
#else
#include "sampling/state/places.wgsl"

fn projections_at(four: Four, site: u32) -> vec4f { return projections_of(values_at(four, place_of(site)), array<Chain, 4>()); }
#endif

// Neighbouring workgroups take different chains, since joins within one would get in each other's way.
@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let group = flat_group(invocation.group, invocation.groups);
    if group / params.fours * GROUP >= params.items { return; }
    if invocation.local == 0u { atomicStore(&queued, 0u); }
    workgroupBarrier();

    let item = group / params.fours * GROUP + invocation.local;
    if item < params.items {
        let four = four_at(params.first / 4u + group % params.fours);
        let bond = outer_bonds[item];
        var held = holding_bond(four, chains_of(four), bond.z, projections_at(four, bond.x), projections_at(four, bond.y));
        for (var place = atomicAdd(&queued, countOneBits(held)); held != 0u; place++) {
            queue[place] = vec2u(item, (4u * four.index + firstTrailingBit(held) - params.first) * job.sites);
            held &= held - 1u;
        }
    }
    workgroupBarrier();

    let waiting = atomicLoad(&queued);
    let row = group * JOINED;
    if invocation.local == 0u { joined[row] = waiting; }
    for (var k = invocation.local; k < waiting; k += GROUP) {
        let bond = outer_bonds[queue[k].x];
        let node = join(queue[k].y, bond.x, bond.y);
        joined[row + 1u + k] = select(queue[k].y + node, NONE, node == NONE);
    }
}
