// The first pass: a workgroup labels the clusters within one tile of four chains, in its own memory.
// Unit vectors are first reflected as the sweep before has chosen, which saves a pass over them. Its `parts` say
// which of the two it does. One kernel makes every reflection, so the rounding is the same wherever a batch ends.
#include "sampling/updates/swendsen_wang/common.wgsl"
#include "sampling/updates/swendsen_wang/bonds.wgsl"
#set forest = "parents"
#include "sampling/updates/swendsen_wang/forest.wgsl"

const TILE = {{ tile }}u;  // nodes, each with its invocation
const AT_A_BORDER = 0x80000000u;  // in the slot of a site that has an outer bond
const QUEUE = {{ queue }}u;
var<storage, read> members: array<vec2u>;  // [tile][node]: site and slot, in the order of the sites; NONE at the end
// For each tile, where its bonds start and end. Then each bond: its smaller node and its larger, 16 bits each; its number.
var<storage, read> inner_bonds: array<vec2u>;
var<storage, read_write> prepared: array<Chain>;
#if spin_bits == 32
var<storage, read_write> projected: array<vec4f>;  // [four][site], for the borders
const REFLECTING = 1u;
const LABELLING = 2u;
var<workgroup> last_mirrors: array<Mirror, 4>;
#endif
var<workgroup> own_chains: array<Chain, 4>;
var<workgroup> parents: array<atomic<u32>, 4u * TILE>;  // [chain][node]
var<workgroup> projections: array<vec4f, TILE>;
// Most bonds that hold need only a hook. The few that need a search wait here, so that all invocations search at once.
var<workgroup> queue: array<u32, QUEUE>;
var<workgroup> queued: atomic<u32>;

fn parents_of(nodes: vec4u) -> vec4u { return vec4u({% for c in range(4) %}atomicLoad(&parents[nodes[{{ c }}]]), {% endfor %}); }

@compute @workgroup_size(TILE)
fn main(invocation: Invocation) {
    let index = flat_group(invocation.group, invocation.groups);
    if index / params.items >= params.fours { return; }
    let tile = index % params.items;
    let four = four_at(params.first / 4u + index / params.items);
    let node = invocation.local;
    let site = members[tile * TILE + node].x;
    let slot = members[tile * TILE + node].y % AT_A_BORDER;
    var values = values_at(four, select(slot, 0u, site == NONE));
#if spin_bits == 32
    let reflects = (params.parts & REFLECTING) != 0u && site != NONE;
    var last = vec4u(0u);
    if reflects { last = root_labels(four, site); }  // of this tile alone, which has used them before it writes any
    if node >= TILE - 4u { last_mirrors[TILE - 1u - node] = mirror_of(four.chains[TILE - 1u - node], params.step - 1u); }
#endif
    let first = inner_bonds[tile].x + node;
    let end = inner_bonds[tile].y;
    var next = inner_bonds[first];
    if node < 4u {
        let chain = four.chains[node];
        let own = prepare(chain);
        own_chains[node] = own;
        if tile == 0u { prepared[chain - params.first] = own; }
        atomicStore(&queued, 0u);
    }
#for c in range(4)
    atomicStore(&parents[{{ c }}u * TILE + node], ROOT);
#endfor
#if spin_bits == 32
    workgroupBarrier();
#for c in range(4)
    if reflects && four.inside[{{ c }}] {
        values[{{ c }}] = renewed(values[{{ c }}], last_mirrors[{{ c }}], last[{{ c }}] & 0xFFFFu, last[{{ c }}] >= PINNED);
#for plane in range(planes)
        spins[spin_index(4u * four.index + {{ c }}u, {{ plane }}u, slot)] = bitcast<u32>(values[{{ c }}][{{ plane }}]);
#endfor
    }
#endfor
    if (params.parts & LABELLING) == 0u { return; }
    projections[node] = projections_of(values, own_chains);
    if site != NONE && members[tile * TILE + node].y >= AT_A_BORDER { projected[index / params.items * job.sites + site] = projections[node]; }
#else
    projections[node] = projections_of(values, array<Chain, 4>());  // there are no mirrors to wait for
#endif
    workgroupBarrier();

    let chains = own_chains;
    for (var k = first; k < end; k += TILE) {
        let bond = next;
        next = inner_bonds[k + TILE];
        let ends = vec2u(bond.x & 0xFFFFu, bond.x >> 16u);
        let held = holding_bond(four, chains, bond.y, projections[ends.x], projections[ends.y]);
        // The larger node points to the smaller. If it pointed to another before, those two must still be joined.
        var before = vec4u(ROOT);
#for c in range(4)
        if (held & {{ 2 ** c }}u) != 0u { before[{{ c }}] = atomicMin(&parents[{{ c }}u * TILE + ends.y], {{ c }}u * TILE + ends.x); }
#endfor
        let count = dot(vec4u(before < vec4u(ROOT)), vec4u(1u));
        if count == 0u { continue; }
        var place = atomicAdd(&queued, count);
#for c in range(4)
        if before[{{ c }}] < ROOT {
            if place < QUEUE { queue[place] = before[{{ c }}] | (({{ c }}u * TILE + ends.x) << 16u); }
            place++;
        }
#endfor
        if place > QUEUE {
            for (var c = 0u; c < 4u; c++) {
                if before[c] < ROOT { join(0u, before[c], c * TILE + ends.x); }
            }
        }
    }
    workgroupBarrier();

    let waiting = min(atomicLoad(&queued), QUEUE);
    for (var k = node; k < waiting; k += TILE) { join(0u, queue[k] & 0xFFFFu, queue[k] >> 16u); }
    workgroupBarrier();

    if site == NONE { return; }
    // The four searches go in step. Each notes how far it has come, which shortens those that pass this node.
    let own = node + vec4u(0u, 1u, 2u, 3u) * TILE;
    var roots = own;
    for (var above = parents_of(own); any(above < vec4u(ROOT)); above = parents_of(roots)) {
        roots = min(roots, above);
#for c in range(4)
        if above[{{ c }}] < ROOT { atomicStore(&parents[own[{{ c }}]], above[{{ c }}]); }
#endfor
    }
    let random = random_for(site, four, CLUSTERS);
#for c in range(4)
    let root{{ c }} = members[(tile - {{ c }}u) * TILE + roots[{{ c }}]].x;
    if four.inside[{{ c }}] {
        let label = select(root{{ c }}, ROOT | choice_of(random[{{ c }}]), root{{ c }} == site);
        atomicStore(&labels[(four.chains[{{ c }}] - params.first) * job.sites + site], label);
    }
#endfor
}
