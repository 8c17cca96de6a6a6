// The first pass: a workgroup labels the clusters within one tile of one chain, in its own memory.
#include "sampling/updates/swendsen_wang/common.wgsl"
#set forest = "parents"
#include "sampling/updates/swendsen_wang/forest.wgsl"

const TILE = {{ tile }}u;
const SIZE = {{ group_size }}u;
var<storage, read> members: array<vec2u>;  // [tile][node]: site and slot, in the order of the sites; NONE at the end
var<storage, read> tile_starts: array<u32>;
var<storage, read> inner_bonds: array<vec2u>;  // both nodes, 16 bits each; the bond
var<storage, read> couplings: array<f32>;  // [sample][bond]
var<workgroup> parents: array<atomic<u32>, TILE>;
var<workgroup> projections: array<f32, TILE>;

@compute @workgroup_size(SIZE)
fn main(invocation: Invocation) {
    let index = flat_group(invocation.group, invocation.groups);
    let tile = index / params.count;
    if tile >= params.items { return; }
    let chain = params.first + index % params.count;
    let mirror = mirror_of(chain);
    for (var node = invocation.local; node < TILE; node += SIZE) {
        let slot = members[tile * TILE + node].y;
        atomicStore(&parents[node], node);
        if slot != NONE { projections[node] = projection(value_at(chain, slot), mirror); }
    }
    workgroupBarrier();

    let row = row_of(chain) * job.bonds;
    let end = tile_starts[tile + 1u];
    for (var k = tile_starts[tile] + invocation.local; k < end; k += SIZE) {
        let bond = inner_bonds[k];
        let a = bond.x & 0xFFFFu;
        let b = bond.x >> 16u;
        if holds(couplings[row + bond.y], bond_gap(projections[a], projections[b]), bond.y, chain, BONDS) { join(0u, a, b); }
    }
    workgroupBarrier();

    let base = (chain - params.first) * job.sites;
    for (var node = invocation.local; node < TILE; node += SIZE) {
        let site = members[tile * TILE + node].x;
        if site != NONE { atomicStore(&labels[base + site], members[tile * TILE + root_of(0u, node)].x); }
    }
}
