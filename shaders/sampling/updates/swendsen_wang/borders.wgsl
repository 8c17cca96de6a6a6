// The second pass: joins clusters over the bonds that the tiles left out.
#include "sampling/updates/swendsen_wang/common.wgsl"
#include "sampling/state/places.wgsl"
#set forest = "labels"
#include "sampling/updates/swendsen_wang/forest.wgsl"

var<storage, read> outer_bonds: array<vec4u>;  // both sites; the bond
var<storage, read> couplings: array<f32>;  // [sample][bond]

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    if index / params.items >= params.count { return; }
    let chain = params.first + index / params.items;
    let bond = outer_bonds[index % params.items];
    let mirror = mirror_of(chain);
    let gap = bond_gap(projection(value_at(chain, place_of(bond.x)), mirror), projection(value_at(chain, place_of(bond.y)), mirror));
    if holds(couplings[row_of(chain) * job.bonds + bond.z], gap, bond.z, chain, BONDS) {
        join((chain - params.first) * job.sites, bond.x, bond.y);
    }
}
