// In a field, each site has a bond to a ghost spin that never changes. One that holds pins the site's cluster.
#include "sampling/updates/swendsen_wang/common.wgsl"
#include "sampling/state/places.wgsl"
#set forest = "labels"
#include "sampling/updates/swendsen_wang/forest.wgsl"

var<storage, read> fields: array<f32>;  // [sample][site]

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    if index / job.sites >= params.count { return; }
    let chain = params.first + index / job.sites;
    let site = index % job.sites;
    let mirror = mirror_of(chain);
    let gap = field_gap(projection(value_at(chain, place_of(site)), mirror), mirror);
    if holds(fields[row_of(chain) * job.sites + site], gap, site, chain, FIELDS) {
        let root = index - site + root_of(index - site, site);
        if atomicLoad(&labels[root]) < PINNED { atomicOr(&labels[root], PINNED); }
    }
}
