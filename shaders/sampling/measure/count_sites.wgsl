// Counts the spins that are down in each segment of sites. See segments.py for how they are cut.
#include "sampling/measure/segments.wgsl"

var<storage, read> spins: array<u32>;
#if vacancies
var<storage, read> vacant: array<u32>;
#endif

#if slabs
#include "sampling/state/places.wgsl"

// The k-th member of a segment: a part of the sites of one colour that have one coordinate on one axis.
fn member(segment: u32, k: u32) -> u32 {
#for slab in slabs
    if segment < {{ slab.end }}u {
        let local = segment - {{ slab.start }}u;
#if slab.axis == torus | length - 1
        let x = local % {{ slab.side }}u;
        let colour = local / {{ slab.side }}u % 2u;
        let index = local / {{ 2 * slab.side }}u + k * {{ slab.parts }}u;
        let row = 2u * index + ((colour_of_row(2u * index) + colour + x) & 1u);
        let slot = row * {{ slab.side // 2 }}u + x / 2u;
#else
        let x = local / {{ slab.parts }}u % {{ slab.side }}u;
        let colour = local / {{ slab.parts * slab.side }}u;
        let index = local % {{ slab.parts }}u + k * {{ slab.parts }}u;
        let slot = (index / {{ slab.inner }}u * {{ slab.side }}u + x) * {{ slab.inner }}u + index % {{ slab.inner }}u;
#endif
        return select(NONE, colour * {{ slots // 2 }}u + slot, index < {{ slab.size }}u);
    }
#endfor
    return NONE;
}
#else

var<storage, read> members: array<u32>;  // [k][segment]

fn member(segment: u32, k: u32) -> u32 { return members[k * params.count + segment]; }
#endif

@compute @workgroup_size(GROUP)
fn main(invocation: Invocation) {
#include "sampling/measure/own_segment.wgsl"
    var sum = LaneCounts();
    for (var k = 0u; k < params.length; k += 4u) {
        let slots = vec4u(member(segment, k), member(segment, k + 1u), member(segment, k + 2u), member(segment, k + 3u));
        let there = select(vec4u(NONE), vec4u(0u), slots == vec4u(NONE));
        let at = word * job.slots + (slots & there);
        let down = vec4u(spins[at.x], spins[at.y], spins[at.z], spins[at.w]) & there;
#if vacancies
        sum = count_with_gaps(sum, down, vec4u(vacant[at.x], vacant[at.y], vacant[at.z], vacant[at.w]) & there);
#else
        sum = count_lanes(sum, down);
#endif
    }
    store_counts(word, segment, sum);
}
