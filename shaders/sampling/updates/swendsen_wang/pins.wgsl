// In a field, each site has a bond to a ghost spin that never changes. One that holds pins the site's cluster.
#include "sampling/updates/swendsen_wang/later.wgsl"
#include "sampling/state/places.wgsl"
#set forest = "labels"
#include "sampling/updates/swendsen_wang/forest.wgsl"

var<storage, read> fields: array<f32>;  // [sample][site]

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
    let index = flat_index(invocation);
    if index / job.sites >= params.fours { return; }
    let four = four_at(params.first / 4u + index / job.sites);
    let chains = chains_of(four);
    let site = index % job.sites;
    let here = projections_of(values_at(four, place_of(site)), chains);
    let at = samples_of(four) * job.sites + site;
    let strengths = vec4f({% for k in range(4) %}fields[at[{{ k }}]], {% endfor %});
    let gaps = vec4f({% for k in range(4) %}field_gap(here[{{ k }}], chains[{{ k }}].mirror), {% endfor %});
    for (var held = holding(four, chains, strengths, gaps, random_for(site, four, FIELDS)); held != 0u; held &= held - 1u) {
        let base = (4u * four.index + firstTrailingBit(held) - params.first) * job.sites;
        let root = base + root_of(base, min(site, atomicLoad(&labels[base + site])));
        if atomicLoad(&labels[root]) < PINNED { atomicOr(&labels[root], PINNED); }
    }
}
