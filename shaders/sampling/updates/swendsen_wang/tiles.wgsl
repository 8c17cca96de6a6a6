// The first pass: a workgroup labels the clusters within one tile of four chains, in its own memory.
#include "sampling/updates/swendsen_wang/common.wgsl"
#include "sampling/updates/swendsen_wang/bonds.wgsl"
#set forest = "parents"
#include "sampling/updates/swendsen_wang/forest.wgsl"

const TILE = {{ tile }}u;
const SIZE = {{ group_size }}u;
const QUEUE = {{ queue }}u;
var<storage, read> members: array<vec2u>;  // [tile][node]: site and slot, in the order of the sites; NONE at the end
var<storage, read> tile_starts: array<u32>;
var<storage, read> inner_bonds: array<vec2u>;  // both nodes, 16 bits each; the bond
var<storage, read_write> prepared: array<Chain>;
var<workgroup> own_chains: array<Chain, 4>;
var<workgroup> parents: array<atomic<u32>, 4u * TILE>;  // [chain][node]
var<workgroup> projections: array<vec4f, TILE>;
// Most bonds that hold need only a hook. The few that need a search wait here, so that all invocations search at once.
var<workgroup> queue: array<u32, QUEUE>;
var<workgroup> queued: atomic<u32>;

@compute @workgroup_size(SIZE)
fn main(invocation: Invocation) {
    let index = flat_group(invocation.group, invocation.groups);
    if index / params.items >= params.fours { return; }
    let tile = index % params.items;
    let four = four_at(params.first / 4u + index / params.items);
    if invocation.local < 4u {
        let chain = four.chains[invocation.local];
        let own = Chain(mirror_of(chain), weight(usual_gap(), chain));
        own_chains[invocation.local] = own;
        if tile == 0u { prepared[chain - params.first] = own; }
        atomicStore(&queued, 0u);
    }
    workgroupBarrier();

    let chains = own_chains;
    for (var node = invocation.local; node < TILE; node += SIZE) {
#for k in range(4)
        atomicStore(&parents[{{ k }}u * TILE + node], ROOT);
#endfor
        let slot = members[tile * TILE + node].y;
        if slot != NONE { projections[node] = projections_at(four, chains, slot); }
    }
    workgroupBarrier();

    let end = tile_starts[tile + 1u];
    for (var k = tile_starts[tile] + invocation.local; k < end; k += SIZE) {
        let bond = inner_bonds[k];
        let ends = vec2u(bond.x & 0xFFFFu, bond.x >> 16u);
        for (var held = holding_bond(four, chains, bond.y, projections[ends.x], projections[ends.y]); held != 0u; held &= held - 1u) {
            let rest = hook(0u, ends + firstTrailingBit(held) * TILE);
            if rest.x == rest.y { continue; }
            let place = atomicAdd(&queued, 1u);
            if place < QUEUE { queue[place] = rest.x | (rest.y << 16u); } else { join(0u, rest.x, rest.y); }
        }
    }
    workgroupBarrier();

    let waiting = min(atomicLoad(&queued), QUEUE);
    for (var k = invocation.local; k < waiting; k += SIZE) { join(0u, queue[k] & 0xFFFFu, queue[k] >> 16u); }
    workgroupBarrier();

    for (var node = invocation.local; node < TILE; node += SIZE) {
        let site = members[tile * TILE + node].x;
        if site == NONE { continue; }
        let random = random_for(site, four, CLUSTERS);
#for k in range(4)
        if four.inside[{{ k }}] {
            let root = root_of(0u, {{ k }}u * TILE + node) - {{ k }}u * TILE;
            let label = select(members[tile * TILE + root].x, ROOT | choice_of(random[{{ k }}]), root == node);
            atomicStore(&labels[(four.chains[{{ k }}] - params.first) * job.sites + site], label);
        }
#endfor
    }
}
